// SPDX-License-Identifier: MIT
/* Lengths of time, as people type them. */
#include <string.h>

#include <hwtally/util.h>

static const struct {
	const char *names;
	uint64_t ns;
} units[] = {
	{ "ns", 1 },
	{ "us", 1000 },
	{ "ms", 1000000 },
	{ "s sec", HWT_NS_PER_SECOND },
	{ "m min", 60ULL * HWT_NS_PER_SECOND },
	{ "h", 3600ULL * HWT_NS_PER_SECOND },
};

int hwt_parse_time(const char *text, uint64_t bare_ns, uint64_t *ns)
{
	size_t length = strspn(text, "0123456789.");
	const char *name = text + length + strspn(text + length, " ");
	uint64_t unit = *name ? 0 : bare_ns;
	char *end;
	double number = hwt_strtod(text, &end);

	for (size_t i = 0; *name && i < HWT_ARRAY_SIZE(units); i++)
		if (hwt_word_in(name, units[i].names))
			unit = units[i].ns;
	if (!length || end != text + length || !unit)
		return -EINVAL;
	number = number * (double)unit + 0.5;
	if (number >= 0x1p63)
		return -ERANGE;
	*ns = (uint64_t)number;
	return 0;
}
