// SPDX-License-Identifier: MIT
/* A diagnosis: its answers, and its life. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "diagnose/checkup.h"

static const struct hwt_answer questions[HWT_QUESTIONS] = {
	[HWT_ASK_PROGRAM] = { "program", "Count my own program" },
	[HWT_ASK_KERNEL] = { "kernel", "Count the kernel" },
	[HWT_ASK_MACHINE] = { "machine", "Count the whole machine" },
	[HWT_ASK_UNCORE] = { "uncore", "Count the uncore" },
	[HWT_ASK_RDPMC] = { "rdpmc", "Use RDPMC" },
	[HWT_ASK_MSR_READ] = { "msr-read", "Read MSRs" },
	[HWT_ASK_MSR_WRITE] = { "msr-write", "Write MSRs" },
};

const char *hwt_verdict_name(enum hwt_verdict verdict)
{
	return verdict == HWT_YES ? "yes" : verdict == HWT_NO ? "no" : "unknown";
}

struct hwt_diagnosis *hwt_diagnosis_new(void)
{
	struct hwt_diagnosis *report = calloc(1, sizeof(*report));

	for (size_t i = 0; report && i < HWT_QUESTIONS; i++) {
		struct hwt_answer *answer = hwt_append_new(report->answers, report->answer_count);

		if (!answer) {
			hwt_diagnosis_free(report);
			return NULL;
		}
		*answer = questions[i];
	}
	return report;
}

void hwt_diagnosis_free(struct hwt_diagnosis *diagnosis)
{
	if (!diagnosis)
		return;
	for (size_t i = 0; i < diagnosis->answer_count; i++) {
		free(diagnosis->answers[i]->causes);
		free(diagnosis->answers[i]->detail);
		free(diagnosis->answers[i]);
	}
	for (size_t i = 0; i < diagnosis->setting_count; i++) {
		free(diagnosis->settings[i]->value);
		free(diagnosis->settings[i]);
	}
	for (size_t i = 0; i < diagnosis->row_count; i++)
		free(diagnosis->rows[i]);
	for (size_t i = 0; i < diagnosis->group_count; i++)
		free(diagnosis->groups[i]);
	free(diagnosis->groups);
	free(diagnosis->answers);
	free(diagnosis->settings);
	free(diagnosis->rows);
	hwt_findings_clear(&diagnosis->findings);
	free(diagnosis);
}

bool hwt_is_listed(const char *item, const char *list)
{
	size_t length = strlen(item);

	for (const char *at = list; at && *item && (at = strstr(at, item)); at++)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ','))
			return true;
	return false;
}

void hwt_deny(struct hwt_answer *answer, const char *cause)
{
	if (answer->verdict != HWT_NO)
		hwt_set_string(&answer->detail, NULL);
	answer->verdict = HWT_NO;
	if (!hwt_is_listed(cause, answer->causes))
		hwt_append_string(&answer->causes, "%s%s", answer->causes ? ", " : "", cause);
}

void hwt_conclude(struct hwt_answer *answer, enum hwt_verdict verdict, const char *detail)
{
	if (answer->verdict == HWT_NO)
		return;
	answer->verdict = verdict;
	hwt_set_string(&answer->detail, detail);
}
