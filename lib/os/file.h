/* SPDX-License-Identifier: MIT */
/*
 * Files, folders and mapped memory; hwtally/util.h has the calls that the programs need too. Unless
 * a comment says otherwise, these return 0 or a negative errno and leave the last error alone.
 */
#ifndef HWT_OS_FILE_H
#define HWT_OS_FILE_H

#include <hwtally/util.h>

/* `size` is only a guess, since a pipe has none. *data is the caller's to free in any case. */
int hwt_read_all(int fd, size_t size, size_t limit, char **data, size_t *length);

/* Reads a small file, as in /sys, without its last newline. Free *text even after a failure. */
int hwt_read_file(char **text, const char *path);

/* Writes to a setting or a device. With a `text` of NULL, it only checks that it could. */
int hwt_write_file(const char *path, const char *text);

/* A number that changes whenever a regular file is written or replaced; 0 for anything else. */
uint64_t hwt_file_stamp(const char *path);

/* A number that tells which file a descriptor is open for; 0 if it is closed. */
uint64_t hwt_file_identity(int fd);

/* Closes a descriptor, unless the program has done so and has another file under its number. */
void hwt_close_same(int fd, uint64_t identity);

/* Calls a function whose writes must fail rather than raise SIGPIPE or SIGXFSZ. */
void hwt_without_write_signals(void (*function)(void));

/* Makes a private folder in TMPDIR, and gives its absolute path. It sets the last error. */
int hwt_make_temporary_folder(char **path);

/* Removes a folder and the files in it. */
void hwt_remove_folder(const char *path);

/* Gives a new, absolute path without links. */
int hwt_real_path(char **real, const char *path);

/* Gives the path of the shared library that holds this code; -ENOENT if that is the program. */
int hwt_own_library(char **path);

enum hwt_memory {
	HWT_HUGE_PAGES,
	HWT_SMALL_PAGES,
	HWT_WIPED_ON_FORK,  /* a forked child finds it zeroed */
	HWT_SHARED_ON_FORK, /* a forked child writes to the same memory */
};

int hwt_map_memory(void **memory, size_t size, enum hwt_memory kind);
int hwt_map_file(void **memory, size_t *size, const char *path); /* read-only */

/* Makes memory that child programs can map under the new string *name, while *fd stays open. */
int hwt_share_memory(void **memory, size_t size, char **name, int *fd);
int hwt_map_shared(void **memory, size_t *size, const char *name);

/*
 * The same with a descriptor that exec keeps, which the first call returns. The second finds it in
 * a process, or with 0 in this one, and touches no other file that may have its number by now.
 */
int hwt_bequeath_memory(void **memory, size_t size);
int hwt_map_inherited(void **memory, size_t *size, int pid, int fd);

void hwt_unmap(const volatile void *memory, size_t size); /* accepts NULL */
size_t hwt_page_size(void);
uint64_t hwt_memory_size(void);

#endif
