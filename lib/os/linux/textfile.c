// SPDX-License-Identifier: MIT
/* Users' text files, however they were saved. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/util.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int too_large(const char *path, size_t limit)
{
	bool mebi = limit >= 1 << 20;

	return hwt_fail(-EFBIG, "too-large", NULL, "%s is larger than the limit of %zu %s", path,
			limit >> (mebi ? 20 : 10), mebi ? "MiB" : "KiB");
}

/* A pipe has no size, so the limit is checked while reading too. *data is the caller's to free. */
static int read_all(int fd, const char *path, size_t limit, char **data, size_t *length)
{
	struct stat info;
	size_t room = 4096;
	ssize_t got;

	if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
		room += (size_t)info.st_size;
	if (room - 4096 > limit)
		return too_large(path, limit);
	do {
		if (!*data || *length + 1 == room) {
			char *grown = realloc(*data, *data ? room *= 2 : room);

			if (!grown)
				return hwt_no_memory();
			*data = grown;
		}
		got = TEMP_FAILURE_RETRY(read(fd, *data + *length, room - *length - 1));
		if (got < 0)
			return hwt_fail(-errno, "bad-file", NULL, "cannot read %s: %m", path);
		*length += (size_t)got;
		if (*length > limit)
			return too_large(path, limit);
	} while (got);
	(*data)[*length] = '\0';
	return 0;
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
	bool piped = strcmp(path, "-") == 0;
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	char *data = NULL;
	int err;

	if (fd < 0)
		return hwt_fail(-errno, "bad-file", NULL, "cannot open %s: %m", path);
	err = read_all(fd, path, limit, &data, &length);
	if (!piped)
		close(fd);
	if (!err && data && strlen(data) != length)
		err = hwt_fail(-EILSEQ, "bad-file", "save it as UTF-8 text",
			       "%s holds NUL bytes: it is binary, or UTF-16", path);
	if (err || !data) {
		free(data);
		return err;
	}
	normalise(data);
	*text = data;
	return 0;
}
