/* SPDX-License-Identifier: MIT */
/*
 * hwtally: count what the CPU does.
 *
 * Calls return 0 or a negative errno, and hwt_last_error() then gives the cause and the fix. The
 * library never exits or installs a signal handler. It prints only to say that it cannot write the
 * file that HWTALLY_OUTPUT names.
 */
#ifndef HWTALLY_H
#define HWTALLY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* How a number was obtained, from best to worst. */
enum hwt_status {
	HWT_COUNTED,   /* counted for the whole time */
	HWT_SCALED,    /* multiplexed and extrapolated */
	HWT_ESTIMATED, /* from a simulation */
	HWT_SUSPECT,   /* read, but there is evidence that it is wrong */
	HWT_MISSING,   /* no value */
};

enum hwt_flags {
	HWT_INHERIT = 1 << 0,	    /* children too; every read is then a system call */
	HWT_ALL_CPUS = 1 << 1,	    /* whatever runs on any online CPU */
	HWT_ALLOW_MISSING = 1 << 2, /* an event that cannot be counted is missing, not an error */
	HWT_FORCE = 1 << 3,	    /* the msr backend: take counters that others have enabled */
	HWT_STOPPED = 1 << 4,	    /* wait for hwt_start() */
	HWT_BY_TASK = 1 << 5,	    /* keep each thread's counts apart, for hwt_collect() */
	HWT_CHILDREN = 1 << 6,	    /* a process with the descendants that it already has */
	HWT_NO_INHERIT = 1 << 8,    /* without the threads and children that the target starts */
	HWT_PIN_THREADS = 1 << 13, /* each of the command's threads gets one of the CPUs of `pin` */
};

struct hwt_machine;

/* Zero means the default in every member: the calling thread, through perf. */
struct hwt_options {
	size_t size;	     /* sizeof(struct hwt_options) */
	uint64_t flags;	     /* enum hwt_flags */
	const char *backend; /* "perf", "msr", "kmod", or with a command "estimate" */
	const char *cpus;    /* count these CPUs, such as "0-3,8", instead of a task */
	const char *cgroup;  /* count this control group's tasks */
	const char *catalog; /* a folder of vendor event files */
	int64_t pid;	     /* count every thread of this process */
	/* A command for hwt_start() to run. It is what is counted, unless another target is set. */
	char *const *command;
	const char *pin;	     /* the CPUs that the command may run on */
	struct hwt_machine *machine; /* borrowed, to save discovering it again */
	/* For an estimate: caches such as "L1D=48K:12,LLC=32M:16", in place of the machine's. */
	const char *caches;
	const char *caches_file; /* a saved machine, which has the caches that those leave open */
	/* Comma-separated lists of targets. Names may be a shell's patterns. */
	const char *processes; /* IDs and names, such as "812,php-fpm*" */
	const char *threads;   /* IDs */
	const char *cgroups;   /* in place of `cgroup`; those that appear later are counted too */
	const char *units;     /* systemd's units, whose cgroups are counted likewise */
};

struct hwt_counters;
struct hwt_sample;

/* One event's full answer. */
struct hwt_value {
	uint64_t value; /* scaled where the status says so; meaningless when missing */
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns;
	const char *cause; /* a stable word, or NULL; valid until hwt_close() */
	enum hwt_status status;
	uint32_t reserved[3];
};

/*
 * Opens a comma-separated list of events and starts counting. `options` may be NULL; only its
 * machine must outlive the call. After a failure *counters is NULL. Any thread may read the set.
 */
int hwt_open(struct hwt_counters **counters, const char *events, const struct hwt_options *options);

/* Stops counting and restores what was changed. Accepts NULL. */
void hwt_close(struct hwt_counters *counters);

/* How many values a read gives: one for each event of the list, missing ones too. */
size_t hwt_event_count(const struct hwt_counters *counters);

/* The event as it was typed, valid until hwt_close(); NULL past the last. */
const char *hwt_event_name(const struct hwt_counters *counters, size_t index);

/*
 * The fast call: fills hwt_event_count() raw values, with no system call where the kernel allows.
 * Returns 0 for whole counts, a positive value when an event is missing, suspect or has been off
 * the PMU for some of the time, or a negative errno.
 */
int hwt_read(struct hwt_counters *counters, uint64_t *values);

/* Takes a sample for hwt_delta(). It is allocated if *sample is NULL, and reused otherwise. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" /* In C++, the function hides the struct. */
int hwt_sample(struct hwt_counters *counters, struct hwt_sample **sample);
#pragma GCC diagnostic pop

/* Accepts NULL. */
void hwt_sample_free(struct hwt_sample *sample);

/* Fills hwt_event_count() values for the time between two samples. NULL `before` is the start. */
int hwt_delta(struct hwt_counters *counters, const struct hwt_sample *before,
	      const struct hwt_sample *after, struct hwt_value *values);

/* "counted", "scaled", "estimated", "suspect" or "missing". */
const char *hwt_status_name(enum hwt_status status);

/* The cause and the fix of this thread's last error. Valid until its next one. */
const char *hwt_last_error(void);

/*
 * Regions: named parts of a program, reported by `hwtally stat --regions`, and next to free without
 * it. They nest and recurse, and each thread has its own. Mistakes are reported with the result.
 * The macros take a constant name; define HWT_NO_REGIONS to compile all of this out.
 */
#ifdef HWT_NO_REGIONS
#define HWT_BEGIN(name) ((void)0)
#define HWT_END(name) ((void)0)
#define hwt_region_begin(name) ((void)sizeof(name))
#define hwt_region_end(name) ((void)sizeof(name))
#else
#define HWT_BEGIN(name) HWT_AT_SITE(hwt_site_begin, name)
#define HWT_END(name) HWT_AT_SITE(hwt_site_end, name)

/* Or the dynamic linker's work at the first call would count as the region's. */
#if __has_attribute(noplt)
#define HWT_BOUND_EARLY __attribute__((noplt))
#else
#define HWT_BOUND_EARLY
#endif

/* For names made at run time. They are copied, and looked up at each call. */
HWT_BOUND_EARLY void hwt_region_begin(const char *name);
HWT_BOUND_EARLY void hwt_region_end(const char *name);
#endif

/* The rest is the inside of the macros. */
struct hwt_site {
	void (*call)(struct hwt_site *site); /* NULL once it is known that nobody listens */
	const char *name;
	uint32_t id; /* 0 until the name has been looked up */
	uint32_t reserved;
};

void hwt_site_begin(struct hwt_site *site);
void hwt_site_end(struct hwt_site *site);

/* Each site must cost what the calibrated one did, so the compiler may not share addresses. */
#if defined(__aarch64__) && !defined(__cplusplus)
#define HWT_LOCATE(pointer, site) \
	__asm__ volatile("adrp %0, %1\n\tadd %0, %0, :lo12:%1" : "=r"(pointer) : "S"(&(site)))
#else
#define HWT_LOCATE(pointer, site) __asm__ volatile("" : "=r"(pointer) : "0"(&(site)))
#endif

#define HWT_CALL_SITE(site)                                                    \
	do {                                                                   \
		struct hwt_site *hwt_at_;                                      \
		void (*hwt_call_)(struct hwt_site *);                          \
		HWT_LOCATE(hwt_at_, site);                                     \
		hwt_call_ = __atomic_load_n(&hwt_at_->call, __ATOMIC_RELAXED); \
		if (__builtin_expect(!!hwt_call_, 1))                          \
			hwt_call_(hwt_at_);                                    \
		__asm__ volatile("");                                          \
	} while (0)

/* C++ would take a name made at run time, and keep the first for good. */
#ifdef __cplusplus
#define HWT_REQUIRE_CONSTANT(text) constexpr const char *hwt_name_ __attribute__((unused)) = text
#else
#define HWT_REQUIRE_CONSTANT(text)
#endif

#define HWT_AT_SITE(function, text)                                          \
	do {                                                                 \
		HWT_REQUIRE_CONSTANT(text);                                  \
		static struct hwt_site hwt_site_ = { function, text, 0, 0 }; \
		HWT_CALL_SITE(hwt_site_);                                    \
	} while (0)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
