// SPDX-License-Identifier: MIT
/* Saved results: read and written again, then summed, merged as ranks, and drawn. */
#include "fuzz.h"
#include "output/profile.h"

static void check_sums(const struct hwt_profile *profile)
{
	struct hwt_rows rows;

	check(hwt_profile_group(&rows, profile, profile->by) == 0);
	hwt_for_each_struct(event, profile->events, profile->event_count) {
		uint64_t sum = 0;

		hwt_for_each_struct(row, rows.items, rows.count)
			sum += row->counts[event_at].value;
		hwt_for_each_struct(part, event->remainders, event->remainder_count)
			sum += part->value;
		check(sum == event->total);
	}
	hwt_rows_clear(&rows);
}

static void use_profile(struct hwt_result *result, size_t size)
{
	static const enum format formats[] = { FORMAT_TABLE, FORMAT_FOLDED, FORMAT_CALLGRIND };
	struct profile_view view = { .annotate = size % 2 ? "solve" : NULL };
	struct output out;

	result->profile->by = (enum hwt_by)(size % (HWT_BY_THREAD + 1));
	check_sums(result->profile);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(formats); i++) {
		output_init(&out, stdout, formats[i]);
		out.view = &view;
		out.width = (int)(size % 3) * 50;
		output_result(&out, result);
	}
}

static int take(struct hwt_result *result, void *size)
{
	fuzz_use_result(result, *(size_t *)size);
	if (result->profile)
		use_profile(result, *(size_t *)size);
	hwt_result_free(result);
	return 0;
}

void fuzz(char *input, size_t size)
{
	char *path = fuzz_write(FIRST_FILE, input, size);
	const char *second = strstr(input, "\n{\"schema\"");
	struct hwt_findings findings = { 0 };
	int err = hwt_result_read(path, take, &size, &findings);

	hwt_findings_clear(&findings);
	if (err)
		return;
	fuzz_run(report, NULL, fuzz_format(size), "--total", "-M", "ipc", path);
	fuzz_run(report, NULL, "--html", fuzz_path(OUTPUT_FILE), path);
	if (second)
		fuzz_write(FIRST_FILE, input, (size_t)(second - input));
	else
		second = input;
	fuzz_run(report, NULL, fuzz_format(size), path,
		 fuzz_write(SECOND_FILE, second, strlen(second)));
}
