// SPDX-License-Identifier: MIT
/* Reading whole files, and users' text however it was saved. Every system has these calls. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int hwt_read_all(int fd, size_t size, size_t limit, char **data, size_t *length)
{
	size_t room = size + 1000;
	ssize_t got;

	if (size > limit)
		return -EFBIG;
	do {
		if (!*data || *length + 1 == room) {
			char *grown = realloc(*data, *data ? room *= 2 : room);

			if (!grown)
				return -ENOMEM;
			*data = grown;
		}
		got = TEMP_FAILURE_RETRY(read(fd, *data + *length, room - *length - 1));
		if (got < 0)
			return -errno;
		*length += (size_t)got;
		(*data)[*length] = '\0';
	} while (got && *length <= limit);
	return got ? -EFBIG : 0;
}

static void normalise(char *text)
{
	const char *from = text;

	if (strncmp(from, BYTE_ORDER_MARK, 3) == 0)
		from += 3;
	else if (!strchr(text, '\r'))
		return;
	for (; *from; from++) {
		if (*from != '\r')
			*text++ = *from;
		else if (from[1] != '\n')
			*text++ = '\n';
	}
	*text = '\0';
}

int hwt_read_text(const char *path, size_t limit, char **text)
{
	bool piped = strcmp(path, "-") == 0, mebi = limit >= 1 << 20;
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), err;
	size_t length = 0;
	char *data = NULL;
	struct stat info;

	if (fd < 0)
		return hwt_fail(-errno, "bad-file", NULL, "cannot open %s: %m", path);
	err = hwt_read_all(
		fd, fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0,
		limit, &data, &length);
	if (!piped)
		close(fd);
	if (!err && strlen(data) == length) {
		normalise(data);
		*text = data;
		return 0;
	}
	free(data);
	if (err == -EFBIG)
		return hwt_fail(err, "too-large", NULL, "%s is larger than the limit of %zu %s",
				path, limit >> (mebi ? 20 : 10), mebi ? "MiB" : "KiB");
	if (err == -ENOMEM)
		return hwt_no_memory();
	if (err)
		return hwt_fail(err, "bad-file", NULL, "cannot read %s: %s", path, strerror(-err));
	return hwt_fail(-EILSEQ, "bad-file", "save it as UTF-8 text",
			"%s holds NUL bytes: it is binary, or UTF-16", path);
}
