// SPDX-License-Identifier: MIT
/* Checks the view that the user has asked for against a result, and prints it. */
#include <string.h>

#include <hwtally/identity.h>

#include "output/formats.h"
#include "output/profile.h"

static int choose_lead(struct hwt_result *result, const char *name)
{
	struct hwt_profile *profile = result->profile;
	char *events hwt_auto_free = NULL;

	for (int exact = 1; exact >= 0; exact--)
		for (size_t i = 0; i < profile->event_count; i++) {
			const char *event = profile_total(result, i)->event;

			if (exact ? hwt_same(event, name) : hwt_same_name(event, name)) {
				profile->lead = i;
				return 0;
			}
		}
	for (size_t i = 0; i < profile->event_count; i++)
		if (hwt_append_string(&events, "%s%s", i ? ", " : "",
				      profile_total(result, i)->event))
			return -ENOMEM;
	hwt_set_error("bad-input", NULL, "the profile has no event '%s' to sort by", name);
	if (events)
		hwt_set_fix("choose one of %s", events);
	return -EINVAL;
}

static int check_function(const struct hwt_profile *profile, const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };

	hwt_for_each_struct(frame, profile->frames, profile->frame_count)
		if (names_function(name, frame))
			return 0;
	hwt_for_each_struct(frame, profile->frames, profile->frame_count)
		if (frame->function)
			hwt_nearest_offer(&nearest, frame->function);
	hwt_set_error("bad-input", "--top all lists the functions that have any events",
		      "the profile has no events in a function '%s'", name);
	hwt_nearest_suggest(&nearest);
	return -EINVAL;
}

int profile_view_apply(const struct profile_view *view, enum format format,
		       struct hwt_result *result)
{
	bool needed = view->has_by || view->sort || view->top || view->annotate ||
		      format == FORMAT_FOLDED || format == FORMAT_CALLGRIND;

	if (!result->profile && needed)
		return hwt_fail(-EINVAL, "bad-input",
				"save one with hwtally profile --format json -o FILE",
				"this view needs a profile, and the result has only counts");
	if (view->has_by)
		result->profile->by = view->by;
	return (view->sort ? choose_lead(result, view->sort) : 0) ?:
		       view->annotate ? check_function(result->profile, view->annotate) :
					0;
}

int output_profile(struct output *out, const struct hwt_result *result)
{
	int err;

	switch (out->format) {
	case FORMAT_JSON:
		return hwt_result_write(result, out->file);
	case FORMAT_CSV:
		return profile_as_csv(out, result);
	case FORMAT_FOLDED:
		print_findings(&result->findings);
		return profile_as_folded(out, result);
	case FORMAT_CALLGRIND:
		print_findings(&result->findings);
		return profile_as_callgrind(out, result);
	default:
		result_totals_as_table(out, result);
		err = profile_as_table(out, result);
		output_finish(out, &result->findings);
		return err;
	}
}
