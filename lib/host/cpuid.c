// SPDX-License-Identifier: MIT
/* CPUID on a chosen CPU. Every answer is kept: in a virtual machine each one costs a trap. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwtally/cpuset.h>
#include <hwtally/util.h>

#include "host/facts.h"

#define NAME_MAX_LENGTH 48

#ifdef __x86_64__
#include <cpuid.h>

static int open_device(struct hwt_host *host, int cpu)
{
	char path[32];

	if (host->cpuid_fd >= 0 && host->cpuid_cpu == cpu)
		return 0;
	if (host->cpuid_fd >= 0)
		close(host->cpuid_fd);
	snprintf(path, sizeof(path), "/dev/cpu/%d/cpuid", cpu);
	host->cpuid_cpu = cpu;
	host->cpuid_fd = open(path, O_RDONLY | O_CLOEXEC);
	return host->cpuid_fd < 0 ? -errno : 0;
}

/* The driver reaches CPUs outside our cpuset too, and does not move this thread. */
static int ask_driver(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		      struct hwt_cpuid *registers)
{
	off_t offset = (off_t)((uint64_t)subleaf << 32 | leaf);
	int err = open_device(host, HWT_MAX(cpu, 0));

	if (err)
		return err;
	if (pread(host->cpuid_fd, registers, sizeof(*registers), offset) != sizeof(*registers))
		return -EIO;
	return 0;
}

static int ask_instruction(int cpu, uint32_t leaf, uint32_t subleaf, struct hwt_cpuid *registers)
{
	struct hwt_cpuset before;

	if (cpu >= 0 && (hwt_get_affinity(0, &before) || hwt_move_to_cpu(cpu)))
		return -errno;
	__cpuid_count(leaf, subleaf, registers->eax, registers->ebx, registers->ecx,
		      registers->edx);
	return cpu >= 0 ? hwt_set_affinity(0, &before) : 0;
}

static int ask_cpu(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	if (!host->cpuid_driver)
		host->cpuid_driver = open_device(host, 0) ? -1 : 1;
	if (host->cpuid_driver > 0)
		return ask_driver(host, cpu, leaf, subleaf, registers);
	return ask_instruction(cpu, leaf, subleaf, registers);
}
#else
static int ask_cpu(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	return -EOPNOTSUPP;
}
#endif

static void make_name(char name[static NAME_MAX_LENGTH], int cpu, uint32_t leaf, uint32_t subleaf)
{
	if (cpu < 0)
		snprintf(name, NAME_MAX_LENGTH, "cpuid %x.%x", leaf, subleaf);
	else
		snprintf(name, NAME_MAX_LENGTH, "cpuid %x.%x on %d", leaf, subleaf, cpu);
}

int hwt_remember_cpuid(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		       const struct hwt_cpuid *registers)
{
	char name[NAME_MAX_LENGTH], text[40];

	make_name(name, cpu, leaf, subleaf);
	snprintf(text, sizeof(text), "%08x %08x %08x %08x", registers->eax, registers->ebx,
		 registers->ecx, registers->edx);
	return hwt_remember(host, name, 0, text);
}

int hwt_host_cpuid(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers)
{
	char name[NAME_MAX_LENGTH], *text = NULL, *next;
	int err;

	make_name(name, cpu, leaf, subleaf);
	err = hwt_recall(host, name, &text);
	if (err == -ENODATA && hwt_host_is_live(host)) {
		err = ask_cpu(host, cpu, leaf, subleaf, registers);
		if (!err)
			hwt_remember_cpuid(host, cpu, leaf, subleaf, registers);
		return err;
	}
	if (err)
		return err;
	registers->eax = (uint32_t)strtoul(text, &next, 16);
	registers->ebx = (uint32_t)strtoul(next, &next, 16);
	registers->ecx = (uint32_t)strtoul(next, &next, 16);
	registers->edx = (uint32_t)strtoul(next, &next, 16);
	free(text);
	return 0;
}
