// SPDX-License-Identifier: MIT
/* Saved results: read and written again, then summed, merged as ranks, and drawn. */
#include "fuzz.h"

static int take(struct hwt_result *result, void *size)
{
	fuzz_use_result(result, *(size_t *)size);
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
