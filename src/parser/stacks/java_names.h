/* What can be told from the names of Java types and of the files that they were loaded from. */
#pragma once

#include "base/bytes.h"

/* The class that a type is made of: "a.B" in "a.B[][]" and in "java.lang.Class<a.B>". It is a part
 * of `type`. */
struct bytes java_base_class(struct bytes type);

/* For the type of a class object, "java.lang.Class<T>", it is T. Otherwise absent. */
struct bytes java_described_type(struct bytes type);

/* The Android package that an .apk or .dex path belongs to, or absent. Sets *malformed if the path
 * is an installed app's but has no package in it. */
struct bytes package_of_location(struct bytes location, bool *malformed);
