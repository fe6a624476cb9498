// SPDX-License-Identifier: MIT
/*
 * Writing to streams. A console reads bytes in its own code page, and the C library may hand it a
 * character's bytes one at a time. So text beyond ASCII goes there as UTF-16, past the stream.
 */
#include "os/windows/system.h"

#undef fwrite
#undef putc
#undef vfprintf

static bool is_ascii(const unsigned char *text, size_t size)
{
	while (size && *text < 0x80)
		text++, size--;
	return !size;
}

/* How many bytes at the end are only the start of a character. */
static size_t unfinished_length(const unsigned char *text, size_t size)
{
	for (size_t length = 1; length <= HWT_MIN(size, 3); length++) {
		unsigned char byte = text[size - length];
		size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;

		if ((byte & 0xc0) != 0x80)
			return byte >= 0xc0 && length < needed ? length : 0;
	}
	return 0;
}

static bool write_console(HANDLE console, const void *data, size_t size)
{
	static _Thread_local unsigned char held[3];
	static _Thread_local size_t held_size;
	unsigned char *text hwt_auto_free = malloc(held_size + size);
	wchar_t *wide hwt_auto_free = calloc(held_size + size, sizeof(*wide));
	DWORD count;

	if (!text || !wide)
		return false;
	memcpy(mempcpy(text, held, held_size), data, size);
	size += held_size;
	held_size = unfinished_length(text, size);
	size -= held_size;
	memcpy(held, text + size, held_size);
	count = (DWORD)MultiByteToWideChar(CP_UTF8, 0, (char *)text, (int)size, wide, (int)size);
	return !count || WriteConsoleW(console, wide, count, &count, NULL);
}

size_t hwt_fwrite(const void *data, size_t size, size_t count, FILE *stream)
{
	DWORD mode;
	HANDLE console = is_ascii(data, size * count) ? NULL : hwt_console_of(stream, &mode);

	if (!console)
		return fwrite(data, size, count, stream);
	return fflush(stream) == 0 && write_console(console, data, size * count) ? count : 0;
}

int hwt_fputs(const char *text, FILE *stream)
{
	size_t length = strlen(text);

	return hwt_fwrite(text, 1, length, stream) == length ? 0 : EOF;
}

int hwt_puts(const char *text)
{
	return hwt_fputs(text, stdout) ?: putc('\n', stdout);
}

int hwt_putc(int character, FILE *stream)
{
	unsigned char byte = (unsigned char)character;

	if (byte < 0x80)
		return putc(byte, stream);
	return hwt_fwrite(&byte, 1, 1, stream) ? byte : EOF;
}

int hwt_vfprintf(FILE *stream, const char *format, va_list arguments)
{
	char *text hwt_auto_free = NULL;
	DWORD mode;

	if (!hwt_console_of(stream, &mode))
		return vfprintf(stream, format, arguments);
	text = hwt_vformat(format, arguments);
	return text && hwt_fputs(text, stream) == 0 ? (int)strlen(text) : -1;
}

int hwt_fprintf(FILE *stream, const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = hwt_vfprintf(stream, format, arguments);
	va_end(arguments);
	return length;
}
