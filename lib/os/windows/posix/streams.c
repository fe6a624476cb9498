// SPDX-License-Identifier: MIT
/*
 * Streams. The C library has none but those on files, so one that writes to memory or to a function
 * is a temporary file, which Windows keeps in its cache. Flushing it hands over what it holds.
 */
#include "os/windows/system.h"

#undef fflush
#undef fclose

struct diverted {
	struct diverted *next;
	FILE *stream;
	char **text; /* of open_memstream(), or NULL */
	size_t *length;
	void *cookie;
	cookie_io_functions_t functions;
};

static struct diverted *all;
static SRWLOCK lock = SRWLOCK_INIT;

FILE *hwt_fopen(const char *path, const char *mode)
{
	int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT;
	int fd = open(path, flags | (*mode == 'w' ? O_TRUNC : 0) | (*mode == 'a' ? O_APPEND : 0) |
				    (strchr(mode, 'x') ? O_EXCL : 0));
	FILE *stream = fd < 0 ? NULL : fdopen(fd, (char[]){ *mode, 'b', '\0' });

	if (!stream)
		hwt_close_fd(fd);
	return stream;
}

static FILE *open_temporary(void)
{
	wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
	int fd = -1;
	FILE *stream;

	/* The current folder serves if TMP names none that can be written. */
	if ((GetTempPathW(HWT_ARRAY_SIZE(folder), folder) &&
	     GetTempFileNameW(folder, L"hwt", 0, path)) ||
	    GetTempFileNameW(L".", L"hwt", 0, path))
		fd = _wopen(path,
			    O_RDWR | O_CREAT | O_BINARY | O_NOINHERIT | O_TEMPORARY |
				    _O_SHORT_LIVED,
			    S_IREAD | S_IWRITE);
	stream = fd < 0 ? NULL : fdopen(fd, "w+b");
	if (!stream)
		hwt_close_fd(fd);
	return stream;
}

static FILE *divert(struct diverted wanted)
{
	struct diverted *diverted = malloc(sizeof(*diverted));

	wanted.stream = diverted ? open_temporary() : NULL;
	if (!wanted.stream) {
		free(diverted);
		return NULL;
	}
	AcquireSRWLockExclusive(&lock);
	*diverted = wanted;
	diverted->next = all;
	all = diverted;
	ReleaseSRWLockExclusive(&lock);
	return wanted.stream;
}

FILE *open_memstream(char **text, size_t *length)
{
	*text = NULL;
	*length = 0;
	return divert((struct diverted){ .text = text, .length = length });
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions)
{
	return divert((struct diverted){ .cookie = cookie, .functions = functions });
}

static struct diverted *find(const FILE *stream, bool take)
{
	struct diverted **link = &all, *found;

	AcquireSRWLockExclusive(&lock);
	while (*link && (*link)->stream != stream)
		link = &(*link)->next;
	found = *link;
	if (found && take)
		*link = found->next;
	ReleaseSRWLockExclusive(&lock);
	return found;
}

/* What counts is the text before the stream's position. */
static int hand_over(const struct diverted *diverted)
{
	FILE *stream = diverted->stream;
	off_t length = fflush(stream) || ferror(stream) ? -1 : lseek(fileno(stream), 0, SEEK_CUR);
	char *text hwt_auto_free = length < 0 ? NULL : calloc((size_t)length + 1, 1);

	if (!text || pread(fileno(stream), text, (size_t)length, 0) != length)
		return EOF;
	if (!diverted->text) {
		rewind(stream);
		return diverted->functions.write(diverted->cookie, text, length) < 0 ? EOF : 0;
	}
	free(*diverted->text);
	*diverted->text = text;
	*diverted->length = (size_t)length;
	text = NULL;
	return 0;
}

int hwt_fflush(FILE *stream)
{
	const struct diverted *diverted = find(stream, false);

	return diverted ? hand_over(diverted) : fflush(stream);
}

int hwt_fclose(FILE *stream)
{
	struct diverted *diverted hwt_auto_free = find(stream, true);
	int err = diverted ? hand_over(diverted) : 0;

	return fclose(stream) ?: err;
}
