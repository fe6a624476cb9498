// SPDX-License-Identifier: MIT
/*
 * Regions inside a parallel section. The thread that starts the section has them below the regions
 * that it had open, and the other threads have them at the top. Those are moved to join the first.
 */
#include "os/openmp.h"
#include "region/collector.h"

static int by_process_and_name(const void *left, const void *right)
{
	const struct hwt_entry_node *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

static const struct hwt_node *node_at(const struct hwt_regions *regions, uint32_t number)
{
	return hwt_store_node(regions->store, regions->event_count, number);
}

int hwt_teams_find(struct hwt_teams *teams, const struct hwt_regions *regions, uint32_t nodes)
{
	for (uint32_t number = 1; number <= nodes; number++) {
		struct hwt_node node = *node_at(regions, number);

		if (node.role != HWT_LEADER || node.thread > HWT_THREADS_MAX ||
		    node.parent >= number || node_at(regions, node.parent)->role == HWT_LEADER)
			continue;
		if (hwt_append(teams->entries, teams->count,
			       (struct hwt_entry_node){ regions->store->threads[node.thread].pid,
							node.name, node.parent }))
			return hwt_no_memory();
	}
	if (teams->count)
		qsort(teams->entries, teams->count, sizeof(*teams->entries), by_process_and_name);
	return 0;
}

size_t hwt_teams_entries(const struct hwt_teams *teams, int pid, uint32_t name,
			 const struct hwt_entry_node **first)
{
	const struct hwt_entry_node wanted = { pid, name }, *end;

	*first = teams->count ? bsearch(&wanted, teams->entries, teams->count, sizeof(wanted),
					by_process_and_name) :
				NULL;
	if (!*first)
		return 0;
	for (end = *first;
	     end < teams->entries + teams->count && !by_process_and_name(end, &wanted);)
		end++;
	while (*first > teams->entries && !by_process_and_name(*first - 1, &wanted))
		--*first;
	return (size_t)(end - *first);
}
