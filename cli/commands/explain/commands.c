// SPDX-License-Identifier: MIT
/* The commands of a script that we know: rdmsr and wrmsr, and those that are found around them. */
#include <ctype.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/shell.h"

struct invocation {
	char **words;
	size_t count;
	const char *source;
	bool pinned;
	struct hwt_cpuset affinity;
};

/* The options of rdmsr or wrmsr. */
struct access {
	bool writes;
	const char *cpu; /* NULL for all */
	int base;
	bool c_language;
	bool partial; /* a bit field or raw bytes */
	uint32_t address;
	struct hwt_cpuset cpus;
};

bool mentions_msr(const char *text)
{
	return strcasestr(text, "wrmsr") || strcasestr(text, "rdmsr");
}

bool is_one_of(const char *word, const char *list)
{
	const char *slash = strrchr(word, '/');

	return hwt_word_in(slash ? slash + 1 : word, list);
}

static void report_error(struct shell *shell)
{
	const struct hwt_finding *error = hwt_last_finding();

	trace_report(shell->trace, HWT_ERROR, error->cause, error->fix, "%s", error->message);
}

/* Returns the index of the first operand, or -1. It reorders the words, as the programs do. */
static int read_options(const struct invocation *call, struct access *access)
{
	static const struct option options[] = {
		{ "all", 0, NULL, 'a' },
		{ "processor", 1, NULL, 'p' },
		{ "cpu", 1, NULL, 'p' },
		{ "hexadecimal", 0, NULL, 'x' },
		{ "capital-hexadecimal", 0, NULL, 'x' },
		{ "decimal", 0, NULL, 'd' },
		{ "signed-decimal", 0, NULL, 'd' },
		{ "unsigned-decimal", 0, NULL, 'u' },
		{ "octal", 0, NULL, 'o' },
		{ "raw", 0, NULL, 'r' },
		{ "c-language", 0, NULL, 'c' },
		{ "zero-fill", 0, NULL, '0' },
		{ "zero-pad", 0, NULL, '0' },
		{ "bitfield", 1, NULL, 'f' },
		{ NULL },
	};
	int option;

	for (size_t i = 1; i < call->count; i++)
		for (char *letter = call->words[i]; call->words[i][0] == '-' && *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
	optind = 0;
	while ((option = getopt_long((int)call->count, call->words, ":ap:xduorc0f:", options,
				     NULL)) != -1) {
		if (option == 'a' || option == 'p')
			access->cpu = option == 'p' ? optarg : NULL;
		else if (option == '?' || option == ':' || access->writes)
			return -1;
		else if (strchr("xdu", option))
			access->base = option;
		access->c_language |= option == 'c';
		access->partial |= option == 'o' || option == 'r' || option == 'f';
	}
	return optind;
}

static bool choose_cpus(struct shell *shell, struct access *access)
{
	const struct hwt_cpuset *online = hwt_machine_online(shell->trace->registers->machine);
	uint64_t cpu;
	char *list hwt_auto_free = NULL;

	if (!access->cpu) {
		access->cpus = *online;
		return true;
	}
	if (hwt_parse_bits(access->cpu, &cpu) || cpu >= HWT_MAX_CPUS) {
		trace_report(shell->trace, HWT_ERROR, "bad-input",
			     "-p takes one number; -a means all", "\"%s\" is not a CPU",
			     access->cpu);
		return false;
	}
	hwt_cpuset_add(&access->cpus, (int)cpu);
	if (hwt_cpuset_has(online, (int)cpu))
		return true;
	list = list_cpus(online);
	hwt_finding_set_fix(trace_report(shell->trace, HWT_ERROR, "bad-cpu", NULL,
					 "CPU %d is offline or absent", (int)cpu),
			    "this machine has %s; -a skips the gaps", list);
	return true;
}

static void follow_read(struct shell *shell, const struct access *access)
{
	struct number number = { trace_access(shell->trace, &access->cpus, access->address, NULL),
				 access->base == 'x' && !access->c_language };

	if (!shell->output)
		return;
	if (access->partial || hwt_cpuset_count(&access->cpus) > 1 ||
	    (access->base == 'u' && access->c_language))
		append(shell->output, UNKNOWN);
	else
		print_number(shell, shell->output, number);
	append(shell->output, "\n");
}

static void follow_writes(struct shell *shell, const struct access *access, char **values,
			  size_t count)
{
	struct bits bits;

	for (size_t i = 0; i < count && !trace_is_full(shell->trace); i++) {
		if (read_number(shell, values[i], &bits))
			trace_access(shell->trace, &access->cpus, access->address, &bits);
		else
			report_error(shell);
	}
}

static bool run_msr_tool(struct shell *shell, const struct invocation *call)
{
	const struct hwt_cores *registers = shell->trace->registers;
	struct access access = { is_one_of(call->words[0], "wrmsr"), "0", 'x' };
	int first = read_options(call, &access);
	size_t operands = first < 0 ? 0 : call->count - (size_t)first;

	/* A word that is not known may be an option, or several. */
	for (size_t i = 1; i < call->count; i++)
		if (strpbrk(call->words[i], UNKNOWN NUMBER) &&
		    (!access.writes || first < 0 || i <= (size_t)first))
			return false;
	if (first < 0)
		trace_report(shell->trace, HWT_ERROR, "bad-input", "see rdmsr(1) and wrmsr(1)",
			     "an option is unknown, or lacks its value");
	else if (access.writes ? operands < 2 : operands != 1)
		trace_report(shell->trace, HWT_ERROR, "bad-input",
			     "wrmsr REGISTER VALUE writes, and rdmsr REGISTER reads",
			     access.writes ? "wrmsr needs a register and a value" :
					     "rdmsr takes one register, and changes nothing");
	else if (!choose_cpus(shell, &access))
		return true;
	else if (hwt_parse_address(hwt_core_of(registers, hwt_cpuset_next(&access.cpus, -1)),
				   call->words[first], &access.address))
		report_error(shell);
	else if (access.writes)
		follow_writes(shell, &access, call->words + first + 1, operands - 1);
	else
		follow_read(shell, &access);
	return true;
}

static void drop_words(struct invocation *call, size_t count)
{
	count = HWT_MIN(count, call->count);
	call->words += count;
	call->count -= count;
}

/* taskset -c LIST, or taskset MASK. */
static void take_affinity(struct invocation *call)
{
	bool list = call->count > 1 && is_one_of(call->words[1], "-c --cpu-list");
	const char *word = call->count > 1U + list ? call->words[1 + list] : "";
	uint64_t mask = 0;

	call->affinity = (struct hwt_cpuset){ 0 };
	call->pinned = true;
	if (list && hwt_cpuset_parse(&call->affinity, word))
		call->affinity = (struct hwt_cpuset){ 0 };
	if (!list && hwt_parse_u64(word, 16, &mask) == 0)
		hwt_for_each_bit(cpu, mask)
			hwt_cpuset_add(&call->affinity, cpu);
	drop_words(call, 2 + list);
}

static void drop_wrappers(struct invocation *call)
{
	while (call->count) {
		if (is_one_of(call->words[0], "taskset")) {
			take_affinity(call);
			continue;
		}
		if (!is_one_of(call->words[0], "sudo doas env time nice exec"))
			return;
		do
			drop_words(call,
				   call->count > 1 && is_one_of(call->words[0], "-u") ? 2 : 1);
		while (call->count && (call->words[0][0] == '-' || strchr(call->words[0], '=')));
	}
}

static void print_sequence(struct shell *shell, const struct invocation *call)
{
	uint64_t first = 1, last;

	if (call->count < 2 || call->count > 3 ||
	    (call->count == 3 && hwt_parse_u64(call->words[1], 10, &first)) ||
	    hwt_parse_u64(call->words[call->count - 1], 10, &last) || last >= HWT_MAX_CPUS) {
		append(shell->output, UNKNOWN);
		return;
	}
	while (first <= last)
		append(shell->output, "%d\n", (int)first++);
}

static void print_output(struct shell *shell, const struct invocation *call)
{
	struct bits bits;

	if (is_one_of(call->words[0], "seq")) {
		print_sequence(shell, call);
	} else if (is_one_of(call->words[0], "nproc")) {
		append(shell->output, "%d\n",
		       hwt_cpuset_count(hwt_machine_online(shell->trace->registers->machine)));
	} else if (is_one_of(call->words[0], "printf") && call->count == 3 &&
		   is_one_of(call->words[1], "0x%x %#x 0x%x\\n %#x\\n %d") &&
		   read_number(shell, call->words[2], &bits)) {
		print_number(shell, shell->output, (struct number){ bits });
	} else {
		append(shell->output, UNKNOWN);
	}
}

static void check_settings(struct shell *shell, const struct invocation *call)
{
	const char *source = call->source;
	bool changes = strpbrk(source, ">=") || is_one_of(call->words[0], "tee");

	if (changes && strstr(source, "nmi_watchdog"))
		trace_report(
			shell->trace, HWT_WARNING, "watchdog",
			"leave it on and use the other counters, or turn it on again afterwards",
			"without the NMI watchdog, the kernel does not detect hard lockups");
	if (changes && strstr(source, "/rdpmc"))
		trace_report(shell->trace, HWT_WARNING, "rdpmc-host-wide",
			     "a mapped perf event allows RDPMC without it, as hwt_open() does",
			     "this switch only permits RDPMC and starts no counter; it holds for "
			     "the whole host, from a container too");
	if (is_one_of(call->words[0], "perf") && shell->trace->programs)
		trace_report(shell->trace, HWT_WARNING, "counter-stolen",
			     "count with perf or by hand, not both at once",
			     "perf overwrites counters that are programmed by hand");
}

/* The words that a command is given may be a command in their turn. */
static bool hides_access(const struct invocation *call)
{
	for (size_t i = 0; i < call->count; i++)
		if (mentions_msr(call->words[i]))
			return true;
	return is_one_of(call->words[0], ". source eval") ||
	       (is_one_of(call->words[0], "hwtally") && call->count > 1 &&
		is_one_of(call->words[1], "msr program restore"));
}

bool run_command(struct shell *shell, char **words, size_t count, const char *source)
{
	static const char idle[] = "echo printf set cd true false : modprobe sysctl tee "
				   "seq nproc which command type id apt apt-get dnf yum";
	struct invocation call = { words, count, source };

	drop_wrappers(&call);
	if (!call.count)
		return true;
	if (is_one_of(call.words[0], "rdmsr wrmsr"))
		return run_msr_tool(shell, &call);
	if (is_one_of(call.words[0], "sh bash dash") && call.count == 3 &&
	    strcmp(call.words[1], "-c") == 0 && !strstr(call.words[2], UNKNOWN)) {
		struct scope parent = shell->scope;

		/* A new shell gets only exported variables, and sudo or env may drop those too. */
		shell->scope.unexported = shell->variable_count;
		if (is_one_of(words[0], "sudo doas env") && strcmp(words[1], "-E") != 0)
			shell->scope.hidden = shell->variable_count;
		run_text(shell, call.words[2]);
		shell->scope = parent;
		return true;
	}
	if (shell->output)
		print_output(shell, &call);
	check_settings(shell, &call);
	if (is_one_of(call.words[0], "ls chmod chown chgrp setcap test [ [["))
		return true;
	if (strstr(source, "dev/cpu/") || (strchr(source, '\n') && mentions_msr(source)))
		return false;
	if (is_one_of(call.words[0], idle))
		return true;
	if (hides_access(&call))
		return false;
	/* Waiting counts whatever else runs, on any CPU. */
	call.pinned |= is_one_of(call.words[0], "sleep read wait");
	trace_work(shell->trace, call.pinned ? &call.affinity : NULL);
	return true;
}
