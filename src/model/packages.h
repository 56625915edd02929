/* Android packages: `package_list`, and which package a uid belongs to on each machine. */
#pragma once

#include "generated/tables/packages.h"
#include "model/model.h"

/* Adds a row, in which the caller may set more. */
struct package_list_row *package_add(struct import *import, string_id name, int64_t uid);

/* For packets that name a package in passing: adds it, unless it is listed under that uid. */
void package_note(struct import *import, string_id name, int64_t uid);

/* The first package that was listed with the app id, or NULL_STRING. */
string_id package_of_app(struct import *import, uint32_t app_id);

/* The same for a process of any machine, or absent. */
struct bytes package_of_process(struct import *import, int64_t upid);
