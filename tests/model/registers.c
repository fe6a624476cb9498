/* SPDX-License-Identifier: MIT */
/* The machine's CPUs and their registers: what RDMSR and WRMSR do, and the record of writes. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "model.h"

struct model model;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void model_lock(void)
{
	pthread_mutex_lock(&lock);
}

void model_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void *need(void *allocated)
{
	if (!allocated)
		errx(EXIT_BROKEN, "out of memory");
	return allocated;
}

bool has(unsigned int features)
{
	return (model.machine.features & features) != 0;
}

static void add_cpu(const struct core_design *design, int socket, int core, int thread)
{
	const struct machine *machine = &model.machine;
	int cores = (int)(machine->cores[0].cores + machine->cores[1].cores);
	int per_cache = machine->cores_per_cache ? (int)machine->cores_per_cache : cores;
	int cache = (socket * cores + core) / per_cache;
	struct cpu *cpu = &model.cpus[model.cpu_count++];

	*cpu = (struct cpu){ design, socket, core, thread, &model.uncores[cache] };
	core_build(cpu);
	if (cache == model.uncore_count) {
		model.uncore_count++;
		cpu->uncore->socket = socket;
		uncore_build(cpu->uncore);
	}
}

/* As on most servers, the first threads of all cores come before the second ones. */
void model_build(void)
{
	const struct core_design *designs = model.machine.cores;

	for (unsigned int thread = 0; thread < 2; thread++)
		for (unsigned int socket = 0; socket < model.machine.sockets; socket++)
			for (unsigned int i = 0; i < designs[0].cores + designs[1].cores; i++) {
				const struct core_design *design = &designs[i >= designs[0].cores];

				if (thread < design->threads)
					add_cpu(design, (int)socket, (int)i, (int)thread);
			}
	model.drivers = DRIVER_MSR;
	model.log = need(open_memstream(&model.log_text, &model.log_size));
}

struct reg *add_register(struct bank *bank, uint32_t address, enum register_kind kind,
			 uint64_t *value, uint64_t bits)
{
	struct reg *reg;

	bank->registers = need(reallocarray(bank->registers, bank->count + 1, sizeof(*reg)));
	reg = &bank->registers[bank->count++];
	*reg = (struct reg){ .address = address, .kind = kind, .bits = bits };
	reg->value = value;
	return reg;
}

/* A register that nothing else in the model depends on. */
void add_plain(struct bank *bank, uint32_t address, enum register_kind kind, uint64_t value,
	       uint64_t bits)
{
	uint64_t *storage = need(malloc(sizeof(*storage)));

	*storage = value;
	add_register(bank, address, kind, storage, bits);
}

static struct reg *find_in(const struct bank *bank, uint32_t address)
{
	for (size_t i = 0; i < bank->count; i++)
		if (bank->registers[i].address == address)
			return &bank->registers[i];
	return NULL;
}

struct reg *find_register(struct cpu *cpu, uint32_t address)
{
	struct reg *reg = find_in(&cpu->bank, address);

	return reg ? reg : find_in(&cpu->uncore->bank, address);
}

static void print_bank(FILE *out, const char *owner, int number, const struct bank *bank)
{
	for (size_t i = 0; i < bank->count; i++) {
		const struct reg *reg = &bank->registers[i];

		if (reg->kind == CONTROL)
			fprintf(out, "%s%d 0x%" PRIx32 " 0x%" PRIx64 "\n", owner, number,
				reg->address, *reg->value);
	}
}

void print_controls(FILE *out)
{
	for (int i = 0; i < model.cpu_count; i++)
		print_bank(out, "cpu", i, &model.cpus[i].bank);
	for (int i = 0; i < model.uncore_count; i++)
		print_bank(out, "uncore", i, &model.uncores[i].bank);
}

int read_msr(struct cpu *cpu, uint32_t address, uint64_t *value)
{
	const struct reg *reg = find_register(cpu, address);

	if (cpu->offline)
		return -ENXIO;
	if (!reg)
		return -EIO;
	model.reads++;
	if (model.follows) {
		/* The read is itself a system call, which a real counter would see. */
		core_execute(cpu, USER, 20, 4);
		core_execute(cpu, KERNEL, 200, 40);
	}
	core_update(cpu);
	*value = model.reads_zero || reg->kind == CLEARS || reg->kind == SETS ? 0 : *reg->value;
	return 0;
}

static int store(struct reg *reg, uint64_t value)
{
	if (reg->kind == SHORT_COUNT)
		value = (uint64_t)(int64_t)(int32_t)value & reg->bits;
	if (reg->kind == READ_ONLY || (value & ~reg->bits))
		return -EIO;
	if (reg->kind == CLEARS)
		*reg->value &= ~value;
	else if (reg->kind == SETS)
		*reg->value |= value;
	else
		*reg->value = value;
	if (reg->written)
		reg->written(reg->box);
	return 0;
}

static int attempt_write(struct cpu *cpu, uint32_t address, uint64_t value)
{
	struct reg *reg = find_register(cpu, address);

	if (cpu->offline)
		return -ENXIO;
	if (!reg || (model.writes >= model.first_failure && model.writes <= model.last_failure))
		return -EIO;
	return model.reads_zero ? 0 : store(reg, value);
}

int write_msr(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer)
{
	int err;

	model.writes++;
	err = attempt_write(cpu, address, value);
	fprintf(model.log, "%td 0x%" PRIx32 " 0x%" PRIx64 " %s\n", cpu - model.cpus, address, value,
		err ? "failed" : "ok");
	if (model.writes == model.signal_write && writer > 0)
		kill(writer, model.signal);
	return err;
}
