// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starting a program and following its execs, without Valgrind's launcher and preloaded library.
 * Those would put their paths in the program's environment, and so change its count.
 */
#include "sim.h"

#define LAUNCHER "/proc/self/exe" /* the core wants a name, but we make the exec ourselves */
#define PRELOAD "LD_PRELOAD="
#define MAX_STACK (sizeof(void *) == 8 ? 1UL << 30 : 1UL << 28)
#define X_OK 1
#define MAX_SCRIPTS 5 /* that the kernel lets run one another */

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

enum elf_machine {
	NOT_ELF,
	EM_386 = 3,
	EM_X86_64 = 62,
	EM_AARCH64 = 183
};

static const char *const core_options[] = {
	"--tool=hwtally",	    "--command-line-only=yes", "--quiet",
	"--sigill-diagnostics=yes", "--trace-children=yes",    "--vgdb=no",
	"--fair-sched=try", /* a thread that gives way does not get the next turn too */
	"--run-libc-freeres=no",    "--run-cxx-freeres=no",
};

static char own_folder[VKI_PATH_MAX];
static char **own_envp;
static const char *temporary_folder;
static int log_fd = -1;

/* What each thread last gave to exec. */
static struct exec {
	char **argv, **envp;
} * execs;

static size_t count_words(char *const *words)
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

static void add_command(XArray *list, const char *program, char **arguments)
{
	add_word(list, "--");
	add_word(list, program);
	add_words(list, (const char **)arguments, count_words(arguments) + 1);
}

HChar *WRAP(VG_(getenv))(const HChar *name)
{
	static char usual_path[] = "/bin:/usr/bin"; /* as execvp() has it; the core writes in it */

	if (VG_STREQ(name, "VALGRIND_LAUNCHER"))
		return LAUNCHER;
	if (VG_STREQ(name, "VALGRIND_LIB"))
		return "/nonexistent";
	if (VG_STREQ(name, "TMPDIR") && temporary_folder)
		return (HChar *)temporary_folder;
	if (VG_STREQ(name, "PATH"))
		return REAL(VG_(getenv))(name) ?: usual_path;
	return REAL(VG_(getenv))(name);
}

/* Reading debug information is most of Valgrind's start, and it gives up on some that is valid. */
ULong WRAP(VG_(di_notify_mmap))(Addr address, Bool own, Int fd)
{
	return 0;
}

/* The CPU that a program is for, or that the interpreter of a script is for. */
static enum elf_machine machine_of(const char *path)
{
	char head[256];

	for (int i = 0; path && i <= MAX_SCRIPTS; i++) {
		int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
		char *rest;

		if (fd < 0)
			break;
		VG_(memset)(head, 0, sizeof(head));
		VG_(read)(fd, head, sizeof(head) - 1);
		VG_(close)(fd);
		if (VG_(memcmp)(head, "\177ELF", 4) == 0)
			return (uint8_t)head[18] | (uint8_t)head[19] << 8;
		if (VG_(memcmp)(head, "#!", 2) != 0)
			break;
		path = VG_(strtok_r)(head + 2, " \t\n", &rest);
	}
	return NOT_ELF;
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
	enum elf_machine machine = machine_of(VG_(find_executable)(command[0]));
	bool foreign = machine != NOT_ELF && machine != OWN_MACHINE;

	own_envp = argv + argc + 1;
	find_own_folder(argv[0]);
	if (foreign && machine == SIBLING_MACHINE)
		run_simulator(machine, argv, own_envp);
	if (image_start(options.exec_name ? HWT_SIM_EXEC : HWT_SIM_COMMAND, command[0])) {
		temporary_folder = options.folder;
	} else if (!options.exec_name) {
		VG_(printf)(HWT_SIM_PROGRAM ": cannot write in %s\n", options.folder);
		VG_(exit)(125);
	}
	open_log();
	if (foreign) {
		image_flag(HWT_SIM_FOREIGN_PROGRAM);
		VG_(fmsg)("%s: there is no simulator for its architecture\n", command[0]);
		VG_(exit)(126);
	}
	start_core(argv[0], command);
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

/* The core gives the path as argv[0]. A script's interpreter gets that from the kernel too. */
static void restore_name(char **envp)
{
	char **argv = envp - 2 - VG_(sizeXA)(VG_(args_for_client));
	bool script = (UWord)argv[-1] != (UWord)(envp - 1 - argv);

	if (options.exec_name && !script && VG_(strlen)(options.exec_name) <= VG_(strlen)(*argv))
		VG_(strcpy)(*argv, options.exec_name);
}

/* The core is about to take the log from its options, and expects to have had none. */
void launch_hand_over_log(void)
{
	VG_(log_output_sink) = 2;
}

/* The program is loaded, and its stack is made. */
void launch_finish(void)
{
	char **envp = VG_(client_envp);

	if (log_fd >= 0)
		VG_(close)(log_fd); /* the core has a copy, out of the program's reach */
	restore_name(envp);
	remove_preload(envp);
	for (; *envp; envp++)
		image->environment_size += VG_(strlen)(*envp) + 1;
	features_compare((UWord *)(own_envp + count_words(own_envp) + 1), VG_(client_auxv));
	core_syscall(__NR_prctl, VKI_PR_SET_NAME, (UWord)VG_(basename)(VG_(args_the_exename)), 0);
	image->state = HWT_SIM_RUNNING;
}

void launch_note_exec(ThreadId tid, char **argv, char **envp)
{
	if (!execs)
		execs = VG_(malloc)("execs", (options.max_threads + 1) * sizeof(*execs));
	execs[tid] = (struct exec){ argv, envp };
}

/* The core refuses a program that is setuid or unreadable, where the kernel would run it. */
SysRes WRAP(VG_(pre_exec_check))(const HChar *path, Int *fd, Bool allow_setuid)
{
	SysRes result = REAL(VG_(pre_exec_check))(path, fd, allow_setuid);
	struct vg_stat file;

	if (sr_isError(result) && sr_Err(result) == VKI_EACCES &&
	    !sr_isError(VG_(stat)(path, &file)) && VKI_S_ISREG(file.mode) &&
	    !sr_isError(core_syscall(__NR_faccessat, VKI_AT_FDCWD, (UWord)path, X_OK)))
		image_flag(HWT_SIM_PRIVILEGED_EXEC);
	return result;
}

/* `command` is the path, then the arguments. The other threads have ended by now. */
static SysRes follow_exec(char **command)
{
	const struct exec *exec = &execs[VG_(get_running_tid)()];
	XArray *argv = new_words();
	SysRes result;

	add_word(argv, NULL);
	add_words(argv, (const char **)options.words, options.word_count);
	add_word(argv, join("--exec=", exec->argv && exec->argv[0] ? exec->argv[0] : ""));
	add_command(argv, join(VG_(strchr)(command[0], '/') ? "" : "./", command[0]), command + 1);
	profile_finish();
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
