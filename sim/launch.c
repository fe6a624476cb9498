// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starting a program and following its execs, without Valgrind's launcher and preloaded library.
 * Those would put their paths in the program's environment, and so change its count.
 */
#include "sim.h"

#define LAUNCHER OWN_FILE /* the core wants a name, but we make the exec ourselves */
#define PRELOAD "LD_PRELOAD="
#define AT_EXECFN 31
#define W_OK 2
#define MAX_STACK (sizeof(void *) == 8 ? 1UL << 30 : 1UL << 28)

#if defined(VGA_amd64)
#define OWN_MACHINE EM_X86_64
#define SIBLING_MACHINE EM_386 /* that of the other simulator in the folder */
#elif defined(VGA_x86)
#define OWN_MACHINE EM_386
#define SIBLING_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#define SIBLING_MACHINE NOT_ELF
#endif

static const char *const core_options[] = {
	"--tool=hwtally",	    "--command-line-only=yes", "--quiet",
	"--sigill-diagnostics=yes", "--trace-children=yes",    "--vgdb=no",
	"--fair-sched=try", /* a thread that gives way does not get the next turn too */
	"--run-libc-freeres=no",    "--run-cxx-freeres=no",
};

static char own_folder[VKI_PATH_MAX];
static char **own_envp;
static int log_fd = -1;
static const char *command_path;
static struct program program;

size_t count_words(char *const *words)
{
	size_t count = 0;

	while (words && words[count])
		count++;
	return count;
}

static char *join(const char *first, const char *second)
{
	char *text = VG_(malloc)("join", VG_(strlen)(first) + VG_(strlen)(second) + 1);

	return VG_(strcat)(VG_(strcpy)(text, first), second);
}

static XArray *new_words(void)
{
	return VG_(newXA)(VG_(malloc), "words", VG_(free), sizeof(char *));
}

static void add_words(XArray *list, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		VG_(addToXA)(list, &words[i]);
}

static void add_word(XArray *list, const char *word)
{
	add_words(list, &word, 1);
}

static void add_command(XArray *list, const char *first, char **arguments)
{
	add_word(list, "--");
	add_word(list, first);
	add_words(list, (const char **)arguments, count_words(arguments) + 1);
}

/* The core cannot start without one. Ours is closed to a process that has become another user. */
static const char *temporary_folder(void)
{
	const char *folders[] = { options.folder, REAL(VG_(getenv))("TMPDIR") };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (folders[i] && !sr_isError(core_syscall(__NR_faccessat, VKI_AT_FDCWD,
							   (UWord)folders[i], W_OK)))
			return folders[i];
	return "/tmp";
}

HChar *WRAP(VG_(getenv))(const HChar *name)
{
	static char usual_path[] = "/bin:/usr/bin"; /* as execvp() has it; the core writes in it */

	if (VG_STREQ(name, "VALGRIND_LAUNCHER"))
		return LAUNCHER;
	if (VG_STREQ(name, "VALGRIND_LIB"))
		return "/nonexistent";
	if (VG_STREQ(name, "TMPDIR") && options.folder)
		return (HChar *)temporary_folder();
	if (VG_STREQ(name, "PATH"))
		return REAL(VG_(getenv))(name) ?: usual_path;
	return REAL(VG_(getenv))(name);
}

/* Reading debug information is most of Valgrind's start, and it gives up on some that is valid. */
ULong WRAP(VG_(di_notify_mmap))(Addr address, Bool own, Int fd)
{
	return 0;
}

/* The core takes one word as both the program's file and its argv[0], and we give it the latter. */
const HChar *WRAP(VG_(find_executable))(const HChar *name)
{
	if (program.machine != NOT_ELF && VG_STREQ(name, program.argv[0]))
		return program.path;
	return REAL(VG_(find_executable))(name);
}

/* Returns only if there is no such simulator. */
static SysRes run_simulator(enum elf_machine machine, char **argv, char **envp)
{
	argv[0] = join(own_folder, machine == EM_386 ? HWT_SIM_PROGRAM_X86 : HWT_SIM_PROGRAM);
	return core_syscall(__NR_execve, (UWord)argv[0], (UWord)argv, (UWord)envp);
}

static void find_own_folder(const char *name)
{
	char *slash;

	if (VG_(readlink)(LAUNCHER, own_folder, sizeof(own_folder) - 1) <= 0)
		VG_(strncpy)(own_folder, name, sizeof(own_folder) - 1);
	slash = VG_(strrchr)(own_folder, '/');
	*(slash ? slash + 1 : own_folder) = '\0';
}

/* The core complains of a program that it cannot load before it has read its options. */
static void open_log(void)
{
	log_fd = VG_(fd_open)(join(options.folder, "/" HWT_SIM_LOG),
			      VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0600);
	VG_(log_output_sink) = log_fd;
}

static void add_option(XArray *list, const char *name, long value)
{
	char text[64];

	VG_(sprintf)(text, "--%s=%ld", name, value);
	add_word(list, VG_(strdup)("option", text));
}

/* Left to itself, the core gives 16 MiB at most, whatever `ulimit -s` allows. */
static long stack_size(void)
{
	struct vki_rlimit limit = { 0 };

	VG_(getrlimit)(VKI_RLIMIT_STACK, &limit);
	return (long)VG_MIN(limit.rlim_cur, MAX_STACK);
}

static void start_core(char *name, char **command)
{
	XArray *argv = new_words();

	add_word(argv, name);
	add_words(argv, core_options, ARRAY_SIZE(core_options));
	add_option(argv, "log-fd", log_fd);
	add_option(argv, "max-threads", options.max_threads + 1);
	add_option(argv, "main-stacksize", stack_size());
	add_command(argv, command[0], command + 1);
	REAL(VG_(split_up_argv))(VG_(sizeXA)(argv) - 1, VG_(indexXA)(argv, 0));
}

/* This is the first that we hear from the core. */
void WRAP(VG_(split_up_argv))(Int argc, HChar **argv)
{
	char **command = options_parse(argv);
	const char *found = REAL(VG_(find_executable))(command[0]);
	bool foreign;

	command_path = found ? join(found, "") : NULL;
	program = program_find(command_path, options.exec_name ?: command[0], command + 1);
	foreign = program.machine != NOT_ELF && program.machine != OWN_MACHINE;
	own_envp = argv + argc + 1;
	find_own_folder(argv[0]);
	if (foreign && program.machine == SIBLING_MACHINE)
		run_simulator(program.machine, argv, own_envp);
	if (!image_start(options.exec_name ? HWT_SIM_EXEC : HWT_SIM_COMMAND, command[0]) &&
	    !options.exec_name) {
		VG_(printf)(HWT_SIM_PROGRAM ": cannot write in %s\n", options.folder);
		VG_(exit)(125);
	}
	open_log();
	if (foreign) {
		image_flag(HWT_SIM_FOREIGN_PROGRAM);
		VG_(fmsg)("%s: there is no simulator for its architecture\n", command[0]);
		VG_(exit)(126);
	}
	start_core(argv[0], program.machine == NOT_ELF ? command : program.argv);
}

/* The core has put its library first in each LD_PRELOAD, or else added that variable last. */
static void remove_preload(char **envp)
{
	UWord *auxv = VG_(client_auxv), *end = auxv;
	bool added = false;

	for (; *envp; envp++) {
		char *value = *envp + VG_(strlen)(PRELOAD), *rest;

		if (VG_(strncmp)(*envp, PRELOAD, VG_(strlen)(PRELOAD)) != 0)
			continue;
		rest = VG_(strchr)(value, ':');
		if (rest)
			VG_(memmove)(value, rest + 1, VG_(strlen)(rest));
		added = !rest;
	}
	if (!added)
		return;
	while (*end)
		end += 2;
	envp[-1] = NULL;
	VG_(client_auxv) = VG_(memmove)(auxv - 1, auxv, (end + 2 - auxv) * sizeof(*auxv));
}

/* Some programs find their own file through AT_EXECFN, where the core has put argv[0]. */
static void restore_path(UWord *auxv)
{
	SysRes page;

	while (*auxv && *auxv != AT_EXECFN)
		auxv += 2;
	if (!*auxv || !command_path || VG_STREQ((char *)auxv[1], command_path))
		return;
	page = VG_(am_mmap_anon_float_client)(VKI_PATH_MAX, VKI_PROT_READ | VKI_PROT_WRITE);
	if (!sr_isError(page))
		auxv[1] = (UWord)VG_(strncpy)((char *)sr_Res(page), command_path, VKI_PATH_MAX - 1);
}

/* The core is about to take the log from its options, and expects to have had none. */
void launch_hand_over_log(void)
{
	VG_(log_output_sink) = 2;
}

/* The program is loaded, and its stack is made. */
void launch_finish(void)
{
	if (log_fd >= 0)
		VG_(close)(log_fd); /* the core has a copy, out of the program's reach */
	remove_preload(VG_(client_envp));
	restore_path(VG_(client_auxv));
	features_compare((UWord *)(own_envp + count_words(own_envp) + 1), VG_(client_auxv));
	core_syscall(__NR_prctl, VKI_PR_SET_NAME, (UWord)VG_(basename)(image->program), 0);
	image->state = HWT_SIM_RUNNING;
}

/* `command` is the path, then the arguments. The other threads have ended by now. */
static SysRes follow_exec(char **command)
{
	const struct exec *exec = exec_current();
	const char *path = exec_path(command[0]);
	XArray *argv = new_words();
	SysRes result;

	add_word(argv, NULL);
	add_words(argv, (const char **)options.words, options.word_count);
	add_word(argv, join("--exec=", exec->argv && exec->argv[0] ? exec->argv[0] : ""));
	add_command(argv, join(VG_(strchr)(path, '/') ? "" : "./", path), command + 1);
	profile_finish();
	exec_pass_limits();
	image->state = HWT_SIM_EXECED;
	result = run_simulator(OWN_MACHINE, VG_(indexXA)(argv, 0), exec->envp);
	image->state = HWT_SIM_RUNNING;
	return result;
}

SysRes WRAP(VG_(do_syscall))(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f,
			     UWord g, UWord h)
{
	if (number == __NR_execve && VG_STREQ((char *)a, LAUNCHER))
		return follow_exec((char **)b + 1 + VG_(sizeXA)(VG_(args_for_valgrind)));
	return REAL(VG_(do_syscall))(number, a, b, c, d, e, f, g, h);
}
