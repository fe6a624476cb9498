// SPDX-License-Identifier: MIT
/* hwtally msr: reads, writes and lists registers, by name and on lists of CPUs. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/check.h>
#include <hwtally/msr.h>
#include <hwtally/pmu.h>
#include <hwtally/privilege.h>

#include "common/cli.h"
#include "common/write_register.h"

enum {
	OPTION_FORCE = 0x100,
	OPTION_UNCORE
};

struct job {
	struct call *call;
	const char *cpu_list;
	bool force;
	bool uncore;
	struct hwt_cpuset cpus;
	struct hwt_cores registers;
	struct hwt_msr *msr;
	struct hwt_msr_op *ops; /* an `error` means that there is no value */
	size_t count;
	struct hwt_msr_op *before; /* for writes: what each register held, likewise */
	struct hwt_findings findings;
};

static int parse_address(const struct job *job, const char *text, uint32_t *address)
{
	return hwt_parse_address(hwt_core_of(&job->registers, hwt_cpuset_next(&job->cpus, -1)),
				 text, address);
}

/* What could be read is shown beside what could not; with nothing to show, the command fails. */
static int read_listed(struct job *job, enum hwt_severity of_fault)
{
	int err = hwt_msr_run(job->msr, job->ops, job->count, HWT_MSR_KEEP_GOING);
	size_t failures = 0;

	for (size_t i = 0; i < job->count; i++)
		failures += job->ops[i].error != 0;
	if (failures == job->count)
		return err;
	hwt_for_each_struct(op, job->ops, job->count)
		if (op->error) {
			hwt_msr_explain(job->msr, op);
			hwt_findings_add_error(&job->findings,
					       op->error == -EIO ? of_fault : HWT_ERROR);
		}
	return 0;
}

/* A guest without a PMU may answer every read with zero. */
static void check_for_counters(struct job *job)
{
	hwt_for_each_struct(op, job->ops, job->count) {
		const struct hwt_register *reg = hwt_register_at(job->registers.known, op->address);

		if (reg && reg->allowed) {
			hwt_check_machine(&job->registers, &job->findings);
			return;
		}
	}
}

static void add_read(struct job *job, int cpu, uint32_t address)
{
	append_item(job->ops, job->count, (struct hwt_msr_op){ HWT_MSR_READ, cpu, address });
}

static int count_boxes(struct hwt_machine *machine, struct hwt_msr *msr,
		       const struct hwt_uncore *uncore, int cpu)
{
	struct hwt_msr_op op = { HWT_MSR_READ, cpu, uncore->count_register };
	struct hwt_cpuset cores = { 0 };
	struct hwt_place place;

	if (op.address && !hwt_msr_run(msr, &op, 1, 0) && (op.value & uncore->count_mask))
		return (int)HWT_MIN(op.value & uncore->count_mask, uncore->boxes);
	hwt_for_each_cpu(other, hwt_machine_online(machine))
		if (hwt_share_uncore(machine, uncore, cpu, other) &&
		    !hwt_machine_place(machine, other, &place))
			hwt_cpuset_add(&cores, place.core);
	return hwt_cpuset_count(&cores);
}

/* Adds each CPU's counter registers, and if asked those of each package or cache, once. */
static void list_counter_registers(struct job *job)
{
	struct hwt_machine *machine = job->registers.machine;

	hwt_for_each_cpu(cpu, &job->cpus) {
		const struct hwt_registers *table = hwt_core_of(&job->registers, cpu)->table;
		const struct hwt_uncore *uncore = job->uncore ? hwt_registers_uncore(table) : NULL;
		int boxes = 0;

		if (uncore && hwt_first_to_share(machine, uncore, &job->cpus, cpu) == cpu)
			boxes = count_boxes(machine, job->msr, uncore, cpu);
		hwt_for_each_of(reg, hwt_register_nth, table)
			if (reg->allowed && reg->primary == reg->address &&
			    (!reg->uncore || (boxes && reg->box < boxes)))
				add_read(job, cpu, reg->address);
	}
}

static int run_read(struct job *job)
{
	uint32_t address;

	hwt_for_each_cpu(cpu, &job->cpus)
		for (int i = 1; i < job->call->argc; i++) {
			int err = parse_address(job, job->call->argv[i], &address);

			if (err)
				return err;
			add_read(job, cpu, address);
		}
	check_for_counters(job);
	return read_listed(job, HWT_ERROR);
}

static int run_dump(struct job *job)
{
	list_counter_registers(job);
	hwt_check_machine(&job->registers, &job->findings);
	if (!hwt_has_counters(job->registers.cores) && job->findings.count) {
		hwt_raise(job->findings.items[0]);
		return -ENODEV;
	}
	if (job->uncore && !hwt_registers_uncore(job->registers.cores[0].table))
		hwt_findings_add(&job->findings, HWT_WARNING, "unknown-register", NULL,
				 "the uncore registers of this model are not known");
	if (!job->count)
		return hwt_fail(-ENODEV, "no-pmu", NULL,
				"this processor's registers are not known");
	return read_listed(job, HWT_WARNING);
}

/* Refuses what the tables say would fault, and keeps the lesser findings for the report. */
static int check_write(struct job *job, uint32_t address, uint64_t value)
{
	const struct hwt_core *checked = NULL;

	hwt_for_each_cpu(cpu, &job->cpus) {
		const struct hwt_core *core = hwt_core_of(&job->registers, cpu);
		const struct hwt_subject subject = { &job->registers, core, job->call->catalog,
						     hwt_core_at(&job->registers, core, address) };

		if (core == checked || !subject.reg)
			continue;
		checked = core;
		if (!job->force && (!hwt_check_presence(&subject, &job->findings) ||
				    !hwt_check_writable(&subject, value, &job->findings))) {
			hwt_raise(job->findings.items[job->findings.count - 1]);
			return -EINVAL;
		}
		hwt_check_value(&subject, value, &job->findings);
	}
	return 0;
}

static void check_read_back(struct job *job, const struct hwt_register *reg, uint64_t value)
{
	const char *hypervisor = hwt_machine_processor(job->registers.machine)->hypervisor;
	uint64_t lasting = ~hwt_register_bits(reg, HWT_FIELD_RESET, -1);
	struct hwt_cpuset cpus = { 0 };
	char *list hwt_auto_free = NULL;

	hwt_for_each_struct(op, job->ops, job->count)
		if (op->error || ((op->value ^ value) & lasting))
			hwt_cpuset_add(&cpus, op->cpu);
	list = list_cpus(&cpus);
	if (hwt_cpuset_count(&cpus))
		hwt_findings_add(
			&job->findings, HWT_ERROR,
			hypervisor ? hwt_no_pmu_cause(job->registers.machine) : "counter-stolen",
			"`hwtally doctor` says why",
			"%s took the write on %s, but does not hold the value", reg->name, list);
}

/* Only counter registers are read before and after: reading another may fault, or do something. */
static int write_and_compare(struct job *job, struct write *write)
{
	const struct hwt_register *reg = hwt_core_at(
		&job->registers, hwt_core_of(&job->registers, job->ops[0].cpu), write->address);
	bool readable = reg && reg->allowed;
	int err;

	for (size_t i = 0; i < job->count; i++) {
		job->ops[i].value = write->values[0];
		job->before[i] = job->ops[i];
		job->before[i].error = -ECANCELED;
	}
	err = readable ? hwt_msr_run(job->msr, job->before, job->count, 0) : 0;
	if (!err)
		err = write_register(job->msr, &job->registers, write);
	if (!err && hwt_is_control(reg)) {
		hwt_msr_run(job->msr, job->ops, job->count, HWT_MSR_KEEP_GOING);
		check_read_back(job, reg, write->values[0]);
	}
	if (!err && job->before[0].route == HWT_MSR_MODULE)
		hwt_findings_add(&job->findings, HWT_WARNING, "write-undone",
				 "count with `hwtally stat -a`",
				 "the driver took the write, and undoes it as this program ends");
	return err;
}

static int run_write(struct job *job)
{
	struct write write = { job->cpus, .value_count = 1 };
	uint64_t value;
	int err = parse_address(job, job->call->argv[1], &write.address);

	if (!err)
		err = hwt_parse_bits(job->call->argv[2], &value);
	if (!err && job->force && hwt_privilege_limited())
		err = hwt_fail(-EPERM, "force-refused", "run it as root",
			       "a program with a file capability does not take --force");
	if (!err)
		err = check_write(job, write.address, value);
	if (err)
		return err;
	write.values = &value;
	hwt_for_each_cpu(cpu, &job->cpus)
		add_read(job, cpu, write.address);
	check_for_counters(job);
	job->before = need(calloc(job->count, sizeof(struct hwt_msr_op)));
	return write_and_compare(job, &write);
}

static const struct action {
	const char *name;
	int (*run)(struct job *job);
	int least_operands;
	int most_operands;
	const char *operands;
} actions[] = {
	{ "read", run_read, 1, 256, "one or more registers" },
	{ "write", run_write, 2, 2, "a register and a value" },
	{ "dump", run_dump, 0, 0, "no operand" },
};

static const struct action *read_arguments(struct job *job)
{
	struct call *call = job->call;
	const struct action *action = NULL;
	int option;

	while ((option = next_option(call)) != -1) {
		if (option == 'a')
			set_once(call, "cpus", "all");
		if (option == 'C' || option == 'a')
			job->cpu_list = option == 'C' ? optarg : "all";
		job->force |= option == OPTION_FORCE;
		job->uncore |= option == OPTION_UNCORE;
	}
	for (size_t i = 0; call->argc && i < HWT_ARRAY_SIZE(actions); i++)
		if (strcmp(call->argv[0], actions[i].name) == 0)
			action = &actions[i];
	if (!action)
		usage_error(call, "say read, write or dump");
	if (call->argc - 1 < action->least_operands || call->argc - 1 > action->most_operands)
		usage_error(call, "%s takes %s", action->name, action->operands);
	if ((job->force && action->run != run_write) || (job->uncore && action->run != run_dump))
		usage_error(call, "--force is for write, and --uncore for dump");
	return action;
}

static void add_value(const struct output *out, struct table *table, const struct hwt_msr_op *op)
{
	if (op->error && out->format == FORMAT_TABLE)
		table_text(table, "-");
	else
		table_hex(table, op->value, !op->error);
}

static void report(struct output *out, const struct job *job)
{
	const struct column columns[] = {
		{ "cpu", COLUMN_RIGHT },
		{ "register" },
		{ "name" },
		{ "before", job->before ? COLUMN_RIGHT : COLUMN_HIDDEN },
		{ "value", COLUMN_RIGHT },
		{ "meaning", COLUMN_WRAP },
		{ NULL },
	};
	struct table *table = table_new(out, job->before ? "writes" : "registers", columns);

	for (size_t i = 0; i < job->count; i++) {
		const struct hwt_msr_op *op = &job->ops[i];
		const struct hwt_core *core = hwt_core_of(&job->registers, op->cpu);
		const struct hwt_subject subject = { &job->registers, core, job->call->catalog,
						     hwt_core_at(&job->registers, core,
								 op->address) };
		char *meaning hwt_auto_free =
			subject.reg && !op->error ? need(hwt_describe_value(&subject, op->value)) :
						    NULL;

		table_row(table);
		table_index(table, op->cpu);
		table_hex(table, op->address, true);
		table_text(table, subject.reg ? subject.reg->name : NULL);
		add_value(out, table, job->before ? &job->before[i] : op);
		add_value(out, table, op);
		table_text(table, meaning);
	}
	table_finish(table);
	output_finish(out, &job->findings);
}

static int run(struct call *call)
{
	struct job job = { call, "all" };
	const struct action *action;
	struct hwt_machine *machine;
	int status;

	if (hwt_privilege_drop(HWT_KEEP_DEVICES))
		return fail(call);
	action = read_arguments(&job);
	machine = call_machine(call);
	if (hwt_cores_open(&job.registers, machine, true) ||
	    hwt_check_catalog(machine, call->catalog) ||
	    hwt_machine_parse_cpus(machine, job.cpu_list, &job.cpus) ||
	    hwt_msr_open(&job.msr, machine, HWT_MSR_ANY) || action->run(&job)) {
		status = fail(call);
	} else {
		report(&call->out, &job);
		status = status_of_findings(&job.findings);
	}
	hwt_findings_clear(&job.findings);
	free(job.ops);
	free(job.before);
	hwt_msr_close(job.msr);
	hwt_cores_close(&job.registers);
	return status;
}

const struct command command_msr = {
	.name = "msr",
	.summary = "read, write or list model-specific registers",
	.help = "usage: hwtally msr read [OPTIONS] REGISTER...\n"
		"       hwtally msr write [OPTIONS] REGISTER VALUE\n"
		"       hwtally msr dump [OPTIONS]\n\n"
		"A REGISTER is a number or a name, such as 0x38d or IA32_FIXED_CTR_CTRL. What is\n"
		"written stays; `hwtally program` can be undone.\n\n"
		"  -C, --cpus CPUS      these CPUs, such as 0-3,8\n"
		"  -a, --all-cpus       every online CPU (default)\n"
		"  --force              write: try even bits and registers that this CPU should "
		"lack\n"
		"  --uncore             dump: the last-level cache's registers too\n",
	.takes = TAKES_FORMAT | TAKES_CATALOG,
	.short_options = "C:a",
	.options = (const struct option[]){ { "cpus", required_argument, NULL, 'C' },
					    { "all-cpus", no_argument, NULL, 'a' },
					    { "force", no_argument, NULL, OPTION_FORCE },
					    { "uncore", no_argument, NULL, OPTION_UNCORE },
					    { NULL } },
	.uses_devices = true,
	.run = run,
};
