// SPDX-License-Identifier: MIT
/* Access to the registers: the order of a batch, and the plain MSR device. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwtally/cpuset.h>

#include "os/linux/descriptors.h"
#include "os/linux/msr-routes.h"
#include "os/msr.h"

struct device {
	int fd; /* 0 until it is opened, since it is never a standard stream */
	bool writable;
};

struct hwt_msr_files {
	enum hwt_msr_route route;
	int batch_fd;	 /* the module's or msr-safe's, or why that cannot be opened */
	bool batch_only; /* the MSR device is not to be used */
	hwt_msr_files_guard *guard;
	void *context;
	struct device devices[HWT_MAX_CPUS];
};

int hwt_msr_files_open(struct hwt_msr_files **opened, enum hwt_msr_route route,
		       hwt_msr_files_guard *guard, void *context)
{
	const char *batch_path = route == HWT_MSR_MODULE ? HWT_MODULE_DEVICE : HWT_MSR_SAFE_BATCH;
	struct hwt_msr_files *files = calloc(1, sizeof(*files));

	*opened = NULL;
	if (!files)
		return -ENOMEM;
	files->route = route;
	files->guard = guard;
	files->context = context;
	files->batch_only = route == HWT_MSR_MODULE || route == HWT_MSR_SAFE;
	files->batch_fd = route == HWT_MSR_DEVICE ? -ENOENT : hwt_open_device(batch_path, O_RDWR);
	if (files->batch_only && files->batch_fd < 0) {
		int err = files->batch_fd;

		free(files);
		return err;
	}
	*opened = files;
	return 0;
}

void hwt_msr_files_close(struct hwt_msr_files *files)
{
	if (!files)
		return;
	for (int cpu = 0; cpu < HWT_MAX_CPUS; cpu++)
		if (files->devices[cpu].fd)
			close(files->devices[cpu].fd);
	hwt_close_fd(files->batch_fd);
	free(files);
}

static int device_fd(struct hwt_msr_files *files, int cpu, bool write)
{
	struct device *device = &files->devices[cpu];
	int fd;

	if (device->fd && (device->writable || !write))
		return device->fd;
	fd = hwt_open_msr_device(cpu, write);
	if (fd < 0)
		return fd;
	if (device->fd)
		close(device->fd);
	*device = (struct device){ fd, write };
	return fd;
}

static int transferred(ssize_t size, size_t wanted)
{
	if (size < 0)
		return -errno;
	return (size_t)size == wanted ? 0 : -EIO;
}

static int use_device(struct hwt_msr_files *files, struct hwt_msr_op *op)
{
	uint64_t value = 0;
	size_t size;
	int fd, err;

	op->route = HWT_MSR_DEVICE;
	op->stage = HWT_MSR_OPENING;
	fd = device_fd(files, op->cpu, op->action != HWT_MSR_READ);
	if (fd < 0)
		return fd;

	/* Some registers can be written but not read. */
	if (op->action != HWT_MSR_WRITE || files->guard) {
		op->stage = HWT_MSR_READING;
		err = transferred(pread(fd, &value, sizeof(value), op->address), sizeof(value));
		if (err)
			return err;
		op->before = value;
	}
	if (op->action == HWT_MSR_READ) {
		op->value = value;
		return 0;
	}

	op->stage = HWT_MSR_VETTING;
	value = hwt_op_result(op, value);
	if (files->guard && !files->guard(files->context, op, op->before, value))
		return -EPERM;
	/* An empty write is checked against lockdown and allow_writes, but changes no register. */
	op->stage = HWT_MSR_WRITING;
	size = op->action == HWT_MSR_CHECK ? 0 : sizeof(value);
	return transferred(pwrite(fd, &value, size, op->address), size);
}

static bool refused_by_msr_safe(const struct hwt_msr_op *op)
{
	return op->route == HWT_MSR_SAFE &&
	       (op->error == -EACCES || op->error == -EROFS || op->error == -ENOPROTOOPT);
}

/*
 * A user whom msr-safe refuses may still be able to open the MSR device, as root can. If not, the
 * refusal by msr-safe's allowlist is the more useful error, so it stays.
 */
static void give_up_msr_safe(struct hwt_msr_files *files, struct hwt_msr_op **ops, size_t count)
{
	size_t i = 0;

	while (i < count && !refused_by_msr_safe(ops[i]))
		i++;
	if (i == count || files->batch_only ||
	    device_fd(files, ops[i]->cpu, ops[i]->action != HWT_MSR_READ) < 0)
		return;
	for (; i < count; i++)
		if (refused_by_msr_safe(ops[i]))
			ops[i]->error = -ECANCELED;
	close(files->batch_fd);
	files->batch_fd = -ENOENT;
}

/* Runs at least one of the operations that wait. */
static void run_some(struct hwt_msr_files *files, struct hwt_msr_op **ops, size_t count,
		     bool keep_going)
{
	if (files->route == HWT_MSR_MODULE) {
		hwt_module_run(files->batch_fd, ops, count);
		return;
	}
	if (files->batch_fd >= 0) {
		hwt_msr_safe_run(files->batch_fd, ops, count);
		give_up_msr_safe(files, ops, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		ops[i]->error = use_device(files, ops[i]);
		if (ops[i]->error && !keep_going)
			return;
	}
}

static const struct hwt_msr_op *first_failure(const struct hwt_msr_op *ops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (ops[i].error && ops[i].error != -ECANCELED)
			return &ops[i];
	return NULL;
}

const struct hwt_msr_op *hwt_msr_files_run(struct hwt_msr_files *files, struct hwt_msr_op *ops,
					   size_t count, unsigned int flags)
{
	bool keep_going = flags & HWT_MSR_KEEP_GOING;
	struct hwt_msr_op **waiting hwt_auto_free = NULL;

	if (!count)
		return NULL;
	waiting = calloc(count, sizeof(struct hwt_msr_op *));
	if (!waiting) {
		ops[0].error = -ENOMEM;
		return ops;
	}
	while (keep_going || !first_failure(ops, count)) {
		size_t left = 0;

		for (size_t i = 0; i < count; i++)
			if (ops[i].error == -ECANCELED)
				waiting[left++] = &ops[i];
		if (!left)
			break;
		run_some(files, waiting, left, keep_going);
	}
	return first_failure(ops, count);
}
