/* SPDX-License-Identifier: MIT */
/*
 * What the sources expect of the C library, and MinGW's lacks or does otherwise. The build puts
 * this header before every source file. Paths are UTF-8, and streams never translate line ends.
 */
#ifndef HWT_OS_WINDOWS_POSIX_H
#define HWT_OS_WINDOWS_POSIX_H

/* MinGW's own has 64 bits. */
#define _PID_T_
typedef int pid_t;

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "errors.h"

/* To gcc, "printf" means Microsoft's formats here. MinGW's printf() has those of C99. */
#define format(kind, string, first) format(gnu_printf, string, first)

#undef PATH_MAX
#define PATH_MAX 4096
#define NAME_MAX 255
#define SIGPIPE 13

#define TEMP_FAILURE_RETRY(call) (call)
#define secure_getenv getenv
#define __builtin_thread_pointer() ((void *)_errno())

/* Text */

char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *part);
char *strchrnul(const char *text, int wanted);
char *strndup(const char *text, size_t limit);
char *strsep(char **rest, const char *separators);
int strverscmp(const char *a, const char *b);
void *memmem(const void *data, size_t size, const void *part, size_t part_size);
void *memrchr(const void *data, int wanted, size_t size);
char *strsignal(int number);
char *ctime_r(const time_t *time, char *text);

/* Only LC_CTYPE is ever set, so numbers always have a decimal point. */
typedef int locale_t;
#define newlocale(mask, name, base) 0
#define freelocale(locale) ((void)(locale))
#define strtod_l(text, end, locale) strtod(text, end)

/* Arrays and trees */

void *reallocarray(void *items, size_t count, size_t size);
void hwt_qsort(void *items, size_t count, size_t size,
	       int (*compare)(const void *a, const void *b));
void qsort_r(void *items, size_t count, size_t size,
	     int (*compare)(const void *a, const void *b, void *context), void *context);
void tdestroy(void *root, void (*release)(void *key));

#define qsort hwt_qsort

/* Streams */

typedef struct {
	ssize_t (*write)(void *cookie, const char *text, size_t length);
} cookie_io_functions_t;

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions);
FILE *open_memstream(char **text, size_t *length);
FILE *hwt_fopen(const char *path, const char *mode);
int hwt_fflush(FILE *stream);
int hwt_fclose(FILE *stream);
size_t hwt_fwrite(const void *data, size_t size, size_t count, FILE *stream);
int hwt_fputs(const char *text, FILE *stream);
int hwt_puts(const char *text);
int hwt_putc(int character, FILE *stream);
int hwt_vfprintf(FILE *stream, const char *format, va_list arguments);
__attribute__((format(printf, 2, 3))) int hwt_fprintf(FILE *stream, const char *format, ...);

#define fopen hwt_fopen
#define fflush hwt_fflush
#define fclose hwt_fclose
#define fwrite hwt_fwrite
#define fputs hwt_fputs
#define puts hwt_puts
#define fputc hwt_putc
#define putc hwt_putc
#define putchar(character) hwt_putc(character, stdout)
#define vfprintf hwt_vfprintf
#define fprintf hwt_fprintf
#define printf(...) hwt_fprintf(stdout, __VA_ARGS__)
#define fputs_unlocked fputs
#define fwrite_unlocked fwrite
#define getc_unlocked getc
#define putc_unlocked putc

/* Files. Microsoft's stat() gives every file the same inode. */

#undef stat
#undef fstat
#define stat hwt_stat
#define fstat hwt_fstat

struct stat {
	unsigned long long st_dev, st_ino;
	unsigned int st_mode, st_nlink;
	off_t st_size;
	struct timespec st_mtim;
};

int stat(const char *path, struct stat *status);
int fstat(int fd, struct stat *status);

#define O_CLOEXEC O_NOINHERIT
#define O_NOCTTY 0
#define O_NONBLOCK 0

enum {
	F_DUPFD_CLOEXEC,
	F_GETFD,
	F_GETFL
};

int fcntl(int fd, int command, ...);
int hwt_open_file(const char *path, int flags, ...);
int hwt_unlink(const char *path);
ssize_t pread(int fd, void *data, size_t size, off_t offset);
ssize_t pwrite(int fd, const void *data, size_t size, off_t offset);

#define open hwt_open_file
#define unlink hwt_unlink

#endif
