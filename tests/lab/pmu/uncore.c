/* The uncore of Intel's client CPUs: a box (CBo) with two counters for each slice of the LLC. */
#include "lab.h"

enum {
	CBO_CONFIG = 0x396,
	CBO0_SELECT0 = 0x700,
	CBO0_COUNTER0 = 0x706,
	CBO_STRIDE = 0x10,
};

#define UNCORE_ENABLE BIT(29)
#define UNCORE_CONTROL_BITS 0xe000001f
#define CBO_SELECT_BITS 0x1fd4ffff
#define CBO_COUNT_BITS (BIT_ULL(44) - 1)
#define CBO_CACHE_LOOKUP 0x34

static bool uncore_access(struct package *package, struct access *access)
{
	uint32_t box = (access->msr - CBO0_SELECT0) / CBO_STRIDE,
		 first = access->msr - box * CBO_STRIDE;

	if (!settings.model->uncore_control)
		return false;
	if (access->msr == settings.model->uncore_control)
		return stored(access, &package->uncore_control, UNCORE_CONTROL_BITS);
	if (access->msr == CBO_CONFIG)
		return constant(access, package->boxes + 1);
	if (box >= package->boxes)
		return false;
	if (first - CBO0_COUNTER0 < 2)
		return stored(access, &package->box[box].count[first - CBO0_COUNTER0],
			      CBO_COUNT_BITS);
	if (first - CBO0_SELECT0 >= 2)
		return false;
	if (access->value & SELECT_ENABLE)
		start_details();
	return stored(access, &package->box[box].select[first - CBO0_SELECT0], CBO_SELECT_BITS);
}

/* The unit mask must name the line's state (E for a hit, I for a miss) and the kind of request. */
static void uncore_lookup(struct package *package, uint32_t line, bool store, bool hit)
{
	unsigned int state = hit ? 0x02 : 0x08, kinds = store ? 0xa0 : 0x90;
	struct box *box;

	if (!(package->uncore_control & UNCORE_ENABLE))
		return;
	box = &package->box[line % package->boxes];
	for (int n = 0; n < 2; n++) {
		uint64_t select = box->select[n], umask = select >> 8;

		if (select & SELECT_ENABLE && (uint8_t)select == CBO_CACHE_LOOKUP &&
		    umask & state && umask & kinds)
			box->count[n] = (box->count[n] + 1) & CBO_COUNT_BITS;
	}
}
