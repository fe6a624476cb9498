// SPDX-License-Identifier: MIT
/* The functions of linux/kernel.h. */
#include <ntifs.h>
#include <stdarg.h>

#include <linux/kernel.h>

#define POOL_TAG 0x6c747748 /* "Hwtl", as poolmon shows it */

int _vsnprintf(char *text, size_t size, const char *format, va_list arguments);

void *pool_allocate(size_t count, size_t size)
{
	void *memory;

	if (__builtin_mul_overflow(count, size, &size))
		return NULL;
	/* A CPU without a PMU has no registers, and the pool takes no empty request. */
	memory = ExAllocatePoolWithTag(NonPagedPoolNx, size ?: 1, POOL_TAG);
	return memory ? memset(memory, 0, size) : NULL;
}

void pool_free(void *memory)
{
	if (memory)
		ExFreePoolWithTag(memory, POOL_TAG);
}

void format_text(char *text, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	_vsnprintf(text, size, format, arguments);
	va_end(arguments);
	text[size - 1] = '\0';
}
