/*
 * Intel's PERF_METRICS register. Each byte is a share of fixed counter 3, in 255ths. Behind each is
 * a hidden counter of slots, which runs while that one does.
 */
#include "lab.h"

#define WHOLE 255
#define BACKEND_BYTE 3

static uint64_t read_metrics(const struct pmu *pmu)
{
	uint64_t slots = pmu->counter[SLOTS_COUNTER].count, value = 0;
	unsigned int left = WHOLE;

	for (unsigned int i = 0; slots && i < pmu->core.metrics; i++) {
		uint64_t share =
			MIN((pmu->counter[METRIC0 + i].count * WHOLE + slots / 2) / slots, WHOLE);

		/* Rounding must not take the four shares of level 1 beyond the whole. */
		if (i <= BACKEND_BYTE) {
			share = MIN(share, left);
			left -= share;
		}
		value |= share << 8 * i;
	}
	return value;
}

/* Linux restores the slots first, and then their shares. */
static bool metrics_access(struct pmu *pmu, struct access *access)
{
	uint64_t slots = pmu->counter[SLOTS_COUNTER].count;

	if (!pmu->core.metrics)
		return access->fault = true;
	if (!access->write)
		return constant(access, read_metrics(pmu));
	for (unsigned int i = 0; i < pmu->core.metrics; i++)
		pmu->counter[METRIC0 + i].count =
			extract64(access->value, 8 * i, 8) * slots / WHOLE;
	return true;
}
