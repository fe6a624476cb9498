// SPDX-License-Identifier: MIT
/* What the commands share: common options, usage messages and errors. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json-c/json.h>

#include <hwtally/privilege.h>

#include "common/cli.h"

enum {
	OPTION_FORMAT = 0x1000,
	OPTION_MACHINE,
	OPTION_CATALOG,
};

static const struct {
	unsigned int taken_by;
	struct option option;
	const char *help;
} common_options[] = {
	{ TAKES_FORMAT,
	  { "format", required_argument, NULL, OPTION_FORMAT },
	  "  --format FORMAT      table (default), %s\n" },
	{ TAKES_MACHINE,
	  { "machine", required_argument, NULL, OPTION_MACHINE },
	  "  --machine FILE       answer for a snapshot, or for the output of cpuid -r\n" },
	{ TAKES_CATALOG,
	  { "catalog", required_argument, NULL, OPTION_CATALOG },
	  "  --catalog DIR        a folder of vendor event files\n" },
	{ 0, { "help", no_argument, NULL, 'h' }, "  -h, --help           this text\n" },
};

static bool takes(const struct command *command, size_t common)
{
	return !common_options[common].taken_by ||
	       (command->takes & common_options[common].taken_by);
}

static bool has_format(const struct command *command, enum format format)
{
	if (format == FORMAT_FOLDED || format == FORMAT_CALLGRIND)
		return command->takes & TAKES_PROFILE_FORMATS;
	return format != FORMAT_MARKDOWN || command->takes & TAKES_MARKDOWN;
}

static const char *other_formats(const struct command *command)
{
	if (has_format(command, FORMAT_MARKDOWN))
		return "csv, json or markdown";
	return has_format(command, FORMAT_FOLDED) ? "csv, json, folded or callgrind" :
						    "csv or json";
}

void print_help(const struct command *command)
{
	fputs(command->help, stdout);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(common_options); i++)
		if (takes(command, i))
			printf(common_options[i].help, other_formats(command));
}

void show_progress(const char *format, ...)
{
	va_list args;

	if (!isatty(STDERR_FILENO) || hwt_same(secure_getenv("TERM"), "dumb"))
		return;
	fputs("\033[K", stderr);
	if (!format)
		return;
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	/* The cursor goes back, so that the command's own output overwrites the line. */
	putc('\r', stderr);
}

int fail(struct call *call)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };

	print_last_error();
	json_object_put(call->out.document);
	call->out.document = NULL;
	if (call->format == FORMAT_JSON && hwt_findings_add_error(&findings, HWT_ERROR))
		output_finish(&call->out, &findings);
	return EXIT_FAILURE;
}

int status_of_findings(const struct hwt_findings *findings)
{
	return hwt_findings_have(findings, HWT_ERROR) ? EXIT_FAILURE : EXIT_SUCCESS;
}

void add_findings_about(struct hwt_findings *to, const struct hwt_findings *from,
			enum hwt_severity least, const char *context)
{
	for (size_t i = 0; i < from->count; i++) {
		struct hwt_finding finding = *from->items[i];

		if (finding.severity < least)
			continue;
		finding.message = need(hwt_format("%s%s%s", context ? context : "",
						  context ? ": " : "", finding.message));
		need(hwt_findings_add_copy(to, &finding));
		free(finding.message);
	}
}

void usage_error(const struct call *call, const char *format, ...)
{
	const struct command *command = call->command;
	struct output out;
	va_list args;
	char *mistake hwt_auto_free = NULL;

	va_start(args, format);
	mistake = need(hwt_vformat(format, args));
	va_end(args);
	output_init(&out, stderr, FORMAT_TABLE);
	output_text(&out, STYLE_PLAIN, "hwtally %s: %s\nSee 'hwtally %s --help'.\n", command->name,
		    mistake, command->name);
	exit(command->usage_status ? command->usage_status : EXIT_USAGE);
}

uint64_t number_argument(const struct call *call, const char *option, uint64_t low, uint64_t high)
{
	uint64_t number;

	if (hwt_parse_u64(optarg, 10, &number) || number < low || number > high)
		usage_error(call,
			    "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			    option, low, high, optarg);
	return number;
}

uint64_t time_argument(const struct call *call, const char *option, uint64_t low_ms,
		       uint64_t high_ms)
{
	const uint64_t ms = 1000000;
	uint64_t ns;

	if (hwt_parse_time(optarg, ms, &ns) || ns < low_ms * ms || ns > high_ms * ms)
		usage_error(call,
			    "%s takes from %" PRIu64 " to %" PRIu64
			    " milliseconds, or a time such as 1.5s, not '%s'",
			    option, low_ms, high_ms, optarg);
	return ns;
}

void join_argument(char **list)
{
	append(list, "%s%s", *list ? "," : "", optarg);
}

struct hwt_machine *call_machine(struct call *call)
{
	const char *file =
		call->machine_count ? call->machine_files[call->machine_count - 1] : NULL;

	if (!call->machine && hwt_machine_open(&call->machine, file))
		exit(fail(call));
	return call->machine;
}

static void set_format(struct call *call)
{
	static const char *const names[] = { "table",  "csv",	    "json",
					     "folded", "callgrind", "markdown" };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(names); i++) {
		if (strcasecmp(optarg, names[i]) == 0 &&
		    has_format(call->command, (enum format)i)) {
			call->format = (enum format)i;
			output_init(&call->out, stdout, call->format);
			return;
		}
	}
	usage_error(call, "--format is table, %s, not '%s'", other_formats(call->command), optarg);
}

static void gather_options(const struct command *command, struct option *all)
{
	size_t room = OPTIONS_MAX - HWT_ARRAY_SIZE(common_options) - 1;

	for (size_t i = 0; command->options && command->options[i].name && i < room; i++)
		*all++ = command->options[i];
	for (size_t i = 0; i < HWT_ARRAY_SIZE(common_options); i++)
		if (takes(command, i))
			*all++ = common_options[i].option;
}

static _Noreturn void refuse_long_option(const struct call *call, const struct option *all,
					 const char *word)
{
	char name[64];
	struct hwt_nearest nearest = { .wanted = name };
	const char *match = NULL;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(word + 2, "="), word + 2);
	for (; all->name; all++) {
		hwt_nearest_offer(&nearest, all->name);
		if (strncmp(all->name, name, strlen(name)) != 0)
			continue;
		if (match)
			usage_error(call, "--%s could be --%s or --%s", name, match, all->name);
		match = all->name;
	}
	if (nearest.count)
		usage_error(call, "there is no option --%s; did you mean --%s?", name,
			    nearest.names[0]);
	usage_error(call, "there is no option --%s", name);
}

static void refuse_absent_option(const struct call *call)
{
	const struct absent_option *absent = call->command->absent_options;
	const char *name = optopt ? "" : call->argv[optind - 1] + strlen("--");
	size_t length = strcspn(name, "=");

	for (; absent && absent->name; absent++)
		if (optopt ? optopt == absent->letter :
			     strlen(absent->name) == length &&
				     strncmp(name, absent->name, length) == 0)
			usage_error(call, "perf's --%s is not taken here; %s", absent->name,
				    absent->answer);
}

/* getopt leaves an unknown letter in optopt, or the value of a known long option, or else 0. */
static _Noreturn void refuse_option(const struct call *call, const struct option *all)
{
	refuse_absent_option(call);
	if (!optopt)
		refuse_long_option(call, all, call->argv[optind - 1]);
	for (; all->name; all++)
		if (all->val == optopt && all->has_arg == no_argument)
			usage_error(call, "--%s takes no value", all->name);
	usage_error(call, "there is no option -%c", optopt);
}

/* Returns false for an option that is the command's own. */
static bool handle_common(struct call *call, int option)
{
	switch (option) {
	case 'h':
		print_help(call->command);
		exit(output_flush(&call->out) ? fail(call) : EXIT_SUCCESS);
	case OPTION_FORMAT:
		set_format(call);
		return true;
	case OPTION_MACHINE:
		append_item(call->machine_files, call->machine_count, optarg);
		return true;
	case OPTION_CATALOG:
		call->catalog = optarg;
		return true;
	case ':':
		usage_error(call, "%s needs a value", call->argv[optind - 1]);
	default:
		return false;
	}
}

/*
 * Of two values the last counts, as scripts override their defaults in that way. Two targets are
 * refused, since the count would lack one of them.
 */
void set_once(struct call *call, const char *option, const char *value)
{
	struct given_option *given = call->given;
	struct output out;

	while (given->name && strcmp(given->name, option) != 0)
		given++;
	if (given->name && strcmp(given->value, value) != 0) {
		if (hwt_word_in(option, "pid cpus cgroup"))
			usage_error(call, "--%s takes one value, but was given both '%s' and '%s'",
				    option, given->value, value);
		output_init(&out, stderr, FORMAT_TABLE);
		output_text(&out, STYLE_PLAIN,
			    "hwtally %s: --%s takes one value, so '%s' replaces '%s'\n",
			    call->command->name, option, value, given->value);
	}
	*given = (struct given_option){ option, value };
}

static void check_repeat(struct call *call, const struct option *all, int option)
{
	while (all->name && all->val != option)
		all++;
	if (option == 'A')
		set_once(call, "per", "cpu");
	else if (all->has_arg == required_argument &&
		 !hwt_word_in(all->name, "events metrics metrics-file pid tid cgroup "
					 "for-each-cgroup unit fail-above script "
					 "setup prepare cleanup") &&
		 !(option == OPTION_MACHINE && call->command->takes & TAKES_MACHINES))
		set_once(call, all->name, optarg);
}

int next_option(struct call *call)
{
	const char *own = call->command->short_options ? call->command->short_options : "";
	struct option all[OPTIONS_MAX] = { 0 };
	bool ordered = own[0] == '+';
	char letters[128];
	int option;

	gather_options(call->command, all);
	snprintf(letters, sizeof(letters), "%s:h%s", ordered ? "+" : "", own + ordered);
	do {
		option = getopt_long(call->argc, call->argv, letters, all, NULL);
		check_repeat(call, all, option);
	} while (handle_common(call, option));
	if (option == '?')
		refuse_option(call, all);
	if (option == -1) {
		call->argc -= optind;
		call->argv += optind;
	}
	return option;
}

int command_main(const struct command *command, int argc, char **argv)
{
	struct call call = { .command = command, .argc = argc, .argv = argv };
	int status;

	if (!hwt_fill_standard_streams())
		return EXIT_FAILURE;
	hwt_block_size_signal();
	output_init(&call.out, stdout, FORMAT_TABLE);
	if (!command->uses_devices && hwt_privilege_drop(0))
		return fail(&call);
	status = command->run(&call);
	hwt_machine_close(call.machine);
	free(call.machine_files);
	json_object_put(call.out.document);
	/* A command that failed for this reason has said so. */
	if (!(status && call.out.error) && output_flush(&call.out)) {
		print_last_error();
		return status ? status : EXIT_FAILURE;
	}
	return status;
}

char *list_cpus(const struct hwt_cpuset *cpus)
{
	char *list hwt_auto_free = need(hwt_cpuset_format(cpus));

	return need(hwt_format("CPU%s %s", hwt_cpuset_count(cpus) > 1 ? "s" : "", list));
}
