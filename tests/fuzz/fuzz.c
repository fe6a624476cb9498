// SPDX-License-Identifier: MIT
/* libFuzzer's entry, and what the fuzzers share. */
#include <fcntl.h>
#include <json.h>
#include <signal.h>
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder, *paths[FUZZ_FILES];

static void stop_in_good_order(int signal)
{
	raise(SIGUSR1);
}

/* libFuzzer's own limit is on the clock, so a busy machine would shorten a run. `ulimit -t` is not.
 */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	signal(SIGXCPU, stop_in_good_order);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *input = need(calloc(size + 1, 1));

	memcpy(input, data, size);
	fuzz(input, size);
	free(input);
	return 0;
}

void fuzz_fail(const char *condition)
{
	const struct hwt_finding *last = hwt_last_finding();

	/* libFuzzer has closed the standard streams. */
	void __sanitizer_report_error_summary(const char *summary); /* NOLINT */

	__sanitizer_report_error_summary(need(hwt_format("not true: %s; the last error: %s",
							 condition, last ? last->message : "")));
	abort();
}

static void remove_folder(void)
{
	for (int file = 0; file < FUZZ_FILES; file++)
		if (paths[file])
			unlink(paths[file]);
	rmdir(folder);
}

const char *fuzz_folder(void)
{
	if (!folder) {
		folder = need(hwt_format("%s/fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
		check(mkdtemp(folder));
		atexit(remove_folder);
	}
	return folder;
}

char *fuzz_path(enum fuzz_file file)
{
	if (!paths[file])
		paths[file] = need(hwt_format("%s/%d.json", fuzz_folder(), file));
	return paths[file];
}

char *fuzz_write(enum fuzz_file file, const char *bytes, size_t size)
{
	int fd = open(fuzz_path(file), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	/* Some file systems write a file to the disk whenever it has been cut to nothing. */
	check(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
	check(ftruncate(fd, (off_t)size) == 0 && close(fd) == 0);
	return fuzz_path(file);
}

static const char *const machine_names[] = { "skylake-sp", "alderlake", "zen4", "neoverse" };

struct hwt_machine *fuzz_machine(size_t size)
{
	static struct hwt_machine *machines[HWT_ARRAY_SIZE(machine_names)];
	size_t index = size % HWT_ARRAY_SIZE(machines);

	if (!machines[index]) {
		char *path = need(hwt_format("%s/fuzz/seeds/snapshots/%s",
					     getenv("TESTS") ?: "tests", machine_names[index]));

		check(hwt_machine_open(&machines[index], path) == 0);
		free(path);
	}
	return machines[index];
}

struct hwt_machine *fuzz_x86_machine(size_t size)
{
	return fuzz_machine(size % (HWT_ARRAY_SIZE(machine_names) - 1));
}

char *fuzz_format(size_t size)
{
	static char *const formats[] = { "--format=table", "--format=csv", "--format=json" };

	return formats[size / HWT_ARRAY_SIZE(machine_names) % HWT_ARRAY_SIZE(formats)];
}

void fuzz_command(const struct command *command, struct hwt_machine *machine, char **argv)
{
	struct call call = { .command = command, .argv = argv, .machine = machine };

	while (argv[call.argc])
		call.argc++;
	optind = 0;
	output_init(&call.out, stdout, FORMAT_TABLE);
	command->run(&call);
	json_object_put(call.out.document);
	check(call.machine == machine);
}

void fuzz_stored_machine(const char *input, size_t size)
{
	struct hwt_machine *machine;

	if (hwt_machine_open(&machine, fuzz_write(FIRST_FILE, input, size)))
		return;
	check(!hwt_machine_is_live(machine));
	fuzz_run(info, machine, fuzz_format(size));
	fuzz_run(doctor, machine, fuzz_format(size));
	fuzz_run(encode, machine, fuzz_format(size), "cycles,llc-misses:u,cpu/event=0xc0/");
	fuzz_run(explain, machine, fuzz_format(size), "0x38f", "0x70000000f");
	hwt_machine_close(machine);
}

static int drop(struct hwt_result *result, void *context)
{
	hwt_result_free(result);
	return 0;
}

void fuzz_use_result(const struct hwt_result *result, size_t size)
{
	struct output out;
	size_t length;
	char *text;
	FILE *file = need(open_memstream(&text, &length));

	output_init(&out, stdout, size % 2 ? FORMAT_TABLE : FORMAT_CSV);
	output_result(&out, result);
	check(hwt_result_write(result, file) == 0 && fclose(file) == 0);
	check(hwt_result_read(fuzz_write(OUTPUT_FILE, text, length), drop, NULL, NULL) == 0);
	free(text);
}
