// SPDX-License-Identifier: MIT
/* Lists of findings. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/finding.h>
#include <hwtally/util.h>

const char *hwt_status_name(enum hwt_status status)
{
	static const char *const names[] = { "counted", "scaled", "estimated", "suspect",
					     "missing" };

	return names[HWT_MIN((unsigned int)status, HWT_MISSING)];
}

const char *hwt_severity_name(enum hwt_severity severity)
{
	static const char *const names[] = { "note", "warning", "error" };

	return (size_t)severity < HWT_ARRAY_SIZE(names) ? names[severity] : "error";
}

static void free_finding(struct hwt_finding *finding)
{
	free(finding->cause);
	free(finding->message);
	free(finding->fix);
	free(finding->evidence);
	free(finding);
}

struct hwt_finding *hwt_findings_add_copy(struct hwt_findings *list,
					  const struct hwt_finding *finding)
{
	struct hwt_finding *copy;

	for (size_t i = 0; i < list->count; i++) {
		copy = list->items[i];
		if (strcmp(copy->cause, finding->cause) == 0 &&
		    strcmp(copy->message, finding->message) == 0) {
			copy->severity = HWT_MAX(copy->severity, finding->severity);
			return copy;
		}
	}
	copy = calloc(1, sizeof(*copy));
	if (!copy)
		return NULL;
	copy->severity = finding->severity;
	if (hwt_set_string(&copy->cause, finding->cause) ||
	    hwt_set_string(&copy->message, finding->message) ||
	    hwt_set_string(&copy->fix, finding->fix) ||
	    hwt_set_string(&copy->evidence, finding->evidence) ||
	    hwt_append(list->items, list->count, copy)) {
		free_finding(copy);
		return NULL;
	}
	return copy;
}

struct hwt_finding *hwt_findings_add(struct hwt_findings *list, enum hwt_severity severity,
				     const char *cause, const char *fix, const char *format, ...)
{
	struct hwt_finding finding = { (char *)cause, severity, NULL, (char *)fix };
	struct hwt_finding *added;
	va_list args;

	va_start(args, format);
	finding.message = hwt_vformat(format, args);
	va_end(args);
	added = finding.message ? hwt_findings_add_copy(list, &finding) : NULL;
	free(finding.message);
	return added;
}

struct hwt_finding *hwt_findings_add_error(struct hwt_findings *list, enum hwt_severity severity)
{
	struct hwt_finding finding = *hwt_last_finding();

	finding.severity = severity;
	return hwt_findings_add_copy(list, &finding);
}

int hwt_findings_append(struct hwt_findings *list, const struct hwt_findings *more)
{
	for (size_t i = 0; i < more->count; i++)
		if (!hwt_findings_add_copy(list, more->items[i]))
			return hwt_no_memory();
	return 0;
}

static void replace(char **field, char *text)
{
	if (text) {
		free(*field);
		*field = text;
	}
}

void hwt_finding_set_fix(struct hwt_finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (finding)
		replace(&finding->fix, hwt_vformat(format, args));
	va_end(args);
}

void hwt_finding_set_evidence(struct hwt_finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (finding)
		replace(&finding->evidence, hwt_vformat(format, args));
	va_end(args);
}

const struct hwt_finding *hwt_findings_find(const struct hwt_findings *list, const char *cause)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i]->cause, cause) == 0)
			return list->items[i];
	return NULL;
}

bool hwt_findings_have(const struct hwt_findings *list, enum hwt_severity at_least)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i]->severity >= at_least)
			return true;
	return false;
}

void hwt_findings_clear(struct hwt_findings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_finding(list->items[i]);
	free(list->items);
	*list = (struct hwt_findings){ 0 };
}
