// SPDX-License-Identifier: MIT
/* hwtally.sys, which stands in for the module's device. */
#include <sys/ioctl.h>

#include <hwtally/driver.h>

#include "os/msr.h"
#include "os/windows/driver.h"
#include "os/windows/system.h"

const enum hwt_msr_route hwt_usual_route = HWT_MSR_MODULE;

/* No command inherits the handle, so the registers are restored as soon as this process ends. */
int hwt_open_device(const char *path, int access)
{
	HANDLE driver;

	if (strcmp(path, HWT_MODULE_DEVICE) != 0)
		return -ENOENT;
	driver = CreateFileW(HWTALLY_DRIVER_PATH, GENERIC_READ | GENERIC_WRITE,
			     FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
	return driver == INVALID_HANDLE_VALUE ? hwt_windows_error() : hwt_descriptor_of(driver);
}

/*
 * The driver moves this thread to each CPU in turn. At its usual priority it would wait out a time
 * slice on each busy one, and counts that share a timestamp could have been read seconds apart.
 */
static int send_request(int fd, DWORD code, void *request, size_t size)
{
	const int priority = GetThreadPriority(GetCurrentThread());
	DWORD answered;
	int err = 0;

	SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
	if (!DeviceIoControl(hwt_handle_of(fd), code, request, (DWORD)size, request, (DWORD)size,
			     &answered, NULL))
		err = hwt_windows_error();
	else if (answered != size)
		err = -EPROTO;
	SetThreadPriority(GetCurrentThread(), priority);
	return err;
}

/* The module follows a pointer to the operations, and the driver has them in its one buffer. */
static int run_batch(int fd, const struct hwtally_batch *batch)
{
	struct hwtally_op *ops = (struct hwtally_op *)batch->ops;
	const size_t size = batch->count * sizeof(*ops);
	struct hwtally_driver_batch *request hwt_auto_free = malloc(sizeof(*request) + size);
	int err;

	if (!request)
		return -ENOMEM;
	*request = (struct hwtally_driver_batch){ batch->version, batch->count };
	memcpy(request->ops, ops, size);
	err = send_request(fd, HWTALLY_DRIVER_RUN, request, sizeof(*request) + size);
	if (err)
		return err;
	memcpy(ops, request->ops, size);
	return request->result;
}

int ioctl(int fd, unsigned int request, void *argument)
{
	int err = request == HWTALLY_RUN ? run_batch(fd, argument) : -ENOTTY;

	errno = -err;
	return err ? -1 : 0;
}

static int ask_cpuid(struct hwtally_driver_cpuid *request)
{
	int fd = hwt_open_device(HWT_MODULE_DEVICE, O_RDWR);
	int err = fd < 0 ? fd : send_request(fd, HWTALLY_DRIVER_CPUID, request, sizeof(*request));

	hwt_close_fd(fd);
	return err ?: request->result;
}

int hwt_driver_cpu_count(void)
{
	struct hwtally_driver_cpuid request = { 0 };

	return ask_cpuid(&request) ?: (int)request.cpu_count;
}

int hwt_driver_cpuid(int cpu, uint32_t leaf, uint32_t subleaf, struct hwt_cpuid *registers)
{
	struct hwtally_driver_cpuid request = { (uint32_t)cpu, leaf, subleaf };
	int err = ask_cpuid(&request);

	if (!err)
		*registers =
			(struct hwt_cpuid){ request.eax, request.ebx, request.ecx, request.edx };
	return err;
}
