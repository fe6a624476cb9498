// SPDX-License-Identifier: MIT
/* User and system time, from /proc and from a cgroup's folder. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "os/ring_times.h"

/* The columns of a task's stat file, counted from the one after its name. */
enum {
	TASK_USER = 11,
	TASK_SYSTEM,
	CHILDREN_USER,
	CHILDREN_SYSTEM,
	TASK_COLUMNS
};

/* The columns of a CPU's line in /proc/stat, counted from the number in its name. */
enum {
	CPU_NUMBER,
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_IRQ = 6,
	CPU_SOFTIRQ,
	CPU_COLUMNS
};

/* This bounds the cost of a sample. The processes beyond it show once they have ended. */
#define PROCESSES_MAX 256

/* Gives the file's text, to be freed, or NULL. */
HWT_PRINTF(1, 2) static char *read_text(const char *format, ...)
{
	char path[64], *text = NULL;
	size_t size = 0;
	va_list arguments;
	FILE *file;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static void read_columns(const char *text, uint64_t *columns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text += strspn(text, " ");
		columns[i] = strtoull(text, NULL, 10);
		text += strcspn(text, " ");
	}
}

static void add_ticks(struct hwt_ring_times *times, uint64_t user, uint64_t kernel)
{
	uint64_t tick_ns = HWT_NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);

	times->user_ns += user * tick_ns;
	times->kernel_ns += kernel * tick_ns;
}

/* Frees the text. A task's name may hold any character, so the last bracket is its end. */
static void add_task(struct hwt_ring_times *times, char *text, bool with_children)
{
	const char *name_end = text ? strrchr(text, ')') : NULL;
	uint64_t columns[TASK_COLUMNS] = { 0 };

	if (name_end)
		read_columns(name_end + 1, columns, TASK_COLUMNS);
	add_ticks(times, columns[TASK_USER], columns[TASK_SYSTEM]);
	if (with_children)
		add_ticks(times, columns[CHILDREN_USER], columns[CHILDREN_SYSTEM]);
	free(text);
}

static uint64_t in_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * HWT_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* A thread that counts itself would also count the thousands of instructions that /proc takes. */
void hwt_add_thread_times(struct hwt_ring_times *times, int thread)
{
	struct rusage usage;

	if (thread == gettid() && getrusage(RUSAGE_THREAD, &usage) == 0) {
		times->user_ns += in_ns(usage.ru_utime);
		times->kernel_ns += in_ns(usage.ru_stime);
		return;
	}
	add_task(times, read_text("/proc/self/task/%d/stat", thread), false);
}

/* It finds only the children of each process's first thread, which most children are. */
void hwt_add_process_times(struct hwt_ring_times *times, int pid)
{
	int queue[PROCESSES_MAX] = { pid };
	size_t count = 1;

	for (size_t i = 0; i < count; i++) {
		char *children hwt_auto_free =
			read_text("/proc/%d/task/%d/children", queue[i], queue[i]);
		char *next = children;
		long child;

		add_task(times, read_text("/proc/%d/stat", queue[i]), true);
		while (next && count < PROCESSES_MAX && (child = strtol(next, &next, 10)) > 0)
			queue[count++] = (int)child;
	}
}

void hwt_add_cpu_times(struct hwt_ring_times *times, const struct hwt_cpuset *cpus)
{
	char *text hwt_auto_free = read_text("/proc/stat");
	uint64_t columns[CPU_COLUMNS];

	/* The first line is the sum of all CPUs. */
	for (const char *line = text; line && (line = strstr(line, "\ncpu"));) {
		line += strlen("\ncpu");
		read_columns(line, columns, CPU_COLUMNS);
		if (hwt_cpuset_has(cpus, (int)columns[CPU_NUMBER]))
			add_ticks(times, columns[CPU_USER] + columns[CPU_NICE],
				  columns[CPU_SYSTEM] + columns[CPU_IRQ] + columns[CPU_SOFTIRQ]);
	}
}

static uint64_t ns_after(const char *text, const char *key)
{
	const char *found = text ? strstr(text, key) : NULL;

	return found ? strtoull(found + strlen(key), NULL, 10) * 1000 : 0;
}

void hwt_add_cgroup_times(struct hwt_ring_times *times, int folder)
{
	char *text hwt_auto_free = read_text("/proc/self/fd/%d/cpu.stat", folder);

	times->user_ns += ns_after(text, "user_usec ");
	times->kernel_ns += ns_after(text, "system_usec ");
}
