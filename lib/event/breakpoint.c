// SPDX-License-Identifier: MIT
/* Accesses to one address, counted by a debug register: mem:ADDRESS[/LENGTH][:ACCESS]. */
#include <inttypes.h>
#include <string.h>

#include "event/event.h"
#include "os/perf.h"

#define PREFIX "mem:"

/* As in perf. */
#define DATA_LENGTH 4

#define refuse(owned, why)                                                                \
	hwt_fail(-EINVAL, "bad-input",                                                    \
		 "write mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x404040/8:w", "%s: %s", \
		 (owned)->name, why)

bool hwt_is_breakpoint(const char *text)
{
	return strncasecmp(text + strspn(text, " \t{"), PREFIX, strlen(PREFIX)) == 0;
}

/* Gives 0 for letters that name no access that a breakpoint can watch. */
static unsigned int parse_access(const char *letters)
{
	if (hwt_word_in(letters, "rw wr"))
		return HW_BREAKPOINT_RW;
	if (hwt_word_in(letters, "r w"))
		return hwt_word_in(letters, "r") ? HW_BREAKPOINT_R : HW_BREAKPOINT_W;
	return hwt_word_in(letters, "x") ? HW_BREAKPOINT_X : 0;
}

static uint64_t usual_length(uint64_t access)
{
#if defined(__x86_64__)
	return access == HW_BREAKPOINT_X ? sizeof(void *) : DATA_LENGTH;
#else
	return DATA_LENGTH;
#endif
}

int hwt_resolve_breakpoint(const char *text, struct hwt_owned_event *owned)
{
	struct hwt_encoding encoding = {
		.pmu = "breakpoint",
		.kind = HWT_PMU_SOFTWARE,
		.box = -1,
		.type = PERF_TYPE_BREAKPOINT,
	};
	char copy[HWT_EVENT_NAME_MAX], *access = copy, *length, *address;

	snprintf(copy, sizeof(copy), "%s", text + strlen(PREFIX));
	length = strsep(&access, ":");
	address = strsep(&length, "/");
	encoding.config = parse_access(access ?: "rw");
	encoding.config2 = usual_length(encoding.config);
	if (hwt_parse_value(address, &encoding.config1))
		return refuse(owned, "the address must be a number, in hex after 0x");
	if (!encoding.config)
		return refuse(owned, "the access must be r, w, rw or x");
	if (length &&
	    (hwt_parse_value(length, &encoding.config2) || !hwt_word_in(length, "1 2 4 8")))
		return refuse(owned, "the length must be 1, 2, 4 or 8");
	owned->portable = hwt_format(PREFIX "%#" PRIx64 "/%" PRIu64 ":%s", encoding.config1,
				     encoding.config2, access ?: "rw");
	return owned->portable ? hwt_event_add_encoding(&owned->event, &encoding) : -ENOMEM;
}
