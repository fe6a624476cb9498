/* SPDX-License-Identifier: MIT */
/*
 * Counts what a program's counted loops really do.
 *
 * Stepping through a million instructions takes too long. So each "dec REG; jnz" and
 * "sub $1, REG; jnz" in a program gets a breakpoint. There one turn of the loop is stepped through,
 * and the register tells how many turns are left. They run at full speed up to a breakpoint at the
 * loop's exit, which sets the first one again.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

#ifdef __x86_64__

#define BREAKPOINT 0xcc
#define JUMP_IF_NOT_ZERO 0x75
/* Shorter loops are the program's own business, and may well leave early. */
#define LEAST_TURNS 1000
#define LONGEST_TURN 128

struct loop {
	uint64_t start;
	uint64_t decrement;
	uint64_t exit;
	uint8_t decrement_byte; /* what the breakpoints hide */
	uint8_t exit_byte;
	int counter; /* the register's number */
};

/* Those of every program so far, since a fork inherits breakpoints. */
static struct loop *loops;
static size_t loop_count;

static FILE *open_proc(pid_t task, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", task, name);
	return fopen(path, "re");
}

static void put_byte(pid_t task, uint64_t address, uint8_t byte)
{
	uint64_t word = (uint64_t)ptrace(PTRACE_PEEKTEXT, task, address, NULL);

	ptrace(PTRACE_POKETEXT, task, address, (word & ~UINT64_C(0xff)) | byte);
}

/* Needs seven bytes of `code`. */
static bool decode_loop(const uint8_t *code, uint64_t address, struct loop *loop)
{
	int length;

	if ((code[0] & 0xfe) != 0x48)
		return false;
	if (code[1] == 0xff && (code[2] & 0xf8) == 0xc8)
		length = 5;
	else if (code[1] == 0x83 && (code[2] & 0xf8) == 0xe8 && code[3] == 1)
		length = 6;
	else
		return false;
	*loop = (struct loop){
		.start = address + length + code[length - 1] - 256,
		.decrement = address,
		.exit = address + length,
		.decrement_byte = code[0],
		.exit_byte = code[length],
		.counter = (code[0] & 1) << 3 | (code[2] & 7),
	};
	return code[length - 2] == JUMP_IF_NOT_ZERO && code[length - 1] >= 0x80 &&
	       loop->start <= address;
}

static void mark_loops_in(pid_t task, uint64_t start, size_t size)
{
	FILE *memory = open_proc(task, "mem");
	uint8_t *code = need(malloc(size));
	uint64_t taken = 0;
	struct loop loop;

	if (!memory || pread(fileno(memory), code, size, (off_t)start) != (ssize_t)size)
		size = 0;
	for (size_t i = 0; i + 7 <= size; i++) {
		/* A loop around another would step onto its breakpoint. */
		if (!decode_loop(code + i, start + i, &loop) || loop.start <= taken)
			continue;
		taken = loop.exit;
		loops = need(reallocarray(loops, loop_count + 1, sizeof(*loops)));
		loops[loop_count++] = loop;
		put_byte(task, loop.decrement, BREAKPOINT);
	}
	free(code);
	if (memory)
		fclose(memory);
}

/* Just after exec, the lowest executable mapping is the program's own. */
static void mark_loops(pid_t task)
{
	FILE *maps = open_proc(task, "maps");
	char line[4096], *rest;

	if (!maps)
		return;
	while (fgets(line, sizeof(line), maps)) {
		uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

		if (strncmp(rest, " r-x", 4) == 0) {
			mark_loops_in(task, start, end - start);
			break;
		}
	}
	fclose(maps);
}

/* The modelled CPU with the number of the real one that the task last ran on. */
static struct cpu *cpu_of(pid_t task)
{
	FILE *status = open_proc(task, "stat");
	char line[1024];
	const char *field = status && fgets(line, sizeof(line), status) ? strrchr(line, ')') : NULL;

	for (int number = 2; field && number < 39; number++)
		field = strchr(field + 1, ' ');
	if (status)
		fclose(status);
	return &model.cpus[field ? strtoul(field, NULL, 10) % model.cpu_count : 0];
}

static uint64_t register_value(const struct user_regs_struct *r, int number)
{
	const uint64_t values[] = {
		r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
		r->r8,	r->r9,	r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
	};

	return values[number];
}

/* Steps once around. Returns the instructions, or 0 if the task strays or gets a signal. */
static uint64_t step_turn(pid_t task, const struct loop *loop)
{
	for (uint64_t steps = 1; steps <= LONGEST_TURN; steps++) {
		struct user_regs_struct registers;
		siginfo_t info;

		ptrace(PTRACE_SINGLESTEP, task, NULL, NULL);
		if (waitid(P_PID, task, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) < 0 ||
		    info.si_code != CLD_TRAPPED)
			return 0;
		waitpid(task, NULL, __WALL);
		if (info.si_status != SIGTRAP) {
			kill(task, info.si_status);
			return 0;
		}
		if (ptrace(PTRACE_GETREGS, task, NULL, &registers) < 0 ||
		    registers.rip < loop->start || registers.rip >= loop->exit)
			return 0;
		if (registers.rip == loop->decrement)
			return steps;
	}
	return 0;
}

static void enter_loop(pid_t task, const struct loop *loop, uint64_t turns)
{
	uint64_t length;

	put_byte(task, loop->decrement, loop->decrement_byte);
	length = turns >= LEAST_TURNS ? step_turn(task, loop) : 0;
	put_byte(task, loop->exit, BREAKPOINT);
	if (length) {
		model_lock();
		core_execute(cpu_of(task), USER, turns * length, turns);
		model_unlock();
	}
}

/* False if the trap is none of ours. */
static bool handle_trap(pid_t task)
{
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, task, NULL, &registers) < 0)
		return false;
	registers.rip--;
	for (size_t i = loop_count; i-- > 0;) {
		const struct loop *loop = &loops[i];

		if (registers.rip != loop->decrement && registers.rip != loop->exit)
			continue;
		ptrace(PTRACE_SETREGS, task, NULL, &registers);
		if (registers.rip == loop->decrement) {
			enter_loop(task, loop, register_value(&registers, loop->counter));
		} else {
			put_byte(task, loop->exit, loop->exit_byte);
			put_byte(task, loop->decrement, BREAKPOINT);
		}
		return true;
	}
	return false;
}

void be_followed(void)
{
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
		skip("ptrace");
	raise(SIGSTOP);
}

int follow(pid_t child)
{
	const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
			     PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;

	for (;;) {
		int status;
		pid_t task = waitpid(-1, &status, __WALL);
		long signal;

		if (task < 0)
			err(EXIT_BROKEN, "waitpid");
		if (!WIFSTOPPED(status)) {
			if (task == child)
				return status;
			continue;
		}
		signal = WSTOPSIG(status);
		if (signal == SIGSTOP) /* a new task */
			ptrace(PTRACE_SETOPTIONS, task, NULL, options);
		if (status >> 16 == PTRACE_EVENT_EXEC)
			mark_loops(task);
		if (signal == SIGSTOP || status >> 16 || (signal == SIGTRAP && handle_trap(task)))
			signal = 0;
		ptrace(PTRACE_CONT, task, NULL, signal);
	}
}

#else

void be_followed(void)
{
	errno = ENOSYS;
	skip("--follow needs x86-64");
}

int follow(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) < 0)
		err(EXIT_BROKEN, "waitpid");
	return status;
}

#endif
