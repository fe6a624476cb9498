// SPDX-License-Identifier: MIT
/* How the commands that wrap a user's command end. */
#include <signal.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/job.h>
#include <hwtally/pmu.h>

#include "common/outcome.h"

/*
 * Scripts reuse a report's name, which may also be a word of the command, as in "-o all make all".
 * So an earlier report is kept only from another format, and only if its name promises JSON.
 */
static int check_output(const char *path, const struct measure *measure, const struct call *call)
{
	enum saved_kind kind = call->format == FORMAT_JSON ? SAVED_RESULT : SAVED_OTHER;
	const char *extension = strrchr(path, '.');

	if (!holds_report(path))
		return refuse_replacing_input(path, (const char **)call->argv, (size_t)call->argc) ?:
			       refuse_replacing_recipes(path, &measure->options) ?:
			       refuse_replacing_saved(path, kind);
	if (extension && hwt_word_in(extension, ".json .jsonl"))
		return refuse_replacing_saved(path, kind);
	return 0;
}

int choose_report_path(char **path, const char *output, const struct measure *measure,
		       const struct call *call)
{
	return hwt_job_expand_path(path, output) ?: check_output(*path, measure, call);
}

void print_failure_as_result(const struct measure *measure, enum format format, bool started)
{
	struct hwt_result *result = need(hwt_result_new());
	struct output out;

	need(hwt_findings_add_error(&result->findings, HWT_ERROR));
	result->backend = need(strdup(measure->options.backend ?: hwt_backend_name(NULL)));
	result->interval = measure->options.interval_ns;
	hwt_result_set_command(result, measure->options.command);
	output_init(&out, stderr, format);
	out.started = started;
	output_result(&out, result);
	hwt_result_free(result);
}

bool is_unsupported(const char *cause)
{
	return cause &&
	       (hwt_is_no_pmu_cause(cause) ||
		hwt_word_in(cause, "unsupported-event unsupported-metric no-extra-register "
				   "no-uncore"));
}

static bool is_in_list(const char *list, const char *event)
{
	size_t length = strlen(event);

	for (const char *at = list; at && (at = strcasestr(at, event)); at++)
		if ((at == list || strchr(",{", at[-1])) && strchr(",}", at[length]))
			return true;
	return false;
}

static bool is_optional(const struct measure *measure, const struct hwt_count *count)
{
	return is_in_list(measure->options.optional_events, count->event) &&
	       !is_in_list(measure->options.events, count->event);
}

/*
 * An unproven zero is only a warning, as are the first moments of a new thread. A region left open
 * is the program's own mistake.
 */
static bool is_failure(const struct measure *measure, enum hwt_status status, const char *cause)
{
	if (measure->excuses_unsupported && is_unsupported(cause))
		return false;
	return status >= HWT_SUSPECT &&
	       !hwt_word_in(cause ?: "-",
			    "zero-unproven region-open core-type-unused tasks-unseen");
}

static bool has_failed_count(const struct measure *measure, const struct hwt_figures *figures)
{
	hwt_for_each(count, figures->counts, figures->count_count)
		if (is_failure(measure, count->status, count->cause) &&
		    !is_optional(measure, count))
			return true;
	return false;
}

/* The metric of a short region or an idle task may divide by zero, which is no failure. */
static bool has_failure(const struct measure *measure, const struct hwt_result *result)
{
	const struct hwt_figures *figures = &result->figures;
	size_t unused = 0;
	bool failed = has_failed_count(measure, figures);

	for (size_t i = 0; i < figures->metric_count; i++) {
		const struct hwt_metric *metric = figures->metrics[i];

		if (!hwt_has_task(&metric->task) || !hwt_same(metric->cause, "division-by-zero"))
			failed |= is_failure(measure, metric->status, metric->cause);
		unused += hwt_same(metric->cause, "core-type-unused");
	}
	for (size_t i = 0; i < result->region_count; i++)
		failed |= has_failed_count(measure, &result->regions[i]->figures);
	return failed || (unused && unused == figures->metric_count);
}

int measure_exit_status(const struct measure *measure, const struct hwt_result *total)
{
	int received = measure->signals.received;
	/* Without a command, Ctrl-C is the ordinary way to end. */
	bool ordinary = !received || (received == SIGINT && !measure->options.command);

	if (total->exit_status > 0)
		return total->exit_status;
	if (total->exit_status < 0 && !ordinary)
		return EXIT_BY_SIGNAL(received);
	if (hwt_findings_find(&total->findings, "run-failed") ||
	    (measure_is_strict(measure) && has_failure(measure, total)))
		return EXIT_OWN_FAILURE;
	return EXIT_SUCCESS;
}

int measure_failure_status(int err)
{
	if (!hwt_same(hwt_last_finding()->cause, "exec-failed"))
		return EXIT_OWN_FAILURE;
	return err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
