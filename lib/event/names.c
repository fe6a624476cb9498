// SPDX-License-Identifier: MIT
/* Comparing names, alike in every locale: tolower() would change the order of an index. */
#include <stdio.h>

#include "event/event.h"

static char lower(char c)
{
	return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

const char *hwt_lower_case(char *copy, size_t size, const char *name)
{
	snprintf(copy, size, "%s", name);
	for (char *c = copy; *c; c++)
		*c = lower(*c);
	return copy;
}

static int fold(char c)
{
	if (c == '\t')
		return '\0';
	return c == ':' ? '.' : (unsigned char)lower(c);
}

int hwt_name_compare(const char *a, const char *b)
{
	while (fold(*a) && fold(*a) == fold(*b)) {
		a++;
		b++;
	}
	return fold(*a) - fold(*b);
}

bool hwt_intel_model_in(struct hwt_machine *machine, const char *models)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	char model[16];

	snprintf(model, sizeof(model), "%02x", processor->model);
	return processor->kind == HWT_VENDOR_INTEL && processor->family == 6 &&
	       hwt_word_in(model, models);
}
