// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's rules for an exec, where the core has others. The core cannot return from an exec
 * once it has begun one, so whatever the kernel would refuse must be found before.
 */
#include "sim.h"

#define X_OK 1
#define BLANKS " \t"

/* These are the kernel's limits. */
#define HEAD_SIZE 256 /* of a script's first line */
#define MAX_SCRIPTS 5 /* that run one another */
#define MAX_WORD_SIZE (32 * VKI_PAGE_SIZE)
#define MAX_WORDS_SIZE (6UL << 20)

struct head {
	enum elf_machine machine;
	char *interpreter, *argument; /* those of a script, which point into `text` */
	char text[HEAD_SIZE + 1];
};

static struct exec *execs;

/* All that follows the interpreter is one argument, without the blanks around it. */
static void split_line(struct head *head)
{
	char *end = head->text + VG_(strcspn)(head->text, "\n"), *rest;

	while (end[-1] == ' ' || end[-1] == '\t')
		end--;
	*end = '\0';
	head->interpreter = head->text + 2 + VG_(strspn)(head->text + 2, BLANKS);
	rest = head->interpreter + VG_(strcspn)(head->interpreter, BLANKS);
	if (*rest)
		head->argument = rest + VG_(strspn)(rest, BLANKS);
	*rest = '\0';
	if (!*head->interpreter)
		head->interpreter = NULL;
}

static void read_head(struct head *head, const char *path)
{
	SysRes file = VG_(open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);

	*head = (struct head){ NOT_ELF };
	if (sr_isError(file))
		return;
	VG_(read)(sr_Res(file), head->text, HEAD_SIZE);
	VG_(close)(sr_Res(file));
	if (VG_(memcmp)(head->text, "\177ELF", 4) == 0)
		head->machine = (uint8_t)head->text[18] | (uint8_t)head->text[19] << 8;
	else if (VG_(memcmp)(head->text, "#!", 2) == 0)
		split_line(head);
}

static bool may_execute(const char *path)
{
	return !sr_isError(core_syscall(__NR_faccessat, VKI_AT_FDCWD, (UWord)path, X_OK));
}

/* The machine is NOT_ELF if there is nothing to load. `path` may be NULL. */
struct program program_find(const char *path, const char *name, char **arguments)
{
	static struct head heads[MAX_SCRIPTS + 1];
	size_t count = count_words(arguments) + 1, room = 2 * ARRAY_SIZE(heads) + 1;
	char **argv = (char **)VG_(malloc)("argv", (room + count) * sizeof(*argv)) + room;

	VG_(memcpy)(argv, arguments, count * sizeof(*argv));
	*--argv = (char *)name;
	for (struct head *head = heads; path && head < heads + ARRAY_SIZE(heads); head++) {
		read_head(head, path);
		if (!head->interpreter || !may_execute(path))
			return (struct program){ path, argv, head->machine };
		*argv = (char *)path;
		if (head->argument)
			*--argv = head->argument;
		path = *--argv = head->interpreter;
	}
	return (struct program){ 0 };
}

void exec_note(ThreadId tid, struct exec exec)
{
	if (!execs)
		execs = VG_(malloc)("execs", (options.max_threads + 1) * sizeof(*execs));
	execs[tid] = exec;
}

const struct exec *exec_current(void)
{
	return &execs[VG_(get_running_tid)()];
}

/* A program that runs itself through /proc, by whichever path, would get the simulator. */
const char *exec_path(const char *path)
{
	static char own[VKI_PATH_MAX];
	struct vg_stat file, simulator;
	char link[32];
	SSizeT length;

	if (VG_(strncmp)(path, "/proc/", 6) != 0 || sr_isError(VG_(stat)(path, &file)) ||
	    sr_isError(VG_(stat)(OWN_FILE, &simulator)) || file.dev != simulator.dev ||
	    file.ino != simulator.ino)
		return path;
	VG_(sprintf)(link, "/proc/self/fd/%d", VG_(cl_exec_fd));
	length = VG_(readlink)(link, own, sizeof(own) - 1);
	own[VG_MAX(length, 0)] = '\0';
	return own;
}

static void set_soft_limit(int resource, unsigned long value)
{
	struct vki_rlimit limit;

	if (VG_(getrlimit)(resource, &limit) != 0)
		return;
	limit.rlim_cur = value;
	VG_(setrlimit)(resource, &limit);
}

/* The core only pretends to set these, so the next program would not inherit them. */
void exec_pass_limits(void)
{
	set_soft_limit(VKI_RLIMIT_NOFILE, VG_(fd_soft_limit));
	set_soft_limit(VKI_RLIMIT_STACK, VG_(client_rlimit_stack).rlim_cur);
}

/* A word that is too long by itself counts as more than all may have. */
static uint64_t size_of_words(char *const *words)
{
	uint64_t total = 0;

	for (; words && *words; words++) {
		size_t size = VG_(strlen)(*words) + 1;

		total += sizeof(*words) + (size > MAX_WORD_SIZE ? MAX_WORDS_SIZE : size);
	}
	return total;
}

static bool is_too_long(const struct exec *exec)
{
	unsigned long room = VG_MIN(VG_(client_rlimit_stack).rlim_cur / 4, MAX_WORDS_SIZE);

	return size_of_words(exec->argv) + size_of_words(exec->envp) > VG_MAX(room, MAX_WORD_SIZE);
}

/* The core refuses a program that is setuid or unreadable, where the kernel would run it. */
static SysRes check_file(const char *path, Int *fd, Bool allow_setuid)
{
	SysRes result = REAL(VG_(pre_exec_check))(path, fd, allow_setuid);
	struct vg_stat file;

	if (sr_isError(result) && sr_Err(result) == VKI_EACCES &&
	    !sr_isError(VG_(stat)(path, &file)) && VKI_S_ISREG(file.mode) && may_execute(path))
		image_flag(HWT_SIM_PRIVILEGED_EXEC);
	return result;
}

/* The core asks for a descriptor when it loads a program, and for none before an exec. */
SysRes WRAP(VG_(pre_exec_check))(const HChar *path, Int *fd, Bool allow_setuid)
{
	struct head head;
	SysRes result;

	if (fd || !execs)
		return check_file(path, fd, allow_setuid);
	path = exec_path(path);
	result = check_file(path, NULL, allow_setuid);
	/* The core runs a descriptor by its file's name, and a file in memory has none. */
	if (sr_isError(result) && sr_Err(result) == VKI_ENOENT && exec_current()->fd >= 0)
		image_note_refusal(__NR_execveat);
	if (sr_isError(result))
		return result;
	read_head(&head, path);
	if (head.interpreter)
		result = check_file(head.interpreter, NULL, allow_setuid);
	return !sr_isError(result) && is_too_long(exec_current()) ?
		       VG_(mk_SysRes_Error)(VKI_E2BIG) :
		       result;
}
