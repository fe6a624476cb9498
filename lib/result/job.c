// SPDX-License-Identifier: MIT
/* A process's place in a parallel job, from its launcher's environment. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/job.h>
#include <hwtally/util.h>

#include "os/process.h"

/* An MPI launcher comes before Slurm: inside an allocation, Slurm describes only its daemons. */
static const char *const rank_names[] = { "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID",
					  NULL };
static const char *const size_names[] = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
					  "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", NULL };
static const char *const local_names[] = { "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
					   "SLURM_LOCALID", NULL };

static int first_number(const char *const *names)
{
	for (; *names; names++) {
		const char *text = secure_getenv(*names);
		uint64_t number;

		if (text && hwt_parse_u64(text, 10, &number) == 0 && number <= INT_MAX)
			return (int)number;
	}
	return -1;
}

int hwt_job_local_rank(void)
{
	return first_number(local_names);
}

int hwt_result_set_job(struct hwt_result *result, bool always)
{
	char host[HWT_HOST_NAME_MAX];

	result->rank = first_number(rank_names);
	if (result->rank >= 0)
		result->ranks = HWT_MAX(first_number(size_names), 0);
	else if (!always)
		return 0;
	return hwt_set_string(&result->host, hwt_host_name(host));
}

static int append_field(char **path, char letter, const char *pattern)
{
	int rank = first_number(rank_names);
	char host[HWT_HOST_NAME_MAX];

	switch (letter) {
	case 'h':
		hwt_host_name(host);
		return hwt_append_string(path, "%.*s", (int)strcspn(host, "/"), host);
	case 'p':
		return hwt_append_string(path, "%d", hwt_process_id());
	case 'r':
		if (rank < 0)
			return hwt_fail(-EINVAL, "bad-input",
					"run it under mpirun or srun, or use %h and %p",
					"'%s' asks for the rank, but none of %s, %s and %s is set",
					pattern, rank_names[0], rank_names[1], rank_names[2]);
		return hwt_append_string(path, "%d", rank);
	default:
		return hwt_append_string(path, "%%");
	}
}

int hwt_job_expand_path(char **path, const char *pattern)
{
	char *expanded = NULL;
	int err = hwt_set_string(&expanded, "");

	for (const char *at = pattern; !err && *at; at++) {
		if (at[0] == '%' && at[1] && strchr("hrp%", at[1]))
			err = append_field(&expanded, *++at, pattern);
		else
			err = hwt_append_string(&expanded, "%c", *at);
	}
	if (err)
		free(expanded);
	else
		*path = expanded;
	return err;
}
