// SPDX-License-Identifier: MIT
/*
 * What Valgrind leaves behind: for each process a log.PID and an out.PID, and an out.PID.N for
 * each time that it forked.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/valgrind.h"
#include "os/file.h"

static const char *const cost_names[HWT_COSTS] = {
	"Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw", "Bc", "Bcm", "Bi", "Bim",
};

struct collector {
	const char *folder;
	int pid;
	struct hwt_outcome *simulation;
	struct hwt_findings *findings;
	bool has_command; /* its own process has left costs */
};

struct log {
	bool unknown_instruction;
	bool died_of_it;
	bool refused_privilege;
	char complaint[200]; /* the first line that Valgrind signs */
};

static FILE *open_in(const char *folder, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return fopen(path, "re");
}

static char *after(char *line, const char *start)
{
	return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

/* Zeros at the end of the totals are left out. */
static void add_totals(char *names, char *totals, uint64_t *costs)
{
	const char *name;

	while ((name = strtok_r(names, " \n", &names))) {
		uint64_t value = strtoull(totals, &totals, 10);

		for (size_t i = 0; i < HWT_COSTS; i++)
			if (strcmp(name, cost_names[i]) == 0)
				costs[i] += value;
	}
}

/* The totals come last, so a file that has them is whole. */
static bool read_costs(const struct collector *collector, const char *name)
{
	FILE *file = open_in(collector->folder, name);
	char *line hwt_auto_free = NULL, *rest, names[256] = "";
	bool whole = false;
	size_t size = 0;

	if (!file)
		return false;
	while (!whole && getline(&line, &size, file) > 0) {
		if ((rest = after(line, "events:")))
			snprintf(names, sizeof(names), "%s", rest);
		whole = (rest = after(line, "totals:")) && strchr(rest, '\n') && *names;
		if (whole)
			add_totals(names, rest, collector->simulation->costs);
	}
	fclose(file);
	return whole;
}

static struct log read_log(const char *folder, const char *name)
{
	FILE *file = open_in(folder, name);
	struct log log = { 0 };
	char *line hwt_auto_free = NULL, *signed_part;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		log.unknown_instruction |= strstr(line, "unhandled instruction") != NULL;
		log.died_of_it |= log.unknown_instruction && strstr(line, "signal 4 (SIGILL)");
		log.refused_privilege |= strstr(line, "Can't execute setuid") != NULL;
		signed_part = strcasestr(line, "valgrind: ");
		if (signed_part && !*log.complaint)
			snprintf(log.complaint, sizeof(log.complaint), "%s", hwt_trim(signed_part));
	}
	if (file)
		fclose(file);
	return log;
}

/* The last error says why. */
static int spoil(struct collector *collector, enum hwt_status status, const char *cause,
		 const char *evidence)
{
	struct hwt_finding *finding = hwt_findings_add_error(collector->findings, HWT_ERROR);

	hwt_worsen(&collector->simulation->status, &collector->simulation->cause, status, cause);
	if (*evidence)
		hwt_finding_set_evidence(finding, "%s", evidence);
	return finding ? 0 : hwt_no_memory();
}

static int lack_command(struct collector *collector, const char *evidence)
{
	hwt_set_error("valgrind-failed", "check that 'valgrind --tool=callgrind' can run it",
		      "the simulator wrote no counts for the command: it was killed, or Valgrind "
		      "could not run it");
	return spoil(collector, HWT_MISSING, "valgrind-failed", evidence);
}

static int add_process(struct collector *collector, const char *log_name, int pid)
{
	struct log log = read_log(collector->folder, log_name);
	bool own = pid == collector->pid, whole;
	char name[32];

	snprintf(name, sizeof(name), "out.%d", pid);
	whole = read_costs(collector, name);
	collector->has_command |= own;
	if (log.died_of_it) {
		hwt_set_error("valgrind-failed",
			      "build the program without AVX-512, SVE or -march=native, or use a "
			      "newer Valgrind",
			      "Valgrind met an instruction that it does not know, and ended the "
			      "program there");
		return spoil(collector, own ? HWT_MISSING : HWT_SUSPECT, "valgrind-failed", "");
	}
	if (log.refused_privilege) {
		hwt_set_error("privileged-exec", "run a plain copy of that program",
			      "Valgrind refused to run a privileged program for the command");
		return spoil(collector, HWT_SUSPECT, "privileged-exec", "");
	}
	if (whole)
		return 0;
	if (own)
		return lack_command(collector, log.complaint);
	hwt_set_error("valgrind-failed", "let the command wait for its children",
		      "the simulator wrote no counts for a child of the command: it was killed, or "
		      "is still running");
	return spoil(collector, HWT_SUSPECT, "valgrind-failed", log.complaint);
}

int hwt_valgrind_collect(const char *folder, int pid, struct hwt_outcome *simulation,
			 struct hwt_findings *findings)
{
	struct collector collector = { folder, pid, simulation, findings };
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, folder), err = 0;
	uint64_t number;

	*simulation = (struct hwt_outcome){ .status = HWT_ESTIMATED };
	for (int i = 0; !err && i < count; i++) {
		const char *log = after(names[i], "log."), *out = after(names[i], "out.");

		if (log && hwt_parse_u64(log, 10, &number) == 0) {
			err = add_process(&collector, names[i], (int)number);
		} else if (out && strchr(out, '.') && !read_costs(&collector, names[i])) {
			hwt_set_error("valgrind-failed", "make room in TMPDIR",
				      "a file of Valgrind's counts is cut short");
			err = spoil(&collector, HWT_SUSPECT, "valgrind-failed", "");
		}
	}
	return err || collector.has_command ? err : lack_command(&collector, "");
}
