// SPDX-License-Identifier: MIT
/* Replacing a file, so that a reader or a crash finds either the old one or the new. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/util.h>

int hwt_replace_file(const char *path, mode_t mode, int (*fill)(FILE *out, void *context),
		     void *context)
{
	/* Containers that share a folder may share a process ID, but hardly a nanosecond too. */
	char *draft = hwt_format("%s.%d.%" PRIx64, path, getpid(), hwt_now_ns());
	FILE *out = draft ? fopen(draft, "wxe") : NULL;
	int err;

	if (!out) {
		err = draft ? -errno : -ENOMEM;
		goto free_draft;
	}
	err = mode && fchmod(fileno(out), mode) ? -errno : fill(out, context);
	if (!err && (fflush(out) || fsync(fileno(out)) || rename(draft, path)))
		err = -errno;
	if (err)
		unlink(draft);
	fclose(out);
free_draft:
	free(draft);
	return err;
}
