// SPDX-License-Identifier: MIT
/* The exit status of hwtally stat. */
#include <signal.h>

#include "commands/stat/stat.h"

/* An unproven zero is only a warning, and a region left open is the program's own mistake. */
static bool is_failure(enum hwt_status status, const char *cause)
{
	return status >= HWT_SUSPECT &&
	       !hwt_word_in(cause ?: "-", "zero-unproven region-open core-type-unused");
}

static bool has_failed_count(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		if (is_failure(figures->counts[i]->status, figures->counts[i]->cause))
			return true;
	return false;
}

/* A short region's metric may divide by zero, so only the regions' counts are looked at. */
static bool has_failure(const struct hwt_result *result)
{
	const struct hwt_figures *figures = &result->figures;
	size_t unused = 0;
	bool failed = has_failed_count(figures);

	for (size_t i = 0; i < figures->metric_count; i++) {
		failed |= is_failure(figures->metrics[i]->status, figures->metrics[i]->cause);
		unused += hwt_same(figures->metrics[i]->cause, "core-type-unused");
	}
	for (size_t i = 0; i < result->region_count; i++)
		failed |= has_failed_count(&result->regions[i]->figures);
	return failed || (unused && unused == figures->metric_count);
}

int stat_exit_status(const struct stat_run *stat, const struct hwt_result *total)
{
	int received = stat->measure.signals.received;
	/* Without a command, Ctrl-C is the ordinary way to end. */
	bool ordinary = !received || (received == SIGINT && !stat->measure.options.command);

	if (total->exit_status > 0)
		return total->exit_status;
	if (total->exit_status < 0 && !ordinary)
		return EXIT_BY_SIGNAL(received);
	if (hwt_findings_find(&total->findings, "run-failed") ||
	    (measure_is_strict(&stat->measure) && has_failure(total)))
		return EXIT_OWN_FAILURE;
	return EXIT_SUCCESS;
}

int stat_failure_status(int err)
{
	if (!hwt_same(hwt_last_finding()->cause, "exec-failed"))
		return EXIT_OWN_FAILURE;
	return err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
