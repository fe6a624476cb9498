// SPDX-License-Identifier: MIT
/* Reading the simulator's costs by address and stack. */
#include <limits.h>
#include <string.h>

#include "count/estimate/estimate.h"
#include "profile/costs.h"
#include "profile/places.h"
#include "profile/simulated.h"

/* For a record that makes no sense. What follows it in the file is left to the remainder. */
#define DAMAGED 1

/*
 * A profile holds only so many stacks, and the simulator reports every one, in no order. So a
 * sample with at least one part in this many of a total keeps its stack whatever came before it.
 */
#define LARGE_PARTS (1 << 20)

union record {
	struct hwt_sim_record head;
	struct hwt_sim_mapping mapping;
	struct hwt_sim_frame frame;
	struct hwt_sim_sample sample;
	char bytes[sizeof(struct hwt_sim_mapping) + PATH_MAX + 8];
};

struct mapping {
	struct hwt_module *module;
	uint64_t start, offset;
};

struct frame {
	struct hwt_location location;
	uint32_t caller;
	uint32_t stack; /* it may be cut, unless `whole` */
	bool whole;
};

struct reader {
	struct hwt_modules *modules;
	struct hwt_costs *costs;
	struct hwt_profile *profile;
	struct hwt_places places;
	unsigned int *masks; /* the simulator's costs that add up to each of the profile's events */
	size_t event_count;
	const uint64_t *totals;
	uint64_t attributed[HWT_SIM_COSTS];
	/* The image that is being read. Its records refer to these by number. */
	const struct hwt_image *image;
	struct mapping *mappings;
	struct frame *frames;
	uint32_t *threads;
	size_t mapping_count, frame_count, thread_count;
};

static int add_mapping(struct reader *reader, const struct hwt_mapping *mapping)
{
	struct hwt_module *module = hwt_module_of(reader->modules, mapping);

	if (!module)
		return hwt_no_memory();
	return hwt_append(reader->mappings, reader->mapping_count,
			  (struct mapping){ module, mapping->start, mapping->offset });
}

static int take_mapping(struct reader *reader, const struct hwt_sim_mapping *from)
{
	if (from->record.size <= sizeof(*from) ||
	    !memchr(from->path, 0, from->record.size - sizeof(*from)))
		return DAMAGED;
	return add_mapping(reader,
			   &(struct hwt_mapping){
				   .pid = (int)reader->image->header.pid,
				   .start = from->start,
				   .end = from->end,
				   .offset = from->offset,
				   .path = from->path,
				   .inode = from->inode,
				   .modified_ns = from->modified_seconds * HWT_NS_PER_SECOND +
						  from->modified_nanoseconds,
			   });
}

static int locate(struct reader *reader, uint32_t number, uint64_t address,
		  struct hwt_location *location)
{
	const struct mapping *mapping;

	if (number >= reader->mapping_count)
		return DAMAGED;
	mapping = &reader->mappings[number];
	*location = hwt_locate(mapping->module, mapping->start, mapping->offset, address);
	return hwt_places_unify(&reader->places, location);
}

static int take_frame(struct reader *reader, const struct hwt_sim_frame *from)
{
	struct frame frame = { .caller = from->caller };

	if (from->record.size < sizeof(*from) || from->caller >= reader->frame_count)
		return DAMAGED;
	frame.stack = reader->frames[from->caller].stack;
	return locate(reader, from->mapping, from->address, &frame.location)	   ?:
		       hwt_costs_push(reader->costs, &frame.stack, frame.location) ?:
		       hwt_append(reader->frames, reader->frame_count, frame);
}

/* Gives a frame and those around it their whole stacks, from the outermost inwards. */
static int make_whole(struct reader *reader, uint32_t number)
{
	uint32_t *chain hwt_auto_free = NULL;
	size_t count = 0;
	int err = 0;

	for (; !err && !reader->frames[number].whole; number = reader->frames[number].caller)
		err = hwt_append(chain, count, number);
	while (!err && count--) {
		struct frame *frame = &reader->frames[chain[count]];

		frame->stack = reader->frames[frame->caller].stack;
		frame->whole = true;
		err = hwt_costs_push_whole(reader->costs, &frame->stack, frame->location);
	}
	return err;
}

static bool is_large(const struct reader *reader, const uint64_t *costs)
{
	for (size_t i = 0; i < reader->event_count; i++)
		if (hwt_sum_costs(costs, reader->masks[i]) >
		    hwt_sum_costs(reader->totals, reader->masks[i]) / LARGE_PARTS)
			return true;
	return false;
}

static int find_stack(struct reader *reader, const struct hwt_sim_sample *sample, bool whole,
		      uint32_t *stack)
{
	struct hwt_location location;
	int err = locate(reader, sample->mapping, sample->address, &location);

	if (!err && whole)
		err = make_whole(reader, sample->frame);
	*stack = reader->frames[sample->frame].stack;
	return err   ?:
		       (whole ? hwt_costs_push_whole : hwt_costs_push)(reader->costs, stack,
								       location);
}

static int take_sample(struct reader *reader, const struct hwt_sim_sample *sample)
{
	unsigned int simulated = reader->image->header.costs & ((1U << HWT_SIM_COSTS) - 1);
	size_t size = sizeof(*sample) + (size_t)__builtin_popcount(simulated) * sizeof(uint64_t);
	const uint64_t *next = sample->costs;
	uint64_t costs[HWT_SIM_COSTS] = { 0 };
	struct hwt_cost cost = { 0 };
	int err;

	if (sample->record.size < size || sample->thread >= reader->thread_count ||
	    sample->frame >= reader->frame_count)
		return DAMAGED;
	for (; simulated; simulated &= simulated - 1)
		costs[__builtin_ctz(simulated)] = *next++;
	err = find_stack(reader, sample, is_large(reader, costs), &cost.stack);
	for (size_t i = 0; !err && i < HWT_SIM_COSTS; i++)
		reader->attributed[i] += costs[i];
	cost.thread = reader->threads[sample->thread];
	for (; !err && cost.event < reader->event_count; cost.event++) {
		cost.value = hwt_sum_costs(costs, reader->masks[cost.event]);
		if (cost.value)
			err = hwt_costs_add(reader->costs, &cost);
	}
	return err;
}

static int read_records(struct reader *reader, FILE *file)
{
	const size_t head = sizeof(struct hwt_sim_record);
	union record record;
	int err = 0;

	while (!err && fread(&record, head, 1, file)) {
		if (record.head.size <= head || record.head.size > sizeof(record) ||
		    !fread(record.bytes + head, record.head.size - head, 1, file))
			break;
		if (record.head.type == HWT_SIM_MAPPING)
			err = take_mapping(reader, &record.mapping);
		else if (record.head.type == HWT_SIM_FRAME)
			err = take_frame(reader, &record.frame);
		else if (record.head.type == HWT_SIM_SAMPLE)
			err = take_sample(reader, &record.sample);
	}
	return HWT_MIN(err, 0);
}

/* The number 0 stands for code that is in no file, and for no caller. */
static int begin_image(struct reader *reader, const struct hwt_image *image)
{
	int pid = (int)image->header.pid, err;
	uint32_t thread;

	reader->image = image;
	err = add_mapping(reader, &(struct hwt_mapping){ .pid = pid }) ?:
		      hwt_append(reader->frames, reader->frame_count,
				 (struct frame){ .stack = HWT_NO_STACK, .whole = true });
	for (uint32_t i = 0; !err && i < image->header.threads; i++)
		err = hwt_costs_thread(reader->costs, pid, (int)image->threads[i].tid,
				       image->threads[i].name, &thread) ?:
			      hwt_append(reader->threads, reader->thread_count, thread);
	return err;
}

static void end_image(struct reader *reader)
{
	free(reader->mappings);
	free(reader->frames);
	free(reader->threads);
	reader->mappings = NULL;
	reader->frames = NULL;
	reader->threads = NULL;
	reader->mapping_count = reader->frame_count = reader->thread_count = 0;
}

static int read_image(struct reader *reader, const struct hwt_image *image,
		      struct hwt_findings *findings)
{
	char *path hwt_auto_free = hwt_format("%s" HWT_SIM_PROFILE, image->path);
	FILE *file = path ? fopen(path, "re") : NULL;
	int err;

	if (!file)
		return 0;
	err = begin_image(reader, image) ?: read_records(reader, file);
	end_image(reader);
	fclose(file);
	if (err || !(image->header.flags & HWT_SIM_CUT_STACKS))
		return err;
	return hwt_add_finding(findings, HWT_WARNING, "stack-cut", "leave out -g",
			       "%s has more call stacks than the simulator keeps, so the innermost "
			       "callers of some are left out",
			       image->header.program);
}

/* A result without a breakdown has one count for each of the set's events, in their order. */
static int choose_events(struct reader *reader, const struct hwt_set *set,
			 const struct hwt_figures *figures)
{
	int err = 0;

	for (size_t i = 0; !err && i < figures->count_count; i++)
		if (figures->counts[i]->status != HWT_MISSING)
			err = hwt_profile_add_event(reader->profile, i) ?:
				      hwt_append(reader->masks, reader->event_count,
						 hwt_estimate_costs(set, i));
	return err;
}

static int add_remainders(struct reader *reader, const struct hwt_images *images,
			  struct hwt_findings *findings)
{
	int err = 0;

	for (size_t i = 0; !err && i < reader->event_count; i++) {
		uint64_t total = hwt_sum_costs(images->costs, reader->masks[i]);
		uint64_t attributed = hwt_sum_costs(reader->attributed, reader->masks[i]);

		if (attributed < total)
			err = hwt_profile_add_remainder(reader->profile, i, "profile-lost", total - attributed) ?:
				      hwt_add_finding(
					      findings, HWT_WARNING, "profile-lost",
					      "let each process end, and make room in TMPDIR",
					      "a simulated process did not write where its "
					      "events happened, so they are in no row");
	}
	return err;
}

int hwt_add_simulated_profile(const struct hwt_set *set, struct hwt_modules *modules,
			      struct hwt_result *result)
{
	const struct hwt_images *images = hwt_estimate_images(set);
	struct reader reader = { modules, .totals = images->costs };
	int err = hwt_profile_new(&reader.profile) ?: hwt_costs_new(&reader.costs);

	if (!err)
		err = choose_events(&reader, set, &result->figures);
	for (size_t i = 0; !err && i < images->count; i++)
		err = read_image(&reader, &images->items[i], &result->findings);
	if (!err)
		err = hwt_costs_name(reader.costs, reader.profile, result) ?:
			      add_remainders(&reader, images, &result->findings);
	hwt_costs_free(reader.costs);
	hwt_places_clear(&reader.places);
	free(reader.masks);
	if (!err)
		return hwt_result_set_profile(result, reader.profile);
	hwt_profile_free(reader.profile);
	return err;
}
