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

/* This much of a file tells its kind. */
#define START_SIZE 1024

static int cannot_write(const struct report_file *file)
{
	return hwt_fail(-errno, "write-failed", NULL, "cannot write to %s: %m",
			file->path ? file->path : "the report's stream");
}

static int attach(struct report_file *file, FILE *stream, enum format format)
{
	if (!stream)
		return cannot_write(file);
	output_init(&file->out, stream, format);
	return format == FORMAT_JSON ? hwt_writer_new(&file->out.writer) : 0;
}

static bool is_regular(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

static int attach_stream(struct report_file *file, int fd, enum format format)
{
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");

	if (stream) {
		file->regular = is_regular(fd);
		setvbuf(stream, file->buffer, _IOFBF, sizeof(file->buffer));
	}
	return attach(file, stream, format);
}

int report_file_borrow(struct report_file *file, int fd, enum format format)
{
	*file = (struct report_file){ 0 };
	/* A descriptor that exec would close is none that we were given, but our own. */
	if (fd > STDERR_FILENO &&
	    (fcntl(fd, F_GETFD) || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY))
		return hwt_fail(-EBADF, "write-failed", NULL,
				"descriptor %d is not open for writing", fd);
	return attach_stream(file, fcntl(fd, F_DUPFD_CLOEXEC, 0), format);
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

/* Only a regular file that holds something has anything to lose. */
static bool has_content(const char *path, struct stat *status)
{
	return standard_stream(path) < 0 && stat(path, status) == 0 && S_ISREG(status->st_mode) &&
	       status->st_size;
}

int refuse_replacing_input(const char *path, const char *const *inputs, size_t count)
{
	struct stat output, input;

	if (!has_content(path, &output))
		return 0;
	for (size_t i = 0; i <= count; i++)
		if ((i < count ? stat(inputs[i], &input) : fstat(STDIN_FILENO, &input)) == 0 &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return hwt_fail(-EINVAL, "bad-input", "name another file for the output",
					"the output would overwrite %s, which is also an input",
					path);
	return 0;
}

int refuse_replacing_recipes(const char *path, const struct hwt_measurement_options *options)
{
	char *list hwt_auto_free = need(strdup(options->metrics ?: "")), *rest = list;
	int err = refuse_replacing_input(path, options->metrics_files, options->metrics_file_count);

	while (!err && rest) {
		const char *item = hwt_trim(strsep(&rest, ","));

		if (*item == '@')
			err = refuse_replacing_input(path, (const char *[]){ item + 1 }, 1);
	}
	return err;
}

/* The text is empty unless the file has anything to lose. */
static void read_start(const char *path, char *text, size_t size)
{
	struct stat status;
	FILE *old = has_content(path, &status) ? fopen(path, "re") : NULL;

	text[old ? fread(text, 1, size - 1, old) : 0] = '\0';
	if (old)
		fclose(old);
}

static enum saved_kind kind_of(const char *start)
{
	if (start[strspn(start, " \t\r\n\xef\xbb\xbf")] != '{')
		return SAVED_OTHER;
	if (strstr(start, "\"hwtally_snapshot\""))
		return SAVED_SNAPSHOT;
	if (strstr(start, "\"schema\"") || strstr(start, "\"backend\""))
		return SAVED_RESULT;
	return SAVED_OTHER;
}

bool holds_report(const char *path)
{
	char start[START_SIZE], backend[16];
	const char *bracket;

	read_start(path, start, sizeof(start));
	if (kind_of(start) == SAVED_RESULT)
		return strstr(start, "\"backend\"");
	if (strstr(start, "kind,event,name,value,") == start ||
	    strstr(start, "# started on ") == start)
		return true;
	/* A table starts with an empty line. Its title ends in brackets that name the backend. */
	if (*start != '\n')
		return false;
	start[1 + strcspn(start + 1, "\n")] = '\0';
	bracket = strrchr(start, '(');
	return bracket && sscanf(bracket, "(%15[a-z]", backend) == 1 &&
	       hwt_word_in(backend, "perf msr kmod estimate");
}

int refuse_replacing_saved(const char *path, enum saved_kind kind)
{
	char start[START_SIZE];
	enum saved_kind found;

	read_start(path, start, sizeof(start));
	found = kind_of(start);
	if (found == SAVED_OTHER || found == kind)
		return 0;
	return hwt_fail(-EEXIST, "bad-input",
			"name another file for the output, or remove this one",
			"%s holds a saved %s, which another kind of file would overwrite", path,
			found == SAVED_RESULT ? "result" : "snapshot");
}

static int open_named(struct report_file *file, const char *path, enum format format, bool shared)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (shared ? O_APPEND : 0);
	int fd = standard_stream(path);

	if (fd >= 0)
		return report_file_borrow(file, fd, format);
	*file = (struct report_file){ .path = need(strdup(path)), .shared = shared };
	fd = open(path, flags | O_EXCL, 0666);
	file->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags, 0666);
	if (fd < 0 || !is_regular(fd))
		return attach_stream(file, fd, format);
	file->regular = true;
	file->fd = fd;
	if (flock(fd, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return attach(file, open_memstream(&file->text, &file->length), format);
	file->created = false;
	return hwt_fail(-EBUSY, "write-failed", "give each run its own file, with %r or %p",
			"another run is writing its report to %s", path);
}

int report_file_open(struct report_file *file, const char *path, enum format format)
{
	return open_named(file, path, format, false);
}

int report_file_append(struct report_file *file, const char *path, enum format format)
{
	struct stat status;
	int err = open_named(file, path, format, true);

	/* One header serves all the rows. */
	if (!err && format == FORMAT_CSV)
		file->out.started = has_content(path, &status);
	return err;
}

static int write_at(const struct report_file *file, off_t offset)
{
	for (size_t done = 0; done < file->length;) {
		ssize_t written = pwrite(file->fd, file->text + done, file->length - done,
					 offset + (off_t)done);

		if (written < 0)
			return -errno;
		done += (size_t)written;
	}
	return 0;
}

/* Adds all of the text or none of it. */
static int append_whole(const struct report_file *file)
{
	off_t end = lseek(file->fd, 0, SEEK_END);
	int err = end < 0 ? -errno : write_at(file, end);

	return err && end >= 0 && ftruncate(file->fd, end) ? -errno : err;
}

static int fill_draft(FILE *draft, void *context)
{
	const struct report_file *file = context;

	return fwrite(file->text, 1, file->length, draft) == file->length ? 0 : -errno;
}

/* Appending first shows that there is room, before anything is overwritten. */
static int overwrite(const struct report_file *file)
{
	int err = append_whole(file) ?: write_at(file, 0);

	return !err && ftruncate(file->fd, (off_t)file->length) ? -errno : err;
}

static int replace(struct report_file *file)
{
	int fd, err;

	if (hwt_names_descriptor(file->path))
		return overwrite(file);
	err = hwt_save_file(file->path, fill_draft, file);
	/* The folder may be closed to us, or the file may be mounted into a container. */
	if (err == -EACCES || err == -EPERM || err == -EROFS || err == -EBUSY)
		return overwrite(file);
	if (err)
		return err;
	fd = open(file->path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	flock(fd, LOCK_EX | LOCK_NB);
	close(file->fd);
	file->fd = fd;
	return 0;
}

int report_file_commit(struct report_file *file)
{
	struct stat old;
	int err = output_flush(&file->out);

	if (err || !file->length)
		return err;
	/* The command may have removed the file that we opened. */
	if (!file->begun && fstat(file->fd, &old) == 0 &&
	    ((old.st_size && !file->shared) || !old.st_nlink))
		err = replace(file);
	else
		err = append_whole(file);
	if (err) {
		errno = file->out.error = -err;
		return cannot_write(file);
	}
	file->begun = true;
	rewind(file->out.file);
	return 0;
}

int report_file_close(struct report_file *file)
{
	int err = file->out.file ? output_flush(&file->out) : 0;

	if (file->out.file && fclose(file->out.file) && !err)
		err = cannot_write(file);
	if (file->created && !file->begun && !(file->shared && lseek(file->fd, 0, SEEK_END) > 0))
		unlink(file->path);
	/* A network file system may report a failed write only now. */
	if (file->fd && close(file->fd) && !err)
		err = cannot_write(file);
	hwt_writer_free(file->out.writer);
	free(file->text);
	free(file->path);
	*file = (struct report_file){ 0 };
	return err;
}
