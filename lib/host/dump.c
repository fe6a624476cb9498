// SPDX-License-Identifier: MIT
/* The output of `cpuid -r` and `cpuid -r -1`, as people paste it. */
#include <stdlib.h>
#include <strings.h>

#include <hwtally/cpuset.h>

#include "host/facts.h"

#define HOW_TO_DUMP "make it again with `cpuid -r >FILE` or `hwtally doctor --snapshot FILE`"

struct dump {
	struct hwt_host *host;
	const char *file;
	size_t line;
	size_t last_line; /* the last that held a heading or registers */
	int cpu;	  /* the one being read, or -1 before the first */
	int first_cpu;
	struct hwt_cpuset cpus;
};

#define malformed(dump, line, format, ...)                                                \
	hwt_fail(-EINVAL, "bad-file", HOW_TO_DUMP, "%s:%zu: " format, (dump)->file, line, \
		 ##__VA_ARGS__)

/* Consumes blanks and then a word, in any letter case. */
static bool take(const char **text, const char *word)
{
	const char *start = *text + strspn(*text, " \t");

	if (strncasecmp(start, word, strlen(word)) != 0)
		return false;
	*text = start + strlen(word);
	return true;
}

/* A register always has eight digits, so fewer show that the line was cut. */
static bool take_hex(const char **text, const char *label, size_t least_digits, uint32_t *number)
{
	size_t digits;

	if (!take(text, label) || !take(text, "0x"))
		return false;
	digits = strspn(*text, "0123456789abcdefABCDEF");
	if (digits < least_digits || digits > 8)
		return false;
	*number = (uint32_t)strtoul(*text, NULL, 16);
	*text += digits;
	return true;
}

/* Gives the CPU of a heading such as "CPU 3:" or "CPU:", or -1 for any other line. */
static long heading(const char *line)
{
	char *end;
	long cpu;

	if (!take(&line, "CPU"))
		return -1;
	cpu = strtol(line, &end, 10);
	return strcmp(end + strspn(end, " \t"), ":") == 0 ? cpu : -1;
}

/*
 * A leaf below the highest may still be reserved, and some tools leave those out. AMD has no leaf
 * 0xA, and only AMD has leaf 0x80000022, from Zen 4 on.
 */
static bool defines_leaf(struct dump *dump, uint32_t leaf)
{
	struct hwt_cpuid vendor = { 0 }, version = { 0 };
	unsigned int family, model;
	bool amd, zen3;

	hwt_host_cpuid(dump->host, dump->cpu, 0, 0, &vendor);
	hwt_host_cpuid(dump->host, dump->cpu, 1, 0, &version);
	amd = memcmp(&vendor.ebx, "Auth", 4) == 0 || memcmp(&vendor.ebx, "Hygo", 4) == 0;
	family = (version.eax >> 8 & 0xf) + (version.eax >> 20 & 0xff);
	model = (version.eax >> 12 & 0xf0) | (version.eax >> 4 & 0xf);
	zen3 = family == 0x19 && (model < 0x10 || (model >= 0x20 && model < 0x60));
	if (leaf == 0x80000022)
		return amd && family >= 0x19 && !zen3;
	return leaf != 0xa || !amd;
}

/*
 * A dump that was cut between two lines would pass for a CPU with fewer counters, so the leaves
 * that describe counters must be there if the CPU has them.
 */
static int finish_cpu(struct dump *dump)
{
	static const uint32_t needed[] = { 0, 1, 0xa, 0x80000000, 0x80000001, 0x80000022 };

	for (size_t i = 0; dump->cpu >= 0 && i < HWT_ARRAY_SIZE(needed); i++) {
		struct hwt_cpuid highest = { .eax = UINT32_MAX }, leaf;

		hwt_host_cpuid(dump->host, dump->cpu, needed[i] & 0x80000000, 0, &highest);
		if (needed[i] <= highest.eax &&
		    hwt_host_cpuid(dump->host, dump->cpu, needed[i], 0, &leaf) != 0 &&
		    defines_leaf(dump, needed[i]))
			return malformed(dump, dump->last_line,
					 "the dump is cut short: CPU %d lacks leaf 0x%x", dump->cpu,
					 needed[i]);
	}
	return 0;
}

static int start_cpu(struct dump *dump, long cpu)
{
	int err = finish_cpu(dump);

	if (err)
		return err;
	if (cpu >= HWT_MAX_CPUS)
		return malformed(dump, dump->line, "CPU %ld is beyond the limit of %d CPUs", cpu,
				 HWT_MAX_CPUS);
	if (hwt_cpuset_has(&dump->cpus, (int)cpu))
		return malformed(dump, dump->line, "CPU %ld appears a second time", cpu);
	if (dump->cpu < 0)
		dump->first_cpu = (int)cpu;
	dump->cpu = (int)cpu;
	hwt_cpuset_add(&dump->cpus, dump->cpu);
	return 0;
}

static int read_registers(struct dump *dump, const char *line)
{
	struct hwt_cpuid value;
	uint32_t leaf, subleaf;
	int err;

	if (!take_hex(&line, "", 8, &leaf) || !take_hex(&line, "", 1, &subleaf) ||
	    !take(&line, ":") || !take_hex(&line, "eax=", 8, &value.eax) ||
	    !take_hex(&line, "ebx=", 8, &value.ebx) || !take_hex(&line, "ecx=", 8, &value.ecx) ||
	    !take_hex(&line, "edx=", 8, &value.edx) || *line)
		return malformed(dump, dump->line,
				 "this line is cut short, or is not from `cpuid -r`");
	err = dump->cpu < 0 ? start_cpu(dump, 0) : 0;
	if (err)
		return err;
	if (hwt_remember_cpuid(dump->host, dump->cpu, leaf, subleaf, &value) ||
	    (dump->cpu == dump->first_cpu &&
	     hwt_remember_cpuid(dump->host, -1, leaf, subleaf, &value)))
		return hwt_no_memory();
	return 0;
}

/* Any text may be pasted above the dump, but only a shell's prompt below it. */
static bool is_surrounding(const struct dump *dump, const char *line, const char *rest)
{
	if (!*line)
		return true;
	if (strncasecmp(line, "0x", 2) == 0)
		return false;
	return dump->cpu < 0 || (strpbrk(line, "$#%>") && (!rest || !rest[strspn(rest, " \t\n")]));
}

static int read_lines(struct dump *dump, char *text)
{
	while (text) {
		const char *line = hwt_trim(strsep(&text, "\n"));
		long cpu = heading(line);
		int err;

		dump->line++;
		if (cpu < 0 && is_surrounding(dump, line, text))
			continue;
		err = cpu >= 0 ? start_cpu(dump, cpu) : read_registers(dump, line);
		if (err)
			return err;
		dump->last_line = dump->line;
	}
	return finish_cpu(dump);
}

int hwt_load_dump(struct hwt_host *host, char *text, const char *file)
{
	struct dump dump = { host, file, .cpu = -1 };
	char *online hwt_auto_free = NULL;
	int err;

	host->source = HWT_SOURCE_DUMP;
	err = read_lines(&dump, text);
	if (err)
		return err;
	if (dump.cpu < 0)
		return malformed(&dump, (size_t)1,
				 "this is neither a snapshot nor the output of `cpuid -r`");
	online = hwt_cpuset_format(&dump.cpus);
	return !online || hwt_remember(host, HWT_CPU_DIR "/online", 0, online) ? hwt_no_memory() :
										 0;
}
