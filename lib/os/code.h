/* SPDX-License-Identifier: MIT */
/*
 * The code that processes run: their mappings, and the files that name it. These calls return a
 * negative errno on failure, and leave the last error alone.
 */
#ifndef HWT_OS_CODE_H
#define HWT_OS_CODE_H

#include <hwtally/util.h>

#define HWT_BUILD_ID_MAX 20
#define HWT_TASK_NAME_MAX 16

/* Executable memory of a process. */
struct hwt_mapping {
	int pid;
	uint64_t start, end, offset;
	const char *path; /* as the process sees it; "[vdso]"; or NULL */
	/* What tells the file that ran from another at its path. Zero what is not known. */
	unsigned char build_id[HWT_BUILD_ID_MAX];
	size_t build_id_size;
	uint64_t inode;
	uint64_t modified_ns; /* the file's time, since 1970 */
	uint64_t mapped_ns;   /* when it was mapped, since 1970 */
};

/* Whether a mapping is of a program or a library, and not of memory that the process filled. */
bool hwt_maps_a_file(const struct hwt_mapping *mapping);

/* Calls `take` with each executable mapping of a process, and stops at its first error. */
int hwt_list_mappings(int pid, int (*take)(const struct hwt_mapping *mapping, void *context),
		      void *context);

/* Leaves `name` alone if the thread is gone. */
void hwt_read_task_name(int tid, char name[HWT_TASK_NAME_MAX]);

struct hwt_code_file {
	uint64_t inode, size;
	uint64_t modified_ns;
	uint64_t changed_ns; /* a time that no program can set back, while the file has a name */
};

int hwt_describe_code(int fd, struct hwt_code_file *file);

/*
 * These give a descriptor, and only for a regular file. The first looks for the path in the root
 * folder of a process, or with 0 in ours. The second tries the way with this number, from 0, to
 * reach a mapping's file, and gives -ERANGE when there are no more ways.
 */
int hwt_open_code(int pid, const char *path);
int hwt_open_mapped(const struct hwt_mapping *mapping, unsigned int way);

/* The file in which a process names the code that it generates, unless it is another's. */
int hwt_open_perf_map(int pid, uint64_t mapped_ns);

/* The kernel's list of its symbols. */
int hwt_open_kernel_symbols(void);

/* Returns the number of bytes, which is 0 at the file's end. */
ssize_t hwt_read_code(int fd, void *data, size_t size, uint64_t offset);

/* This process's vDSO, which is that of every process of the same word size; or NULL. */
const void *hwt_own_vdso(void);

/* The time since 1970. */
uint64_t hwt_wall_ns(void);

#endif
