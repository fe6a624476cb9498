// SPDX-License-Identifier: MIT
/* CPUID's answers as facts. Each is stored, because asking costs a trap in a virtual machine. */
#include <stdio.h>
#include <stdlib.h>

#include "host/facts.h"

#define NAME_MAX_LENGTH 48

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
	char name[NAME_MAX_LENGTH], *text hwt_auto_free = NULL, *next;
	int err;

	make_name(name, cpu, leaf, subleaf);
	err = hwt_recall(host, name, &text);
	if (err == -ENODATA && hwt_host_is_live(host)) {
		err = hwt_cpuid_read(&host->cpuid, cpu, leaf, subleaf, registers);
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
	return 0;
}
