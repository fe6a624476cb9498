// SPDX-License-Identifier: MIT
/* Replacing a file, so that a reader or a crash finds either the old one or the new. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/util.h>

/* Containers that share a folder may share a process ID, but hardly a nanosecond too. */
static char *draft_beside(const char *path)
{
	const char *slash = strrchr(path, '/');
	int folder = slash ? (int)(slash + 1 - path) : 0;

	return hwt_format("%.*s.hwtally-%d-%" PRIx64, folder, path, getpid(), hwt_now_ns());
}

int hwt_replace_file(const char *path, mode_t mode, int (*fill)(FILE *out, void *context),
		     void *context)
{
	char *draft = draft_beside(path);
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
