// SPDX-License-Identifier: MIT
/* What the readers of others' files share: numbers, and the result that is being gathered. */
#include <json.h>
#include <math.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/json.h>
#include <hwtally/util.h>

#include "result/decode.h"
#include "result/import/import.h"

#define DIGITS "0123456789"
#define NUMBER_MAX 64
#define RESULT_ROWS_MAX 1000000

/* Copies digits without the marks between their thousands, and returns where they end. */
static const char *copy_digits(const char *text, const char *marks, char **out)
{
	size_t length = strspn(text, DIGITS);
	bool may_group = length && length <= 3 && *text != '0';

	for (;;) {
		size_t mark;

		*out = mempcpy(*out, text, length);
		text += length;
		if (strncmp(text, "\u202f", 3) == 0 || strncmp(text, "\u2019", 3) == 0)
			mark = 3;
		else
			mark = *text && strchr(marks, *text);
		if (!may_group || !mark || strspn(text + mark, DIGITS) != 3)
			return text;
		text += mark;
		length = 3;
	}
}

/* A spreadsheet may write 1.25E+02, which is exact, or 1.25E+09, which has lost its last digits. */
static bool has_all_digits(const char *text, uint64_t *number)
{
	size_t decimals = strchr(".,", text[1]) ? strspn(text + 2, DIGITS) : 0;
	const char *mark = text + 1 + (decimals ? decimals + 1 : 0);
	char digits[NUMBER_MAX];
	uint64_t exponent;

	if (strncasecmp(mark, "E+", 2) != 0 || hwt_parse_u64(mark + 2, 10, &exponent) ||
	    exponent > decimals || exponent + strspn(text + 2 + exponent, "0") < decimals)
		return false;
	snprintf(digits, sizeof(digits), "%c%.*s", *text, (int)exponent, text + 2);
	return hwt_parse_u64(digits, 10, number) == 0;
}

bool hwt_import_whole(const char *text, uint64_t *number)
{
	char plain[NUMBER_MAX] = "", *out = plain;

	if (strlen(text) >= sizeof(plain))
		return false;
	if (strstr(text, "E+") || strstr(text, "e+"))
		return has_all_digits(text, number);
	text = copy_digits(text, ",.' ", &out);
	if (*text == '.' || *text == ',')
		text += 1 + strspn(text + 1, "0");
	return !*text && hwt_parse_u64(plain, 10, number) == 0;
}

/* Of two kinds of mark the last is the decimal one, and a mark that is repeated is not. */
static bool has_decimal_comma(const struct hwt_import *import, const char *text)
{
	const char *comma = strrchr(text, ','), *point = strrchr(text, '.');

	if (comma && point)
		return comma > point;
	if (point)
		return point != strchr(text, '.');
	if (!comma || comma != strchr(text, ','))
		return false;
	return !import->has_comma || *text == '0' || strspn(comma + 1, DIGITS) != 3;
}

bool hwt_import_real(const struct hwt_import *import, const char *text, double *number)
{
	char plain[NUMBER_MAX] = "", *out = plain, *end;
	bool comma;

	if (strlen(text) >= sizeof(plain))
		return false;
	if (*text == '-' || *text == '+')
		*out++ = *text++;
	comma = has_decimal_comma(import, text);
	text = copy_digits(text, comma ? ".' " : ",' ", &out);
	memcpy(out, text, strlen(text));
	if (comma && *out == ',')
		*out = '.';
	*number = hwt_strtod(plain, &end);
	return end > plain && !*end && !strpbrk(plain, "xX") && isfinite(*number);
}

void hwt_import_add_finding(struct hwt_import *import, const char *severity, const char *cause,
			    const char *message, const char *fix)
{
	struct json_object *finding = hwt_import_add(import, "findings");

	hwt_json_put_string(finding, "severity", severity);
	hwt_json_put_string(finding, "cause", cause);
	hwt_json_put_string(finding, "message", message);
	hwt_json_put_string(finding, "fix", fix);
}

void hwt_import_skip(struct hwt_import *import)
{
	if (!import->skipped++)
		import->first_skipped = import->line;
}

struct position {
	struct hwt_count *count;
	size_t index;
};

static int compare_positions(const void *first, const void *second)
{
	const struct position *a = first, *b = second;

	return hwt_compare_rows(a->count, b->count) ?: a->index < b->index ? -1 : 1;
}

/* perf lists each event's CPUs together, and a result lists each CPU's events together. */
static int sort_by_row(struct hwt_figures *figures)
{
	struct position *order hwt_auto_free = calloc(figures->count_count + 1, sizeof(*order));

	if (!order)
		return hwt_no_memory();
	for (size_t i = 0; i < figures->count_count; i++)
		order[i] = (struct position){ figures->counts[i], i };
	qsort(order, figures->count_count, sizeof(*order), compare_positions);
	for (size_t i = 0; i < figures->count_count; i++)
		figures->counts[i] = order[i].count;
	for (size_t i = 0; i < figures->count_count; i += hwt_figures_row(figures, i).count_count)
		if (hwt_figures_row(figures, i).count_count > HWT_LISTED_EVENTS_MAX)
			return hwt_fail(-E2BIG, "too-large", NULL,
					"more than %d events are counted in one place",
					HWT_LISTED_EVENTS_MAX);
	return 0;
}

static enum hwt_per breakdown_of(const struct hwt_count *count)
{
	const struct hwt_place *place = &count->place;

	if (count->task.pid)
		return count->task.tid ? HWT_PER_THREAD : HWT_PER_PROCESS;
	if (place->box >= 0 && place->core == HWT_BOX_IS_DIE)
		return HWT_PER_DIE;
	if (place->box >= 0)
		return place->core == HWT_BOX_IS_NODE ? HWT_PER_NODE : HWT_PER_BOX;
	if (place->cpu >= 0)
		return HWT_PER_CPU;
	if (place->core >= 0)
		return HWT_PER_CORE;
	if (place->socket >= 0)
		return HWT_PER_SOCKET;
	return count->task.cgroup ? HWT_PER_CGROUP : HWT_PER_TOTAL;
}

/* An uncore's counts may be coarser than the rest, and only they can have a box. */
static enum hwt_per finest_breakdown(const struct hwt_figures *figures)
{
	enum hwt_per per = HWT_PER_TOTAL;

	hwt_for_each(count, figures->counts, figures->count_count)
		if (breakdown_of(count) && (!per || per == HWT_PER_SOCKET))
			per = breakdown_of(count);
	return per;
}

static int add_notes(struct hwt_import *import, struct hwt_findings *findings)
{
	const char *lacking =
		import->from_perf ? "is from perf stat, which does not record the machine, each "
				    "run's counts, or whether the command succeeded" :
				    "is CSV, which does not record the machine, the command, each "
				    "run's counts, or whether the command succeeded";
	size_t skipped = import->skipped;

	import->skipped = 0;
	if (!import->results &&
	    !hwt_findings_add(findings, HWT_NOTE, "imported", NULL, "%s %s",
			      strcmp(import->path, "-") ? "the file" : "the input", lacking))
		return hwt_no_memory();
	if (!skipped)
		return 0;
	return hwt_add_finding(findings, HWT_WARNING, "lines-skipped",
			       "have the counts written to a file of their own, with -o",
			       "%zu %s no counts and left out; the first is line %zu", skipped,
			       skipped == 1 ? "line has" : "lines have", import->first_skipped);
}

static int deliver(struct hwt_import *import)
{
	struct hwt_result *result = NULL;
	int err = hwt_result_decode(&result, import->root);

	err = err ?: sort_by_row(&result->figures) ?: add_notes(import, &result->findings);
	if (err) {
		hwt_prefix_error("%s:%zu", import->path, import->line);
		hwt_result_free(result);
		return err;
	}
	result->per = finest_breakdown(&result->figures);
	import->results++;
	return import->take(result, import->context);
}

int hwt_import_finish(struct hwt_import *import)
{
	int err;

	if (!import->root)
		return 0;
	err = import->from_perf && !import->last_ns ? hwt_import_each_run(import, deliver) :
						      deliver(import);
	hwt_import_clear(import);
	return err;
}

void hwt_import_clear(struct hwt_import *import)
{
	json_object_put(import->root);
	import->root = NULL;
	import->rows = 0;
}

static int start_result(struct hwt_import *import, uint64_t time_ns)
{
	struct json_object *root = import->root = json_object_new_object();
	bool new_series = time_ns <= import->last_ns;

	if (!root)
		return hwt_no_memory();
	hwt_json_put_u64(root, "schema", HWT_SCHEMA);
	hwt_json_put_string(root, "backend", "perf");
	if (!import->results || new_series)
		hwt_json_put_string(root, "target",
				    import->from_perf ? "saved by perf stat" : "saved as CSV");
	if (time_ns) {
		hwt_json_put_u64(root, "time_ns", time_ns);
		hwt_json_put_u64(root, "elapsed_ns", time_ns - (new_series ? 0 : import->last_ns));
	}
	/* A machine is what marks the first interval of another series. */
	if (time_ns && new_series)
		hwt_json_put_string(hwt_json_put_object(root, "machine"), "vendor", "unknown");
	import->last_ns = time_ns;
	return hwt_json_put_array(root, "counts") && hwt_json_put_array(root, "metrics") &&
			       hwt_json_put_array(root, "regions") &&
			       hwt_json_put_array(root, "findings") ?
		       0 :
		       hwt_no_memory();
}

int hwt_import_enter(struct hwt_import *import, uint64_t time_ns)
{
	if (!import->root || time_ns != import->last_ns)
		return hwt_import_finish(import) ?: start_result(import, time_ns);
	if (++import->rows > RESULT_ROWS_MAX)
		return hwt_fail(-EFBIG, "too-large", NULL, "%s:%zu: one result has over %d rows",
				import->path, import->line, RESULT_ROWS_MAX);
	return 0;
}
