/* SPDX-License-Identifier: MIT */
/*
 * A family is a program that writes its own result, and all that it forks, starts or becomes. They
 * record in one store. Each writes all that is known when it ends, so the last one has it all.
 */
#ifndef HWT_REGION_FAMILY_H
#define HWT_REGION_FAMILY_H

#include <pthread.h>

#include "region/collector.h"

/* It lies behind the store. */
struct hwt_family {
	char setting[PATH_MAX + 64]; /* the variable that leads to it */
	char path[PATH_MAX];	     /* of the result */
	pthread_mutex_t lock;	     /* around writing that */
	uint64_t stamp;		     /* of that file, as the family last knew it */
	int pid;		     /* of the first process */
	int fd;			     /* of the store, or negative */
	uint64_t fd_identity;
	uint64_t started_ns;
	uint64_t started_ticks;
	/* A plug-in may bring a copy of the library, so the first process ends with its last copy.
	 */
	uint32_t copies;
	uint32_t exec_id;		 /* of the program that has those copies */
	bool ended[HWT_THREADS_MAX + 1]; /* by thread, from 1 */
};

/*
 * Replaces the store of `regions` by that of the family with this name. If the environment leads to
 * none, it starts one whose result goes to `path`. Returns NULL and sets the last error on failure.
 */
struct hwt_family *hwt_family_enter(struct hwt_regions *regions, const char *name,
				    const char *path);

/*
 * Says that this process has ended, and replaces the result's file by what `fill` makes of a result
 * that already says what it lacks. Returns 0 or a negative errno.
 */
int hwt_family_write(struct hwt_family *family, struct hwt_store *store,
		     int (*fill)(struct hwt_result *result));

#endif
