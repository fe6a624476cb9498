// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Costs by instruction and context, which is a thread and a frame.
 *
 * A stretch counts its own runs for as long as the context stays the same. Those runs, and each
 * miss, then go to a table of cells, which is written out at the end or when it is full.
 */
#include "sim.h"

#include <pub_tool_hashtable.h>

#define FIRST_CELLS (1 << 12)
#define MAX_CELLS (1 << 21)
#define MAX_FRAMES (1 << 19)
#define RUNS HWT_SIM_COSTS /* in place of a cost, for the cell of a stretch */

struct place {
	struct place *next; /* these two are for the core's hash table */
	UWord address;
	uint32_t mapping;
};

struct frame {
	struct frame *next;
	UWord key;
	const struct place *call;
	uint32_t caller, number;
};

struct cell {
	const void *subject; /* a stretch or a place, or NULL if the cell is free */
	UWord cost;
	uint64_t context, count;
};

uint64_t profile_context;

static VgHashTable *places, *stretches, *frames;
static XArray *frame_list;
static struct cell *cells;
static size_t cell_count, cell_limit;

static uint32_t written_mappings, written_frames;
static char buffer[1 << 16];
static size_t buffered;

static void flush_buffer(void)
{
	if (!(image->flags & HWT_SIM_LOST_PROFILE) &&
	    !image_append(HWT_SIM_PROFILE, buffer, buffered))
		image_flag(HWT_SIM_LOST_PROFILE);
	buffered = 0;
}

static void write_record(const struct hwt_sim_record *record)
{
	if (buffered + record->size > sizeof(buffer))
		flush_buffer();
	VG_(memcpy)(buffer + buffered, record, record->size);
	buffered += record->size;
}

static void write_definitions(void)
{
	const struct hwt_sim_mapping *mapping;

	for (; (mapping = mappings_get(written_mappings + 1)); written_mappings++)
		write_record(&mapping->record);
	for (; written_frames < (uint32_t)VG_(sizeXA)(frame_list); written_frames++) {
		const struct frame *frame =
			*(struct frame **)VG_(indexXA)(frame_list, written_frames);
		struct hwt_sim_frame record = {
			{ HWT_SIM_FRAME, sizeof(record) },
			frame->caller,
			frame->call->mapping,
			frame->call->address,
		};

		write_record(&record.record);
	}
}

static void write_sample(uint64_t context, const struct place *place, const uint64_t *costs)
{
	union {
		struct hwt_sim_sample sample;
		uint64_t room[sizeof(struct hwt_sim_sample) / 8 + HWT_SIM_COSTS];
	} all;
	struct hwt_sim_sample *sample = &all.sample;
	uint64_t any = 0;
	size_t count = 0;

	*sample = (struct hwt_sim_sample){
		.thread = (context >> 32) - 1,
		.frame = (uint32_t)context,
		.mapping = place->mapping,
		.address = place->address,
	};
	for (int i = 0; i < HWT_SIM_COSTS; i++)
		if (wanted(1U << i))
			any |= sample->costs[count++] = costs[i];
	sample->record = (struct hwt_sim_record){ HWT_SIM_SAMPLE, sizeof(*sample) + 8 * count };
	if (any)
		write_record(&sample->record);
}

static void write_cell(const struct cell *cell)
{
	const struct stretch *stretch = cell->subject;
	uint64_t costs[HWT_SIM_COSTS] = { 0 };

	if (cell->cost != RUNS) {
		costs[cell->cost] = cell->count;
		write_sample(cell->context, cell->subject, costs);
		return;
	}
	for (size_t i = 0; i < stretch->length; i++) {
		for (int cost = 0; cost < STRETCH_COSTS; cost++)
			costs[cost] = stretch->steps[i].costs[cost] * cell->count;
		write_sample(cell->context, stretch->steps[i].place, costs);
	}
}

static void make_cells(size_t limit)
{
	cells = VG_(calloc)("cells", limit, sizeof(*cells));
	cell_limit = limit;
	cell_count = 0;
}

static void clear_cells(void)
{
	VG_(free)(cells);
	make_cells(FIRST_CELLS);
}

static void write_cells(void)
{
	write_definitions();
	for (size_t i = 0; i < cell_limit; i++)
		if (cells[i].subject)
			write_cell(&cells[i]);
	flush_buffer();
	clear_cells();
}

static void add_to_cell(struct cell add)
{
	uint64_t key =
		(add.context * GOLDEN_RATIO ^ ((UWord)add.subject + add.cost)) * GOLDEN_RATIO;

	for (size_t i = key >> 40;; i++) {
		struct cell *cell = &cells[i & (cell_limit - 1)];

		if (!cell->subject) {
			*cell = add;
			cell_count++;
			return;
		}
		if (cell->subject == add.subject && cell->context == add.context &&
		    cell->cost == add.cost) {
			cell->count += add.count;
			return;
		}
	}
}

static void grow_cells(void)
{
	struct cell *old = cells;
	size_t old_limit = cell_limit;

	make_cells(2 * old_limit);
	for (size_t i = 0; i < old_limit; i++)
		if (old[i].subject)
			add_to_cell(old[i]);
	VG_(free)(old);
}

static void record(struct cell cell)
{
	if (!cell.context || !cell.count)
		return;
	add_to_cell(cell);
	if (cell_count < cell_limit / 4 * 3)
		return;
	if (cell_limit < MAX_CELLS)
		grow_cells();
	else
		write_cells();
}

void profile_charge(const struct place *place, enum hwt_sim_cost cost)
{
	if (wanted(1U << cost))
		record((struct cell){ place, cost, profile_context, 1 });
}

/* The stretch is about to run in another context than it last did. */
void profile_enter(struct stretch *stretch)
{
	record((struct cell){ stretch, RUNS, stretch->context, stretch->runs });
	stretch->context = profile_context;
	stretch->runs = 0;
}

void profile_switch_thread(uint32_t index)
{
	profile_context = paused ? 0 : ((uint64_t)index + 1) << 32;
}

void profile_switch_frame(uint32_t frame)
{
	if (profile_context)
		profile_context = profile_context >> 32 << 32 | frame;
}

static Word compare_places(const void *a, const void *b)
{
	return ((const struct place *)a)->mapping != ((const struct place *)b)->mapping;
}

const struct place *profile_place(Addr address)
{
	struct place sought = { NULL, address, mappings_find(address) };
	struct place *place = VG_(HT_gen_lookup)(places, &sought, compare_places);

	if (!place) {
		place = VG_(perm_malloc)(sizeof(*place), _Alignof(struct place));
		*place = sought;
		VG_(HT_add_node)(places, place);
	}
	return place;
}

static Word compare_stretches(const void *first, const void *second)
{
	const struct stretch *a = first, *b = second;

	return a->length != b->length ||
	       VG_(memcmp)(a->steps, b->steps, a->length * sizeof(*a->steps));
}

/* Code that is translated again finds its stretches again, so that they do not pile up. */
struct stretch *profile_stretch(const struct step *steps, size_t length)
{
	struct stretch *stretch =
		VG_(calloc)("stretch", 1, sizeof(*stretch) + length * sizeof(*steps));
	struct stretch *known;

	stretch->key = steps->place->address;
	stretch->length = length;
	VG_(memcpy)(stretch->steps, steps, length * sizeof(*steps));
	known = VG_(HT_gen_lookup)(stretches, stretch, compare_stretches);
	if (known)
		VG_(free)(stretch);
	else
		VG_(HT_add_node)(stretches, stretch);
	return known ?: stretch;
}

static Word compare_frames(const void *first, const void *second)
{
	const struct frame *a = first, *b = second;

	return a->caller != b->caller || a->call != b->call;
}

uint32_t profile_frame(uint32_t caller, const struct place *call)
{
	struct frame sought = { NULL, call->address + caller * 40503UL, call, caller };
	struct frame *frame = VG_(HT_gen_lookup)(frames, &sought, compare_frames);

	if (frame)
		return frame->number;
	if (VG_(sizeXA)(frame_list) == MAX_FRAMES) {
		if (!(image->flags & HWT_SIM_CUT_STACKS))
			image_flag(HWT_SIM_CUT_STACKS);
		return caller;
	}
	frame = VG_(perm_malloc)(sizeof(*frame), _Alignof(struct frame));
	*frame = sought;
	frame->number = VG_(addToXA)(frame_list, &frame) + 1;
	VG_(HT_add_node)(frames, frame);
	return frame->number;
}

void profile_init(void)
{
	if (!options.profile)
		return;
	places = VG_(HT_construct)("places");
	stretches = VG_(HT_construct)("stretches");
	frames = VG_(HT_construct)("frames");
	frame_list = VG_(newXA)(VG_(malloc), "frames", VG_(free), sizeof(struct frame *));
	make_cells(FIRST_CELLS);
}

/* What has been counted so far is the parent's. */
void profile_fork(void)
{
	struct stretch *stretch;

	if (!options.profile)
		return;
	VG_(HT_ResetIter)(stretches);
	while ((stretch = VG_(HT_Next)(stretches)))
		stretch->runs = 0;
	clear_cells();
	written_mappings = written_frames = 0;
}

void profile_finish(void)
{
	struct stretch *stretch;

	if (!options.profile)
		return;
	VG_(HT_ResetIter)(stretches);
	while ((stretch = VG_(HT_Next)(stretches)))
		profile_enter(stretch);
	write_cells();
}
