/* SPDX-License-Identifier: MIT */
/* host.sys, the driver that runs hwtally.sys under Wine. README.md describes it. */
#ifndef HWTALLY_TESTS_HOST_H
#define HWTALLY_TESTS_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODEL_FOLDER "Z:\\run\\pmu-model\\"
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The input is a command. The output is the events since the last one. */
#define HOST_COMMAND CTL_CODE(FILE_DEVICE_UNKNOWN, 0x800, METHOD_BUFFERED, FILE_ANY_ACCESS)
#define EVENTS_SIZE 65536

/* host.c. An event is a line. One that starts with "violation" is a rule that was broken. */
__attribute__((format(printf, 1, 2))) void event(const char *format, ...);
void rule(bool kept, const char *what);

/* host-cpu.c. Wine sends all requests on one thread, so this is that thread's state. */
struct processor {
	int pinned; /* to this CPU, or -1 */
	int level;  /* the IRQL */
};

extern struct processor processor;

/* Returns how many CPUs the model has. */
int start_processors(void);
bool trap_cpuid(unsigned char *code, size_t size);
int priority_of_thread(uint32_t id);

/* host-image.c. The first returns the entry point, or NULL. */
void *load_image(const char *path);
void unload_image(void);

/* host-kernel.c */
struct kernel {
	int cpu_count;
	bool counters_taken; /* by another driver */
	bool counters_granted;
	int allocations;
	int failing_allocation; /* counts down to the one that fails */
	void (*on_power)(void *context, void *what, void *awake);
	void *ignored_irp; /* one that Wine does not know of */
};

extern struct kernel kernel;

/* Our version of a function that the driver imports, or NULL. */
void *find_import(const char *name);

#endif
