/* The uncore of Intel's client CPUs: a box (CBo) with two counters for each slice of the LLC. */
#include "lab.h"

#define UNCORE_CONTROL_BITS 0xe000001f
#define CBO_CONFIG 0x396
#define CBO_COUNTERS 2
#define CBO_SELECT_BITS 0x3fd4ffff
#define CBO_COUNT_BITS (BIT_ULL(44) - 1)
#define CBO_CACHE_LOOKUP 0x34

static bool uncore_access(struct package *package, struct access *access)
{
	const struct uncore_model *uncore = settings.model->uncore;
	uint32_t box = (access->msr - uncore->select0) / uncore->stride;
	uint32_t select = access->msr - box * uncore->stride - uncore->select0;
	uint32_t counter = access->msr - box * uncore->stride - uncore->counter0;

	if (access->msr == uncore->control)
		return stored(access, &package->uncore_control, UNCORE_CONTROL_BITS);
	if (access->msr == CBO_CONFIG)
		return constant(access, package->boxes + uncore->extra_boxes);
	if (box >= package->boxes)
		return false;
	if (counter < CBO_COUNTERS)
		return stored(access, &package->box[box].count[counter], CBO_COUNT_BITS);
	if (select >= CBO_COUNTERS)
		return false;
	if (access->value & SELECT_ENABLE)
		start_details(LAB_DATA_CACHES);
	return stored(access, &package->box[box].select[select], CBO_SELECT_BITS);
}

/* The unit mask must name the line's state (E for a hit, I for a miss) and the kind of request. */
static void uncore_lookup(struct package *package, uint32_t line, bool store, bool hit)
{
	unsigned int state = hit ? 0x02 : 0x08, kinds = store ? 0xa0 : 0x90;
	struct box *box;

	if (!(package->uncore_control & UNCORE_ENABLE))
		return;
	box = &package->box[line % package->boxes];
	for (int n = 0; n < CBO_COUNTERS; n++) {
		uint64_t select = box->select[n], umask = select >> 8;

		if (select & SELECT_ENABLE && (uint8_t)select == CBO_CACHE_LOOKUP &&
		    umask & state && umask & kinds)
			box->count[n] = (box->count[n] + 1) & CBO_COUNT_BITS;
	}
}
