/* SPDX-License-Identifier: MIT */
/* The commands with which a test plants work and brings about faults. README.md lists them. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* A command's words: operands, and KEY=VALUE pairs among them. */
struct line {
	const char *operands[3];
	int operand_count;
	uint64_t cpus;
	uint64_t sockets;
	uint64_t boxes;
	struct work work;
	double factor;
	unsigned int dead_rings;
};

#define for_each_cpu(cpu, line)                                                           \
	for (struct cpu *cpu = model.cpus; (cpu) < model.cpus + model.cpu_count; (cpu)++) \
		if ((line)->cpus & BIT((cpu)-model.cpus))

static bool is(const char *word, const char *wanted)
{
	return word && strcmp(word, wanted) == 0;
}

static bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 0);
	return end != text && !*end && !errno;
}

/* "0-3,6". */
static bool parse_list(const char *text, uint64_t *mask)
{
	char *end;

	for (*mask = 0;; text = end + 1) {
		unsigned long first = strtoul(text, &end, 10), last = first;

		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		if (end == text || last < first || last >= 64)
			return false;
		*mask |= BITS(last, first);
		if (*end != ',')
			return !*end;
	}
}

/* "VALUE" or "VALUE/MASK". */
static bool parse_condition(char *text, struct condition *condition)
{
	const char *value = strsep(&text, "/");

	condition->mask = EVERY;
	return parse_number(value, &condition->value) &&
	       (!text || parse_number(text, &condition->mask));
}

static unsigned int parse_ring(const char *text)
{
	if (is(text, "user"))
		return USER;
	return is(text, "kernel") ? KERNEL : 0;
}

/* "pmc2", "fixed1" or "all", as a set of counters. */
static bool parse_counters(const char *text, uint64_t *counters)
{
	bool fixed = strncmp(text, "fixed", 5) == 0;
	uint64_t n;

	*counters = EVERY;
	if (is(text, "all"))
		return true;
	if ((!fixed && strncmp(text, "pmc", 3) != 0) || !parse_number(text + (fixed ? 5 : 3), &n) ||
	    n >= 32)
		return false;
	*counters = BIT(fixed ? FIXED(n) : n);
	return true;
}

static bool parse_pair(struct line *line, const char *key, char *value)
{
	if (is(key, "cpu"))
		return parse_list(value, &line->cpus) && !(line->cpus >> model.cpu_count);
	if (is(key, "socket"))
		return parse_list(value, &line->sockets);
	if (is(key, "box"))
		return parse_list(value, &line->boxes);
	if (is(key, "filter0") || is(key, "offcore"))
		return parse_condition(value, &line->work.filters[0]);
	if (is(key, "filter1"))
		return parse_condition(value, &line->work.filters[1]);
	if (is(key, "ring")) {
		line->work.ring = parse_ring(value);
		return line->work.ring != 0;
	}
	if (is(key, "dead")) {
		line->dead_rings = parse_ring(value);
		return line->dead_rings != 0;
	}
	if (is(key, "factor")) {
		line->factor = strtod(value, &value);
		return !*value && line->factor >= 0;
	}
	return false;
}

static bool plant_work(struct line *line)
{
	struct work *work = &line->work;

	if (!core_event(line->operands[0], &work->event) &&
	    !parse_number(line->operands[0], &work->event))
		return false;
	if (!parse_number(line->operands[1], &work->count))
		return false;
	for_each_cpu(cpu, line)
		core_work(cpu, work);
	return true;
}

/* AMD's caches have one box each, so there a box is a cache, numbered across the machine. */
static bool plant_uncore_work(struct line *line)
{
	if (!model.machine.uncore || !parse_number(line->operands[0], &line->work.event) ||
	    !parse_number(line->operands[1], &line->work.count))
		return false;
	for (int i = 0; i < model.uncore_count; i++) {
		struct uncore *uncore = &model.uncores[i];

		for (int box = 0; box < model.machine.boxes; box++)
			if ((line->sockets & BIT(uncore->socket)) &&
			    (line->boxes & BIT(has(AMD) ? i : box)))
				uncore_work(uncore, &uncore->boxes[box], &line->work);
	}
	return true;
}

static bool set_register(struct line *line)
{
	uint64_t address, value;

	if (!parse_number(line->operands[0], &address) || !parse_number(line->operands[1], &value))
		return false;
	for_each_cpu(cpu, line) {
		struct reg *reg = find_register(cpu, (uint32_t)address);

		if (!reg)
			return false;
		*reg->value = value;
	}
	return true;
}

/* Calls `act` for the counters that the first operand names; false if there is none. */
static bool each_counter(struct line *line, void (*act)(struct cpu *, int, const struct line *))
{
	bool found = false;
	uint64_t counters;

	if (!parse_counters(line->operands[0], &counters))
		return false;
	for_each_cpu(cpu, line)
		for (int n = 0; n < 64; n++)
			if ((counters & BIT(n)) && core_has_counter(cpu, n)) {
				act(cpu, n, line);
				found = true;
			}
	return found;
}

static void take_one(struct cpu *cpu, int n, const struct line *line)
{
	core_take(cpu, n);
}

static bool steal(struct line *line)
{
	return each_counter(line, take_one);
}

static void release_one(struct cpu *cpu, int n, const struct line *line)
{
	core_release(cpu, n);
}

static bool release(struct line *line)
{
	return each_counter(line, release_one);
}

static void spoil_one(struct cpu *cpu, int n, const struct line *line)
{
	struct counter *counter = &cpu->counters[n];
	const char *kind = line->operands[1];

	counter->factor = is(kind, "frozen") ? 0 : line->factor;
	counter->dead_rings = line->dead_rings;
	counter->dead_setting =
		(is(kind, "user-only") ? USER : 0) | (is(kind, "kernel-only") ? KERNEL : 0);
}

static bool add_defect(struct line *line)
{
	const char *kind = line->operands[1];

	if (kind && !is(kind, "frozen") && !is(kind, "user-only") && !is(kind, "kernel-only"))
		return false;
	return each_counter(line, spoil_one);
}

static bool start_watchdog(struct line *line)
{
	model.watchdog = true;
	for_each_cpu(cpu, line)
		core_take(cpu, cpu->design->fixed ? FIXED(1) : 0);
	return true;
}

static bool fail_write(struct line *line)
{
	bool onward = is(line->operands[1], "onward");
	uint64_t n;

	if (!parse_number(line->operands[0], &n) || (line->operands[1] && !onward))
		return false;
	model.first_failure = model.writes + n;
	model.last_failure = onward && n ? UINT64_MAX : model.first_failure;
	return true;
}

static bool signal_write(struct line *line)
{
	uint64_t n, signal = SIGKILL;

	if (!parse_number(line->operands[0], &n) ||
	    (line->operands[1] && !parse_number(line->operands[1], &signal)))
		return false;
	model.signal_write = model.writes + n;
	model.signal = (int)signal;
	return true;
}

static bool clear_log(struct line *line)
{
	fclose(model.log);
	free(model.log_text);
	model.log = need(open_memstream(&model.log_text, &model.log_size));
	return true;
}

static bool set_offline(struct line *line, bool offline)
{
	if (!parse_list(line->operands[0], &line->cpus))
		return false;
	for_each_cpu(cpu, line)
		cpu->offline = offline;
	return true;
}

static bool take_offline(struct line *line)
{
	return set_offline(line, true);
}

static bool bring_online(struct line *line)
{
	return set_offline(line, false);
}

static bool set_hypervisor(struct line *line)
{
	memset(model.hypervisor, 0, sizeof(model.hypervisor));
	snprintf(model.hypervisor, sizeof(model.hypervisor), "%s",
		 line->operands[0] ? line->operands[0] : "KVMKVMKVM");
	return true;
}

static bool set_pmu(struct line *line)
{
	model.pmu_hidden = is(line->operands[0], "hidden");
	model.reads_zero = model.pmu_hidden || is(line->operands[0], "zero");
	return model.reads_zero || is(line->operands[0], "real");
}

static bool set_driver(struct line *line)
{
	static const char *const names[] = { "none", "msr", "msr-safe", "both" };

	for (model.drivers = 0; model.drivers < ARRAY_SIZE(names); model.drivers++)
		if (is(line->operands[0], names[model.drivers]))
			return true;
	return false;
}

static bool remove_msrs(struct line *line)
{
	model.lacks_msrs = true;
	return true;
}

static bool set_writes(struct line *line)
{
	model.lockdown = is(line->operands[0], "lockdown");
	model.writes_off = is(line->operands[0], "off");
	return model.lockdown || model.writes_off || is(line->operands[0], "on");
}

static bool allow(struct line *line)
{
	uint64_t address, mask = EVERY;

	if (is(line->operands[0], "all")) {
		allow_everything();
		return true;
	}
	if (!parse_number(line->operands[0], &address) ||
	    (line->operands[1] && !parse_number(line->operands[1], &mask)))
		return false;
	allow_register((uint32_t)address, mask);
	return true;
}

static const struct command {
	const char *name;
	bool (*run)(struct line *line);
	int least_operands;
	int most_operands;
	bool shows_in_sysfs;
} commands[] = {
	{ "work", plant_work, 2, 2 },
	{ "uncore", plant_uncore_work, 2, 2 },
	{ "set", set_register, 2, 2 },
	{ "steal", steal, 1, 1 },
	{ "release", release, 1, 1 },
	{ "defect", add_defect, 1, 2 },
	{ "fail-write", fail_write, 1, 2 },
	{ "signal-write", signal_write, 1, 2 },
	{ "clear-log", clear_log, 0, 0 },
	{ "allow", allow, 1, 2 },
	{ "watchdog", start_watchdog, 0, 0, true },
	{ "offline", take_offline, 1, 1, true },
	{ "online", bring_online, 1, 1, true },
	{ "hypervisor", set_hypervisor, 0, 1, true },
	{ "pmu", set_pmu, 1, 1, true },
	{ "driver", set_driver, 1, 1, true },
	{ "no-msrs", remove_msrs, 0, 0 },
	{ "writes", set_writes, 1, 1, true },
};

static bool run_command(const struct command *command, char **rest)
{
	struct line line = {
		.cpus = EVERY, .sockets = EVERY, .boxes = EVERY, .work.ring = USER, .factor = 1
	};

	for (char *word; (word = strtok_r(NULL, " \t", rest));) {
		const char *key = strsep(&word, "=");

		if (word ? !parse_pair(&line, key, word) :
			   line.operand_count == command->most_operands)
			return false;
		if (!word)
			line.operands[line.operand_count++] = key;
	}
	if (line.operand_count < command->least_operands || !command->run(&line))
		return false;
	if (command->shows_in_sysfs)
		describe_machine();
	return true;
}

static bool run_line(char *text)
{
	char *rest;
	const char *name = strtok_r(text, " \t", &rest);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is(name, commands[i].name))
			return run_command(&commands[i], &rest);
	return !name;
}

bool run_commands(char *text)
{
	for (const char *line; (line = strsep(&text, ";\n"));) {
		char *words = need(strdup(line));
		bool understood = run_line(words);

		free(words);
		if (!understood) {
			warnx("bad command: %s", line);
			return false;
		}
	}
	return true;
}
