// SPDX-License-Identifier: MIT
/* CPUs: where threads may run, and CPUID. Our CPU sets are laid out as the kernel's are. */
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "os/linux/descriptors.h"
#include "os/process.h"

int hwt_get_affinity(pid_t thread, struct hwt_cpuset *cpus)
{
	return sched_getaffinity(thread, sizeof(cpus->bits), (cpu_set_t *)cpus->bits) ? -errno : 0;
}

int hwt_set_affinity(pid_t thread, const struct hwt_cpuset *cpus)
{
	const cpu_set_t *set = (const cpu_set_t *)cpus->bits;

	return sched_setaffinity(thread, sizeof(cpus->bits), set) ? -errno : 0;
}

int hwt_move_to_cpu(int cpu)
{
	struct hwt_cpuset only = { 0 };

	hwt_cpuset_add(&only, cpu);
	return hwt_set_affinity(0, &only);
}

int hwt_pin(pid_t thread, const struct hwt_cpuset *cpus, struct hwt_findings *findings)
{
	static const char fix[] = "choose CPUs from Cpus_allowed_list in /proc/self/status";
	struct hwt_cpuset granted = { 0 }, refused = *cpus;
	char *list hwt_auto_free = NULL;

	/* The kernel quietly leaves out the CPUs that the cpuset forbids, unless that is all. */
	if (hwt_set_affinity(thread, cpus) == 0)
		hwt_get_affinity(thread, &granted);
	hwt_cpuset_subtract(&refused, &granted);
	if (!hwt_cpuset_count(&refused))
		return 0;
	list = hwt_cpuset_format(&refused);
	if (!list)
		return hwt_no_memory();
	hwt_set_error("cpuset", fix, "the command is not allowed to run on CPU %s", list);
	return hwt_cpuset_count(&granted) ? hwt_add_error(findings, HWT_WARNING) : -EINVAL;
}

int hwt_current_cpu(void)
{
	return sched_getcpu();
}

#ifdef __x86_64__
#include <cpuid.h>

static int open_device(int cpu)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/cpu/%d/cpuid", cpu);
	return hwt_checked(open(path, O_RDONLY | O_CLOEXEC));
}

/* The driver is preferred: it reaches CPUs outside our cpuset, and does not move this thread. */
int hwt_cpuid_read(struct hwt_cpuid_reader *reader, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	off_t offset = (off_t)((uint64_t)subleaf << 32 | leaf);
	struct hwt_cpuset before;
	int fd;

	if (!reader->tried) {
		fd = open_device(0);
		*reader = (struct hwt_cpuid_reader){ true, fd >= 0 };
		hwt_close_fd(fd);
	}
	if (reader->has_driver) {
		ssize_t size;

		fd = open_device(HWT_MAX(cpu, 0));
		if (fd < 0)
			return fd;
		size = pread(fd, registers, sizeof(*registers), offset);
		hwt_close_fd(fd);
		return size == sizeof(*registers) ? 0 : -EIO;
	}
	if (cpu >= 0 && (hwt_get_affinity(0, &before) || hwt_move_to_cpu(cpu)))
		return -errno;
	__cpuid_count(leaf, subleaf, registers->eax, registers->ebx, registers->ecx,
		      registers->edx);
	return cpu >= 0 ? hwt_set_affinity(0, &before) : 0;
}
#else
int hwt_cpuid_read(struct hwt_cpuid_reader *reader, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	return -EOPNOTSUPP;
}
#endif
