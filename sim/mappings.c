// SPDX-License-Identifier: GPL-2.0-or-later
/* The files that code has run from, for profiles. */
#include "sim.h"

static struct mapping {
	struct hwt_sim_mapping *record;
	bool mapped;
} * mappings;
static uint32_t count;

/* If the path leads to another file by now, the size and time stay 0 and match nothing. */
static struct hwt_sim_mapping *describe(const NSegment *segment, const char *path)
{
	size_t size = VG_ROUNDUP(sizeof(struct hwt_sim_mapping) + VG_(strlen)(path) + 1, 8);
	struct hwt_sim_mapping *mapping = VG_(calloc)("mapping", 1, size);
	struct vg_stat file;

	mapping->record = (struct hwt_sim_record){ HWT_SIM_MAPPING, size };
	mapping->start = segment->start;
	mapping->end = (uint64_t)segment->end + 1;
	mapping->offset = segment->offset;
	mapping->device = segment->dev;
	mapping->inode = segment->ino;
	if (!sr_isError(VG_(stat)(path, &file)) && file.ino == segment->ino) {
		mapping->file_size = file.size;
		mapping->modified_seconds = file.mtime;
		mapping->modified_nanoseconds = file.mtime_nsec;
	}
	VG_(strcpy)(mapping->path, path);
	return mapping;
}

/* A library that is loaded again at the same place keeps its number. */
static uint32_t add(struct hwt_sim_mapping *record)
{
	for (uint32_t i = 0; i < count; i++) {
		if (mappings[i].record->record.size == record->record.size &&
		    VG_(memcmp)(mappings[i].record, record, record->record.size) == 0) {
			VG_(free)(record);
			mappings[i].mapped = true;
			return i + 1;
		}
	}
	mappings = VG_(realloc)("mappings", mappings, (count + 1) * sizeof(*mappings));
	mappings[count] = (struct mapping){ record, true };
	return ++count;
}

uint32_t mappings_find(Addr address)
{
	const NSegment *segment;
	const char *path;

	for (uint32_t i = count; i--;)
		if (mappings[i].mapped && address >= mappings[i].record->start &&
		    address < mappings[i].record->end)
			return i + 1;
	segment = VG_(am_find_nsegment)(address);
	path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
	return path ? add(describe(segment, path)) : 0;
}

const struct hwt_sim_mapping *mappings_get(uint32_t number)
{
	return number <= count ? mappings[number - 1].record : NULL;
}

void mappings_unmap(Addr start, SizeT size)
{
	for (uint32_t i = 0; i < count; i++)
		if (mappings[i].record->start < (uint64_t)start + size &&
		    start < mappings[i].record->end)
			mappings[i].mapped = false;
}
