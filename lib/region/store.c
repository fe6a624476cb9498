// SPDX-License-Identifier: MIT
/* Writing to the store. Once it is attached, nothing here locks, allocates or calls the kernel. */
#include <stdio.h>
#include <string.h>

#include <hwtally/util.h>

#include "os/file.h"
#include "os/mailbox.h"
#include "os/process.h"
#include "region/store.h"

/* So that one mistake in a loop over many names leaves room for the others. */
#define NOTES_FOR_A_CAUSE 12

static bool is_usable(struct hwt_store *store, size_t size)
{
	if (size < offsetof(struct hwt_store, events) || store->magic != HWT_STORE_MAGIC)
		return false;
	if (store->version != HWT_STORE_VERSION) {
		hwt_publish(store->refused, 1);
		return false;
	}
	return store->event_count <= HWT_GROUP_MAX && size == hwt_store_size(store->event_count) &&
	       memchr(store->events, 0, sizeof(store->events)) &&
	       memchr(store->catalog, 0, sizeof(store->catalog));
}

struct hwt_store *hwt_store_attach(const char *path)
{
	void *store;
	size_t size;
	int err = hwt_map_shared(&store, &size, path);

	if (err) {
		errno = -err;
		return NULL;
	}
	if (is_usable(store, size))
		return store;
	hwt_unmap(store, size);
	errno = EINVAL;
	return NULL;
}

void hwt_store_report_absence(const char *path, int error)
{
	struct hwt_absence absence = { hwt_process_id(), error };

	snprintf(absence.program, sizeof(absence.program), "%s", program_invocation_short_name);
	hwt_mailbox_send(path, &absence, sizeof(absence));
}

uint32_t hwt_store_claim(uint32_t *count, uint32_t limit)
{
	uint32_t seen = hwt_load(*count);

	do {
		if (seen >= limit)
			return 0;
	} while (!__atomic_compare_exchange_n(count, &seen, seen + 1, true, __ATOMIC_RELAXED,
					      __ATOMIC_RELAXED));
	return seen + 1;
}

static uint32_t hash_of(const char *text)
{
	uint32_t hash = 2166136261;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 16777619;
	return hash;
}

/* Returns what the slot then holds. A thread that loses the race keeps its record for later. */
static uint32_t fill_slot(struct hwt_store *store, uint32_t *slot, const char *name,
			  uint32_t *spare)
{
	uint32_t id = 0;

	if (!*spare)
		*spare = hwt_store_claim(&store->name_count, HWT_NAMES_MAX);
	if (!*spare)
		return 0;
	snprintf(store->names[*spare], sizeof(store->names[0]), "%s", name);
	if (__atomic_compare_exchange_n(slot, &id, *spare, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE)) {
		id = *spare;
		*spare = 0;
	}
	return id;
}

uint32_t hwt_store_name(struct hwt_store *store, const char *name, uint32_t *spare)
{
	const uint32_t slots = HWT_ARRAY_SIZE(store->name_slots), hash = hash_of(name);

	for (uint32_t probe = 0; probe < slots; probe++) {
		uint32_t *slot = &store->name_slots[(hash + probe) % slots];
		uint32_t id = hwt_load(*slot);

		if (!id)
			id = fill_slot(store, slot, name, spare);
		if (!id || id > HWT_NAMES_MAX)
			break;
		if (strcmp(store->names[id], name) == 0)
			return id;
	}
	return 0;
}

static bool is_news(struct hwt_store *store, const char *cause, const char *message)
{
	uint32_t count = hwt_load(store->note_count), alike = 0;

	for (uint32_t i = 1; i <= count && i <= HWT_NOTES_MAX; i++) {
		const struct hwt_note *note = &store->notes[i];

		if (!hwt_load(note->ready) || strcmp(note->cause, cause) != 0)
			continue;
		if (++alike == NOTES_FOR_A_CAUSE || strcmp(note->message, message) == 0)
			return false;
	}
	return true;
}

void hwt_store_note(struct hwt_store *store, enum hwt_severity severity, const char *cause,
		    const char *fix, const char *format, ...)
{
	char message[sizeof(store->notes[0].message)];
	struct hwt_note *note;
	uint32_t number;
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (!is_news(store, cause, message))
		return;
	number = hwt_store_claim(&store->note_count, HWT_NOTES_MAX);
	if (!number)
		return;
	note = &store->notes[number];
	note->severity = severity;
	snprintf(note->cause, sizeof(note->cause), "%s", cause);
	snprintf(note->message, sizeof(note->message), "%s", message);
	snprintf(note->fix, sizeof(note->fix), "%s", fix ? fix : "");
	hwt_publish(note->ready, 1);
}

void hwt_store_finding(struct hwt_store *store, const struct hwt_finding *finding)
{
	hwt_store_note(store, finding->severity, finding->cause, finding->fix, "%s",
		       finding->message);
}
