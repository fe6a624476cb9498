/* SPDX-License-Identifier: MIT */
/*
 * The short ways to a set's raw values, inline for the callers whose every instruction is counted.
 *
 * With the values comes `lost`: the nanoseconds for which the counters have been enabled but off
 * the PMU. A difference of two readings is a whole count only if that has not changed.
 */
#ifndef HWT_COUNT_FAST_H
#define HWT_COUNT_FAST_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HWT_INLINE static inline __attribute__((always_inline))
#define hwt_likely(condition) __builtin_expect(!!(condition), 1)
#define hwt_unlikely(condition) __builtin_expect(!!(condition), 0)

/* The kernel changes a page only on the CPU that runs its thread, so no fence is needed. */
#define hwt_barrier() __asm__ volatile("" ::: "memory")

/* Has a value worked out here. Left for later, its inputs would each keep a register. */
#define hwt_compute(value) __asm__ volatile("" : "+r"(value))

#define HWT_GROUP_MAX 32
#define HWT_CORE_TYPES_MAX 4

/*
 * On a hybrid CPU the times of the core types are taken one after the other, so their sum can fall
 * short by a little. Multiplexing takes a millisecond or more at a time.
 */
#define HWT_HYBRID_SLACK_NS 100000

/* In config1: the "rdpmc" term of Arm's PMU driver, without which it allows no short way. */
#define HWT_ARM_USER_ACCESS (1 << 1)
#define HWT_ARM_LONG (1 << 0) /* its "long" term: a count of 64 bits */

typedef const volatile struct perf_event_mmap_page hwt_page;

/* Reads the counter that a page's `index` names, and fails for 0 and for any that it cannot. */
typedef bool hwt_counter_reader(uint32_t index, uint64_t *value);

/* What read() gives for the leader of a group. */
struct hwt_group_data {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t values[HWT_GROUP_MAX];
};

#define HWT_GROUP_BYTES(count) \
	(offsetof(struct hwt_group_data, values) + (count) * sizeof(uint64_t))

/*
 * The one thread that may use the pages, in memory that fork() wipes: another thread would read
 * its own counters, and a child has no pages at all.
 */
struct hwt_owner {
	const void *thread;
	const void *hybrid_thread; /* set instead, so that other CPUs pay nothing for hybrid ones */
	bool mapped;
};

struct hwt_fast {
	const struct hwt_owner *owner; /* never NULL */
	size_t count;
	int fd; /* a group of exactly the set's events in their order, or -1 */
	unsigned int core_types;
	uint64_t id;		  /* the kernel's, for the event that `fd` was opened for */
	uint64_t common_counters; /* hybrid: those that every core type has */
	hwt_page *pages[HWT_CORE_TYPES_MAX][HWT_GROUP_MAX];
};

#if defined(__x86_64__) && defined(__linux__)

HWT_INLINE bool hwt_read_counter(uint32_t index, uint64_t *value)
{
	uint64_t low, high;
	uint32_t counter;

	if (hwt_unlikely(__builtin_sub_overflow(index, 1, &counter)))
		return false;
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
	*value = high << 32 | low;
	return true;
}

/* Not through libc: each return that follows a system call is mispredicted. */
HWT_INLINE long hwt_sys_read(int fd, struct hwt_group_data *data, size_t size)
{
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result), "=m"(*data)
			 : "0"((long)SYS_read), "D"((long)fd), "S"(data), "d"(size)
			 : "rcx", "r11", "memory");
	return result;
}

HWT_INLINE long hwt_sys_id(int fd, uint64_t *id)
{
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result), "=m"(*id)
			 : "0"((long)SYS_ioctl), "D"((long)fd), "S"(PERF_EVENT_IOC_ID), "d"(id)
			 : "rcx", "r11");
	return result;
}

#else

#if defined(__aarch64__)

#define HWT_CASE(index, name)                                  \
	case index:                                            \
		__asm__ volatile("mrs %0, " name : "=r"(raw)); \
		break
#define HWT_GENERAL(n) HWT_CASE((n) + 1, "pmevcntr" #n "_el0")
#define HWT_FIVE(a, b, c, d, e) \
	HWT_GENERAL(a);         \
	HWT_GENERAL(b);         \
	HWT_GENERAL(c);         \
	HWT_GENERAL(d);         \
	HWT_GENERAL(e)

/* A register's number is part of the instruction. */
HWT_INLINE bool hwt_read_counter(uint32_t index, uint64_t *value)
{
	uint64_t raw;

	switch (index) {
		HWT_FIVE(0, 1, 2, 3, 4);
		HWT_FIVE(5, 6, 7, 8, 9);
		HWT_FIVE(10, 11, 12, 13, 14);
		HWT_FIVE(15, 16, 17, 18, 19);
		HWT_FIVE(20, 21, 22, 23, 24);
		HWT_FIVE(25, 26, 27, 28, 29);
		HWT_GENERAL(30);
		HWT_CASE(32, "pmccntr_el0");
	default:
		return false;
	}
	*value = raw;
	return true;
}

#undef HWT_FIVE
#undef HWT_GENERAL
#undef HWT_CASE

#else

HWT_INLINE bool hwt_read_counter(uint32_t index, uint64_t *value)
{
	return false;
}

#endif

HWT_INLINE long hwt_sys_read(int fd, struct hwt_group_data *data, size_t size)
{
	int saved = errno;
	long result = read(fd, data, size);

	errno = saved;
	return result;
}

HWT_INLINE long hwt_sys_id(int fd, uint64_t *id)
{
	int saved = errno;
	long result = ioctl(fd, PERF_EVENT_IOC_ID, id);

	errno = saved;
	return result;
}

#endif

/*
 * The program may have closed the descriptor and opened a file of its own under that number. Only
 * the kernel can tell, and it must be asked first, because a read would take the program's data.
 */
HWT_INLINE bool hwt_leader_read(const struct hwt_fast *fast, size_t count,
				struct hwt_group_data *data)
{
	uint64_t id;

	return hwt_likely(hwt_sys_id(fast->fd, &id) == 0 && id == fast->id &&
			  hwt_sys_read(fast->fd, data, HWT_GROUP_BYTES(count)) ==
				  (long)HWT_GROUP_BYTES(count));
}

/*
 * For a field that is loaded between two barriers. The compiler can then make the load part of
 * the instruction that uses it, which it never does with a volatile one.
 */
HWT_INLINE const struct perf_event_mmap_page *hwt_plain(hwt_page *page)
{
	return (const struct perf_event_mmap_page *)page;
}

/* The kernel starts a counter below zero, and its upper bits are not there. */
HWT_INLINE uint64_t hwt_page_total(hwt_page *page, uint64_t counter)
{
	unsigned int shift = -(unsigned int)page->pmc_width & 63;

	return (uint64_t)((int64_t)(counter << shift) >> shift) + (uint64_t)hwt_plain(page)->offset;
}

/* One event. It fails while that is not on a counter. `lost` may be a constant NULL. */
HWT_INLINE bool hwt_page_read(hwt_page *page, hwt_counter_reader *reader, uint64_t *value,
			      uint64_t *lost)
{
	uint64_t counter, total, off = 0;
	uint32_t lock;

	do {
		lock = page->lock;
		hwt_barrier();
		if (hwt_unlikely(!reader(page->index, &counter)))
			return false;
		total = hwt_page_total(page, counter);
		hwt_compute(total);
		if (lost) {
			off = hwt_plain(page)->time_enabled - hwt_plain(page)->time_running;
			hwt_compute(off);
		}
		hwt_barrier();
	} while (hwt_unlikely(hwt_plain(page)->lock != lock));
	*value = total;
	if (lost)
		*lost = off;
	return true;
}

/*
 * A group runs as one, so the times of the event that is read last vouch for all of them. That is
 * the first, because a loop that counts down is shorter.
 */
HWT_INLINE bool hwt_pages_read(hwt_page *const *pages, size_t count, hwt_counter_reader *reader,
			       uint64_t *values, uint64_t *lost)
{
	for (size_t i = count - 1; i; i--)
		if (!hwt_page_read(pages[i], reader, &values[i], NULL))
			return false;
	return hwt_page_read(pages[0], reader, &values[0], lost);
}

/* The same for a group on each core type, of which one is on the PMU. */
bool hwt_hybrid_read(const struct hwt_fast *fast, hwt_counter_reader *reader, uint64_t *values,
		     uint64_t *lost);

/* Reads without a system call, if that can be done by this thread and at this moment. */
HWT_INLINE bool hwt_fast_read(const struct hwt_fast *fast, uint64_t *values, uint64_t *lost)
{
	return hwt_likely(fast->owner->thread == __builtin_thread_pointer()) &&
	       hwt_pages_read(fast->pages[0], fast->count, hwt_read_counter, values, lost);
}

/* Asks the kernel, if the set is one group. */
HWT_INLINE bool hwt_group_read(const struct hwt_fast *fast, uint64_t *values, uint64_t *lost)
{
	size_t count = fast->count;
	struct hwt_group_data data;

	if (fast->fd < 0 || !hwt_leader_read(fast, count, &data))
		return false;
	for (size_t i = 0; i < count; i++) {
		values[i] = data.values[i];
		hwt_barrier(); /* or the loop becomes a call of memcpy(), which costs more */
	}
	*lost = data.enabled_ns - data.running_ns;
	return true;
}

struct hwt_counters;

/* Valid until hwt_close(). */
const struct hwt_fast *hwt_counters_fast(const struct hwt_counters *counters);

/*
 * For when neither of the short ways works. Returns 0, 1 if an event is missing or suspect, or a
 * negative errno.
 */
int hwt_slow_read(struct hwt_counters *counters, uint64_t *values, uint64_t *lost);

#endif
