// SPDX-License-Identifier: MIT
/* A report's file. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "output/file.h"

static int cannot_write(const struct report_file *file)
{
	return hwt_fail(-errno, "write-failed", NULL, "cannot write to %s: %m",
			file->path ? file->path : "the report's stream");
}

static int attach(struct report_file *file, int fd, enum format format)
{
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
	struct stat status;

	if (!stream)
		return cannot_write(file);
	file->regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
	setvbuf(stream, file->buffer, _IOFBF, sizeof(file->buffer));
	output_init(&file->out, stream, format);
	return format == FORMAT_JSON ? hwt_writer_new(&file->out.writer) : 0;
}

int report_file_borrow(struct report_file *file, int fd, enum format format)
{
	*file = (struct report_file){ 0 };
	return attach(file, fcntl(fd, F_DUPFD_CLOEXEC, 0), format);
}

/* Emptying /dev/stdout would destroy what the command has written there. */
static int standard_stream(const char *path)
{
	struct stat named, stream;

	if (strcmp(path, "-") == 0)
		return STDOUT_FILENO;
	if (stat(path, &named) || S_ISCHR(named.st_mode))
		return -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &stream) == 0 && stream.st_dev == named.st_dev &&
		    stream.st_ino == named.st_ino)
			return fd;
	return -1;
}

int report_file_open(struct report_file *file, const char *path, enum format format)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, fd = standard_stream(path), err;

	if (fd >= 0)
		return report_file_borrow(file, fd, format);
	*file = (struct report_file){ .path = need(strdup(path)) };
	fd = open(path, flags | O_EXCL, 0666);
	file->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags, 0666);
	err = attach(file, fd, format);
	if (err || !file->regular)
		return err;
	file->stale = true;
	if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return 0;
	file->created = false;
	return hwt_fail(-EBUSY, "write-failed", "give each run its own file, with %r or %p",
			"another run is writing its report to %s", path);
}

int report_file_begin(struct report_file *file)
{
	if (file->stale && ftruncate(fileno(file->out.file), 0))
		return cannot_write(file);
	file->stale = file->created = false;
	return 0;
}

int report_file_close(struct report_file *file)
{
	int err = 0;

	if (file->created)
		unlink(file->path);
	if (file->out.file) {
		err = output_flush(&file->out);
		if (fclose(file->out.file) && !err)
			err = cannot_write(file);
	}
	hwt_writer_free(file->out.writer);
	free(file->path);
	*file = (struct report_file){ 0 };
	return err;
}
