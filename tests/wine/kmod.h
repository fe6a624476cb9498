/* SPDX-License-Identifier: MIT */
/*
 * The calls of tests/programs/kmod.h, on hwtally.sys. The module's test programs are built with
 * this header first, and the same guard keeps that one out.
 */
#ifndef HWTALLY_TESTS_KMOD_H
#define HWTALLY_TESTS_KMOD_H

#include <fcntl.h>
#include <inttypes.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include <linux/kernel.h>
#undef snprintf

#include <hwtally/driver.h>

#define errx(status, ...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(status))
#define setlinebuf(stream) setvbuf(stream, NULL, _IONBF, 0)

static inline char *strsep(char **text, const char *separators)
{
	char *word = *text, *end = word + strcspn(word, separators);

	*text = *end ? end + 1 : NULL;
	*end = '\0';
	return word;
}

/* POSIX's generator, so that a seed means the same calls as on Linux. */
static inline long nrand48(unsigned short seed[3])
{
	uint64_t state = 0;

	memcpy(&state, seed, 6);
	state = state * 0x5deece66d + 11;
	memcpy(seed, &state, 6);
	return (long)(state >> 17 & INT32_MAX);
}

/* The descriptor is the handle, which has only 32 bits that matter. */
static inline int open_module(void)
{
	HANDLE handle =
		CreateFileW(HWTALLY_DRIVER_PATH, GENERIC_READ | GENERIC_WRITE,
			    FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);

	if (handle == INVALID_HANDLE_VALUE)
		errx(1, "hwtally.sys: error %lu", GetLastError());
	_setmode(_fileno(stdout), _O_BINARY);
	return HandleToLong(handle);
}

static inline void close_module(int fd)
{
	CloseHandle(LongToHandle(fd));
}

/* Returns 0, or the errno with which the module refuses such a call. */
static inline int control(int fd, DWORD code, void *buffer, size_t in, size_t out)
{
	DWORD size;

	if (DeviceIoControl(LongToHandle(fd), code, buffer, in, buffer, out, &size, NULL)) {
		if (size != out)
			errx(1, "%lu bytes came back", size);
		return 0;
	}
	if (GetLastError() != ERROR_INVALID_FUNCTION && GetLastError() != ERROR_INVALID_USER_BUFFER)
		errx(1, "DeviceIoControl: error %lu", GetLastError());
	return GetLastError() == ERROR_INVALID_FUNCTION ? ENOTTY : EFAULT;
}

static inline uint32_t count_cpus(void)
{
	struct hwtally_driver_cpuid request = {};
	int fd = open_module();

	control(fd, HWTALLY_DRIVER_CPUID, &request, sizeof(request), sizeof(request));
	close_module(fd);
	return request.cpu_count;
}

/* A request holds no address, so what Linux would fail to read is left out of it. */
static inline int submit_batch(int fd, const struct hwtally_batch *batch)
{
	static uint64_t room[(HWTALLY_BATCH_MAX + 1) * sizeof(struct hwtally_op) / 8];
	struct hwtally_driver_batch *request = (void *)room;
	size_t size = 0;
	int error;

	if (!batch)
		return control(fd, HWTALLY_DRIVER_RUN, NULL, 0, 0);
	*request = (struct hwtally_driver_batch){
		batch->version, batch->count, 0, (uint32_t)(batch->reserved | batch->reserved >> 32)
	};
	if (batch->count <= HWTALLY_BATCH_MAX && (int64_t)batch->ops >= 4096)
		size = batch->count * sizeof(*request->ops);
	memcpy(request->ops, (void *)batch->ops, size);
	error = control(fd, HWTALLY_DRIVER_RUN, request, sizeof(*request) + size,
			sizeof(*request) + size);
	memcpy((void *)batch->ops, request->ops, size);
	return error ?: -request->result;
}

static inline int submit(int fd, struct hwtally_op *ops, uint32_t count)
{
	return submit_batch(fd,
			    &(struct hwtally_batch){ HWTALLY_ABI_VERSION, count, (uintptr_t)ops });
}

static inline const char *outcome(int error)
{
#define NAME(error) [error] = #error
	static const char *const names[256] = {
		"ok",
		NAME(EIO),
		NAME(ENXIO),
		NAME(E2BIG),
		NAME(ENOMEM),
		NAME(EACCES),
		NAME(EFAULT),
		NAME(EBUSY),
		NAME(EINVAL),
		NAME(ENOTTY),
		NAME(EPROTONOSUPPORT),
		NAME(ESTALE),
		NAME(ECANCELED),
	};

	return names[error & 255] ?: "unknown";
}

/* Each would enable counter 0 of CPU 0, if it were run. */
static inline void run_malformed(int fd)
{
	static uint32_t room[1 << 18];
	const size_t head = sizeof(struct hwtally_driver_batch), op = sizeof(struct hwtally_op);
	const size_t cpuid = sizeof(struct hwtally_driver_cpuid), one = head + op;
	const struct {
		const char *name;
		DWORD code;
		struct hwtally_driver_batch batch;
		size_t in, out;
	} calls[] = {
		{ "command", HWTALLY_DRIVER_CODE(2), { 1, 1 }, one, one },
		{ "unbuffered", HWTALLY_DRIVER_RUN | 3, { 1, 1 }, one, one },
		{ "any-access", HWTALLY_DRIVER_RUN & ~(3u << 14), { 1, 1 }, one, one },
		{ "version", HWTALLY_DRIVER_RUN, { 2, 1 }, one, one },
		{ "reserved", HWTALLY_DRIVER_RUN, { 1, 1, 0, 1 }, one, one },
		{ "long", HWTALLY_DRIVER_RUN, { 1, 4097 }, head + 4097 * op, head + 4097 * op },
		{ "wrapping", HWTALLY_DRIVER_RUN, { 1, 0x10000001 }, one, one },
		{ "empty", HWTALLY_DRIVER_RUN, { 1, 1 }, 0, 0 },
		{ "half-head", HWTALLY_DRIVER_RUN, { 1, 1 }, head - 1, head - 1 },
		{ "short", HWTALLY_DRIVER_RUN, { 1, 1 }, one - 1, one - 1 },
		{ "cut-short", HWTALLY_DRIVER_RUN, { 1, 2 }, one, one },
		{ "oversized", HWTALLY_DRIVER_RUN, { 1, 1 }, one + 1, one + 1 },
		{ "huge", HWTALLY_DRIVER_RUN, { 1, 1 }, sizeof(room), sizeof(room) },
		{ "no-output", HWTALLY_DRIVER_RUN, { 1, 1 }, one, 0 },
		{ "more-output", HWTALLY_DRIVER_RUN, { 1, 1 }, one, one + op },
		{ "short-cpuid", HWTALLY_DRIVER_CPUID, {}, cpuid - 1, cpuid - 1 },
		{ "long-cpuid", HWTALLY_DRIVER_CPUID, {}, cpuid + 1, cpuid + 1 },
	};
	struct hwtally_driver_batch *batch = (void *)room;
	struct hwtally_driver_cpuid absent = { count_cpus() };

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		*batch = calls[i].batch;
		batch->ops[0] = (struct hwtally_op){ HWTALLY_WRITE, 0, 0x186, .value = 0x4300c0 };
		printf("%s=%s\n", calls[i].name,
		       outcome(control(fd, calls[i].code, batch, calls[i].in, calls[i].out) ?:
				       -batch->result));
	}
	printf("absent-cpuid=%s\n",
	       outcome(control(fd, HWTALLY_DRIVER_CPUID, &absent, cpuid, cpuid) ?: -absent.result));
}

/* The command is for the script's shell, which answers with a line once it has run it. */
static inline void run_command(const char *command)
{
	printf("!%s\n", command);
	if (getchar() != '\n')
		errx(1, "failed: %s", command);
}

#endif
