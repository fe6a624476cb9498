// SPDX-License-Identifier: GPL-2.0-or-later
/* Requests from the simulated program, which include/hwtally/sim.h describes. */
#include "sim.h"

static struct range {
	Addr start, end;
} * ignored;
static size_t ignored_count;

bool requests_ignore(Addr address)
{
	for (size_t i = 0; i < ignored_count; i++)
		if (address >= ignored[i].start && address < ignored[i].end)
			return true;
	return false;
}

void requests_unmap(Addr start, SizeT size)
{
	for (size_t i = ignored_count; i--;)
		if (ignored[i].start < start + size && start < ignored[i].end)
			ignored[i] = ignored[--ignored_count];
}

static bool ignore(Addr start, Addr end)
{
	if (start >= end)
		return start == end;
	for (size_t i = 0; i < ignored_count; i++)
		if (ignored[i].start <= start && end <= ignored[i].end)
			return true;
	ignored = VG_(realloc)("ignored", ignored, (ignored_count + 1) * sizeof(*ignored));
	ignored[ignored_count++] = (struct range){ start, end };
	VG_(discard_translations)(start, end - start, "ignore");
	return true;
}

static bool give(ThreadId tid, Addr to, const void *data, size_t size)
{
	/* The main thread's stack is mapped only as far as the program has touched it. */
	if (VG_(am_addr_is_in_extensible_client_stack)(to))
		VG_(extend_stack)(tid, to);
	if (!VG_(am_is_valid_for_client)(to, size, VKI_PROT_WRITE))
		return false;
	VG_(memcpy)((void *)to, data, size);
	return true;
}

static bool give_thread(ThreadId tid, Addr to, UWord sought)
{
	const uint64_t *costs = sought ? NULL : threads_costs(tid);

	/* The kernel uses a tid again in the end, so the last thread that had it is meant. */
	for (uint32_t thread = image->threads; !costs && thread--;)
		if (image_thread(thread)->tid == sought)
			costs = image_thread(thread)->costs;
	return costs && give(tid, to, costs, HWT_SIM_COSTS * sizeof(*costs));
}

static bool give_process(ThreadId tid, Addr to)
{
	uint64_t sums[HWT_SIM_COSTS] = { 0 };

	for (uint32_t thread = 0; thread < image->threads; thread++)
		for (int i = 0; i < HWT_SIM_COSTS; i++)
			sums[i] += image_thread(thread)->costs[i];
	return give(tid, to, sums, sizeof(sums));
}

static bool serve(ThreadId tid, UWord request, Addr a, Addr b)
{
	switch (request) {
	case HWT_SIM_DETECT:
		return true;
	case HWT_SIM_READ:
		return give_thread(tid, a, b);
	case HWT_SIM_READ_PROCESS:
		return give_process(tid, a);
	case HWT_SIM_PAUSE:
	case HWT_SIM_RESUME:
		threads_pause(tid, request == HWT_SIM_PAUSE ? 1 : -1);
		return true;
	case HWT_SIM_IGNORE:
		return ignore(a, b);
	case HWT_SIM_DESCRIBE:
		return give(tid, a, image, sizeof(*image));
	default:
		return false;
	}
}

Bool requests_handle(ThreadId tid, UWord *words, UWord *answer)
{
	if (!serve(tid, words[0], words[1], words[2]))
		return False;
	*answer = options.costs;
	return True;
}
