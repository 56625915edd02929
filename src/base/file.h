/* File-system calls in the forms that the program needs. Failures set errno. */
#pragma once

#include "base/bytes.h"

#include <sys/stat.h>
#include <sys/types.h>

/* Writes everything, at the file position or at an offset. */
bool file_write(int fd, const void *data, size_t size);
bool file_write_at(int fd, const void *data, size_t size, off_t offset);

/* Reads exactly `size` bytes. At an early end of file, errno is 0. */
bool file_read(int fd, void *data, size_t size);

/* A file that has no name, and so vanishes however the process ends. Returns -1 on failure. */
int file_open_unnamed(const char *folder);

/* The folder that holds the path, from the heap. */
char *path_folder(const char *path);

/* The part of the path after its last slash. */
const char *path_name(const char *path);

/* Whether two results of stat(), or two paths, are of one file or folder. */
bool file_is_same(const struct stat *a, const struct stat *b);
bool path_is_same(const char *a, const char *b);
