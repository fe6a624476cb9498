// SPDX-License-Identifier: MIT
/* Trying RDPMC, or arm64's counter registers, in a child: a refusal is a fatal signal. */
#include <hwtally/util.h>

#include "count/fast.h"
#include "os/perf.h"
#include "probe/probe.h"
#include "workload/workload.h"

#define TURNS 10000

/* The outcomes other than 0, which is that it works. */
#define FORBIDDEN (-EPERM)
#define FAULTED (-EFAULT)
#define STANDS_STILL (-ETIME)
#define NOT_TRIED (-ENODEV)

#ifdef __x86_64__
#include <cpuid.h>

/*
 * A hypervisor that offers no PMU may end the whole guest for one RDPMC. So this asks the
 * instruction itself, whatever the machine's description says.
 */
static bool cpu_has_counters(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (__get_cpuid_count(0xa, 0, &eax, &ebx, &ecx, &edx) && eax & 0xff)
		return true;
	return __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & 1 << 23;
}
#else
static bool cpu_has_counters(void)
{
	return true;
}
#endif

static int read_unmapped(const void *unused)
{
	uint64_t value;

	return cpu_has_counters() && hwt_read_counter(1, &value) ? 0 : NOT_TRIED;
}

/* The event and its page are released when the child process exits. */
static int read_mapped(const void *arm)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	uint64_t before, after;
	hwt_page *page;
	int fd;

	if (*(const bool *)arm) {
		attr.config = PERF_COUNT_HW_INSTRUCTIONS;
		attr.config1 = HWT_ARM_USER_ACCESS;
	}
	fd = cpu_has_counters() ? hwt_perf_call(&attr, 0, -1, -1, 0) : -1;
	if (fd < 0 || hwt_perf_map(fd, &page))
		return NOT_TRIED;
	if (!page->cap_user_rdpmc)
		return FORBIDDEN;
	if (!hwt_read_counter(page->index, &before))
		return NOT_TRIED;
	hwt_work_loop(TURNS);
	if (!hwt_read_counter(page->index, &after))
		return NOT_TRIED;
	return after == before ? STANDS_STILL : 0;
}

static int probe_mapped(char **text, const void *arm)
{
	int result = hwt_in_child(read_mapped, arm);

	return result > 0 ? FAULTED : result;
}

static int probe_unmapped(char **text, const void *unused)
{
	int result = hwt_in_child(read_unmapped, NULL);

	return result > 0 ? FAULTED : result;
}

static void refuse(struct hwt_diagnosis *report, const char *cause, const char *fix,
		   const char *message)
{
	hwt_deny(report->answers[HWT_ASK_RDPMC], cause);
	hwt_findings_add(&report->findings, HWT_WARNING, cause, fix, "%s", message);
}

void hwt_check_user_reads(struct hwt_machine *machine, const struct hwt_probe_plan *plan,
			  struct hwt_diagnosis *report)
{
	struct hwt_answer *answer = report->answers[HWT_ASK_RDPMC];
	bool arm = hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM;
	struct hwt_host *host = hwt_machine_host(machine);
	bool stored = !hwt_host_is_live(host);
	int setting = hwt_user_read_switch(machine), mapped = NOT_TRIED;

	if (answer->verdict == HWT_NO)
		return;
	if (stored || (plan->perf && !plan->perf_refusal))
		mapped = hwt_host_probe(host, NULL, probe_mapped, &arm, "reading a mapped counter");
	if (mapped == FORBIDDEN)
		hwt_rule_rdpmc_off(machine, report);
	else if (mapped == FAULTED)
		refuse(report, "rdpmc-off",
		       "read through a system call, as hwt_read() does with the kernel's switch at "
		       "0",
		       "the kernel allows reading a mapped counter, and yet that faults");
	else if (mapped == STANDS_STILL)
		refuse(report, "not-advancing",
		       "look for a virtual PMU that is not passed on in full",
		       "a mapped counter can be read, but its value stands still");
	else if (!arm && setting != 1 &&
		 hwt_host_probe(host, NULL, probe_unmapped, NULL, "RDPMC without an event") == 0)
		hwt_conclude(answer, HWT_YES, "tried, even without a perf event");
	else if (!mapped)
		hwt_conclude(answer, HWT_YES, "tried on a mapped perf event, as hwt_read() does");
}
