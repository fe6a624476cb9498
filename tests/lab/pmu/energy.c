/* The energy counters (RAPL). They have 32 bits, and grow with the guest's time at a set power. */
#include "lab.h"

static struct {
	int64_t time;
	double joules;	  /* that a package has used since the counters were set */
	uint32_t start;	  /* what they were set to */
} meter = { .start = 1 }; /* Linux takes a counter that reads 0 to be absent. */

static void update_meter(void)
{
	uint32_t could = current_cpu->can_do_io;
	int64_t now;

	current_cpu->can_do_io =
		1; /* Otherwise -icount forbids reading the clock within a block. */
	now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	current_cpu->can_do_io = could;
	meter.joules += (now - meter.time) / 1e9 * settings.watts;
	meter.time = now;
}

static void set_meter(uint32_t value)
{
	meter.joules = 0;
	meter.start = value;
}

static bool energy_access(const struct pmu *pmu, struct access *access)
{
	const struct vendor *vendor = settings.model->vendor;
	unsigned int per_joule = 1 << extract32(vendor->energy_unit.value, 8, 5);

	if (pmu->is_virtual)
		return false;
	if (access->msr == vendor->energy_unit.msr)
		return constant(access, vendor->energy_unit.value);
	for (const struct energy_domain *domain = vendor->energy; domain->msr; domain++) {
		if (access->msr != domain->msr)
			continue;
		update_meter();
		return constant(access,
				(uint32_t)(meter.start +
					   (uint64_t)(meter.joules * per_joule / domain->divisor)));
	}
	return false;
}
