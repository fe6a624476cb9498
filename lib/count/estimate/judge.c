// SPDX-License-Identifier: MIT
/* Whether a simulation saw all that its command did, and what to say if not. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/parts.h"
#include "count/set.h"
#include "os/process.h"

#define FAILED "valgrind-failed"
#define BUILD_PLAINLY "build the program without AVX-512, SVE or -march=native"

struct trial {
	const struct hwt_command *command;
	struct hwt_findings *findings;
	struct hwt_judgement *verdict;
	char complaint[200]; /* the first line of the log that Valgrind signs */
};

/* In the words of a finding: "PROGRAM ...". */
static const struct {
	enum hwt_sim_flag flag;
	const char *cause;
	const char *fix;
	const char *what;
} flaws[] = {
	{ HWT_SIM_PRIVILEGED_EXEC, "privileged-exec", "run a plain copy of that program",
	  "tried to run a privileged program, which the simulator refused" },
	{ HWT_SIM_FOREIGN_PROGRAM, FAILED,
	  "for 32-bit x86, build hwtally with a Valgrind that has it",
	  "is for an architecture that has no simulator here, or runs a program that is" },
	{ HWT_SIM_TOO_MANY_THREADS, FAILED, "let it use fewer threads",
	  "had more threads at once than the simulator takes, and was ended there" },
	{ HWT_SIM_LOST_COUNTS, FAILED, "make room in TMPDIR, and let the program keep its user",
	  "had a thread or child whose counts could not be written" },
};

static void read_complaint(struct trial *trial, const char *folder)
{
	char *path hwt_auto_free = hwt_format("%s/" HWT_SIM_LOG, folder);
	FILE *log = path ? fopen(path, "re") : NULL;
	char line[sizeof(trial->complaint)];

	while (log && !*trial->complaint && fgets(line, sizeof(line), log)) {
		char *signed_part = strcasestr(line, "valgrind: ");

		if (signed_part)
			snprintf(trial->complaint, sizeof(line), "%s", hwt_trim(signed_part));
	}
	if (log)
		fclose(log);
}

/* The last error says why. */
static int spoil(struct trial *trial, enum hwt_status status, const char *cause)
{
	struct hwt_finding *finding = hwt_findings_add_error(trial->findings, HWT_ERROR);

	hwt_worsen(&trial->verdict->status, &trial->verdict->cause, status, cause);
	if (*trial->complaint && hwt_same(cause, FAILED))
		hwt_finding_set_evidence(finding, "%s", trial->complaint);
	return finding ? 0 : hwt_no_memory();
}

static int judge_instructions(struct trial *trial, const struct hwt_sim_image *image)
{
	int err;

	if (!(image->flags & HWT_SIM_UNKNOWN_INSTRUCTION))
		return 0;
	if (trial->command->signal == SIGILL) {
		hwt_set_error(FAILED, BUILD_PLAINLY,
			      "%s has an instruction that Valgrind %s does not know, and was ended "
			      "there",
			      image->program, image->valgrind);
		return spoil(trial, HWT_MISSING, FAILED);
	}
	hwt_set_error("unknown-instruction", BUILD_PLAINLY,
		      "%s got SIGILL for an instruction that Valgrind %s does not know, so from "
		      "there on it did not run as it would by itself",
		      image->program, image->valgrind);
	err = spoil(trial, HWT_SUSPECT, "unknown-instruction");
	hwt_finding_set_evidence(hwt_findings_add_error(trial->findings, HWT_ERROR),
				 "the instruction is at %#" PRIx64, image->unknown_instruction);
	return err;
}

static int judge_state(struct trial *trial, const struct hwt_sim_image *image)
{
	if (image->state == HWT_SIM_ENDED || image->state == HWT_SIM_EXECED ||
	    image->flags & (HWT_SIM_TOO_MANY_THREADS | HWT_SIM_FOREIGN_PROGRAM))
		return 0;
	if (hwt_process_runs((int)image->pid)) {
		/* If the command runs too, the caller chose to stop counting here. */
		if (trial->command->pid)
			return 0;
		hwt_set_error("children-running", "make the command wait for it",
			      "the command has ended, but %s is still running, and the rest of its "
			      "work is left out",
			      image->program);
		return spoil(trial, HWT_SUSPECT, "children-running");
	}
	if (image->state == HWT_SIM_LOADING) {
		hwt_set_error(
			FAILED,
			"check that the program is built for this machine, and runs by itself",
			"the simulator could not load %s", image->program);
		return spoil(trial, image->origin == HWT_SIM_COMMAND ? HWT_MISSING : HWT_SUSPECT,
			     FAILED);
	}
	hwt_set_error(FAILED, "let it end by itself, or by any signal but SIGKILL",
		      "%s was killed, or the simulator failed in it, so its counts stop short",
		      image->program);
	return spoil(trial, HWT_SUSPECT, FAILED);
}

static int judge_image(struct trial *trial, const struct hwt_sim_image *image)
{
	int err = judge_instructions(trial, image) ?: judge_state(trial, image);

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(flaws); i++) {
		if (!(image->flags & flaws[i].flag))
			continue;
		hwt_set_error(flaws[i].cause, flaws[i].fix, "%s %s", image->program, flaws[i].what);
		err = spoil(trial, HWT_SUSPECT, flaws[i].cause);
	}
	if (err || !(image->flags & HWT_SIM_UNKNOWN_SYSCALL))
		return err;
	return hwt_add_finding(
		trial->findings, HWT_WARNING, "unknown-syscall",
		"build hwtally with a newer Valgrind",
		"Valgrind %s does not know system call %u, so it failed in %s, which "
		"may then have done other work",
		image->valgrind, image->unknown_syscall, image->program);
}

/* Each fork and each exec begins an image, so a difference is one that has no file. */
static bool lacks_image(const struct hwt_images *images)
{
	size_t announced = 0, begun = 0;

	hwt_for_each_struct(image, images->items, images->count) {
		announced += image->header.forks + (image->header.state == HWT_SIM_EXECED);
		begun += image->header.origin != HWT_SIM_COMMAND;
	}
	return announced > begun;
}

static int judge_files(struct trial *trial, const struct hwt_images *images)
{
	if (images->other_version) {
		hwt_set_error(FAILED, "install both from one release",
			      HWT_SIM_PROGRAM " belongs to another version of hwtally");
		return spoil(trial, HWT_MISSING, FAILED);
	}
	if (!images->costs[HWT_SIM_INSTRUCTIONS] && trial->verdict->status != HWT_MISSING) {
		hwt_set_error(FAILED, "check the room in TMPDIR, ulimit -f and ulimit -v",
			      "the simulator wrote no counts for the command");
		return spoil(trial, HWT_MISSING, FAILED);
	}
	if (trial->command->pid || (!images->damaged && !lacks_image(images)))
		return 0;
	hwt_set_error(
		FAILED,
		"let the command keep its user and wait for its children, and make room in TMPDIR",
		"the counts of one of the command's programs are absent or cut short");
	return spoil(trial, HWT_SUSPECT, FAILED);
}

int hwt_images_judge(const struct hwt_images *images, const char *folder, struct hwt_set *set,
		     struct hwt_judgement *verdict)
{
	struct trial trial = { &hwt_counters_of(set)->command, &set->findings, verdict };
	int err = 0;

	*verdict = (struct hwt_judgement){ HWT_ESTIMATED };
	read_complaint(&trial, folder);
	for (size_t i = 0; !err && i < images->count; i++)
		err = judge_image(&trial, &images->items[i].header);
	return err ?: judge_files(&trial, images);
}
