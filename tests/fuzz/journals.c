// SPDX-License-Identifier: MIT
/* Journals: loaded, checked against a stored machine's registers, and saved again. */
#include <fcntl.h>
#include <unistd.h>

#include "count/direct/undo.h"
#include "fuzz.h"

static void check_saving(int folder, struct hwt_journal *journal)
{
	struct hwt_findings findings = { 0 };
	struct hwt_journals again = { 0 };

	check(hwt_journal_save(folder, journal) == 0);
	check(hwt_journals_load(folder, NULL, &again, &findings) == 0);
	check(!findings.count && again.count == 1 && again.items[0].count == journal->count);
	for (size_t i = 0; i < journal->count; i++)
		check(hwt_journal_find(&again.items[0], &journal->changes[i]));
	hwt_journals_release(&again);
}

static void use(int folder, struct hwt_journals *journals, struct hwt_findings *findings,
		size_t size)
{
	struct hwt_journal *journal = &journals->items[0];
	struct hwt_direct direct;

	check(hwt_direct_init(&direct, fuzz_x86_machine(size)) == 0);
	journal->trusted = size % 2;
	hwt_journals_check(&direct, journals, findings);
	for (size_t i = 0; i < journal->count; i++)
		hwt_journals_claim(journals, NULL, &journal->changes[i]);
	check_saving(folder, journal);
	hwt_direct_close(&direct);
}

void fuzz(char *input, size_t size)
{
	int folder = open(fuzz_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct hwt_findings findings = { 0 };
	struct hwt_journals journals = { 0 };

	check(folder >= 0);
	fuzz_write(FIRST_FILE, input, size);
	check(hwt_journals_load(folder, NULL, &journals, &findings) == 0 && journals.count == 1);
	if (journals.items[0].damaged)
		check(findings.count && !journals.items[0].count);
	else
		use(folder, &journals, &findings, size);
	hwt_journals_release(&journals);
	hwt_findings_clear(&findings);
	close(folder);
}
