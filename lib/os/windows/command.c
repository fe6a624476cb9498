// SPDX-License-Identifier: MIT
/* The measured command: a process that stays suspended until its counters are ready. */
#include "os/command.h"
#include "os/windows/system.h"

void hwt_command_init(struct hwt_command *command)
{
	*command = (struct hwt_command){ .socket = -1, .ended = -1, .status = -1 };
}

/* Windows hands these to cmd.exe, to which an unquoted & starts another command. */
static bool is_batch_file(const char *name)
{
	const char *ending = strrchr(name, '.') ?: "";

	return strcasecmp(ending, ".bat") == 0 || strcasecmp(ending, ".cmd") == 0;
}

/* A program cuts up its own command line. Backslashes are special only before a quote. */
static char *put_word(char *end, const char *word, bool for_batch_file)
{
	size_t backslashes = 0;

	if (*word && !strpbrk(word, for_batch_file ? " \t\n\"&|<>^()" : " \t\n\""))
		return stpcpy(end, word);
	*end++ = '"';
	do {
		if (*word == '"' || !*word) {
			backslashes += *word == '"';
			end = (char *)memset(end, '\\', backslashes) + backslashes;
		}
		backslashes = *word == '\\' ? backslashes + 1 : 0;
		*end++ = *word ?: '"';
	} while (*word++);
	return end;
}

static wchar_t *command_line(char *const *argv)
{
	char *line hwt_auto_free = NULL, *end;
	size_t size = 1;

	for (char *const *word = argv; *word; word++)
		size += 2 * strlen(*word) + strlen("\"\" ");
	end = line = calloc(size, 1);
	for (char *const *word = argv; line && *word; word++)
		end = put_word(stpcpy(end, word == argv ? "" : " "), *word, is_batch_file(*argv));
	return line ? hwt_wide(line) : NULL;
}

/* `socket` is its first thread. If it cannot be made, `status` keeps why for hwt_command_exec(). */
int hwt_command_fork(struct hwt_command *command, char *const *argv, char *const *environment)
{
	wchar_t *line hwt_auto_free = command_line(argv);
	STARTUPINFOW startup = { sizeof(startup) };
	PROCESS_INFORMATION process;

	if (environment)
		return hwt_need_linux("changing a command's environment");
	if (hwt_set_string(&command->name, argv[0]))
		return -ENOMEM;
	if (!line || !CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
				     &startup, &process)) {
		command->status = line ? -hwt_windows_error() : errno;
		return 0;
	}
	command->pid = (pid_t)process.dwProcessId;
	command->socket = hwt_descriptor_of(process.hThread);
	command->ended = hwt_descriptor_of(process.hProcess);
	return 0;
}

int hwt_command_exec(struct hwt_command *command)
{
	int err = command->status;

	if (command->pid) {
		ResumeThread(hwt_handle_of(command->socket));
		return 0;
	}
	command->exit_status = err == ENOENT ? HWT_NOT_FOUND : HWT_NOT_EXECUTABLE;
	command->status = command->exit_status << 8;
	return hwt_fail(-err, "exec-failed", NULL, "cannot run '%s': %s", command->name,
			strerror(err));
}

/* Windows has 32 bits for a status and results have 8. A failure must not become a success. */
static int shell_status(DWORD code)
{
	if (code == STATUS_CONTROL_C_EXIT)
		return 128 + SIGINT;
	return (int)HWT_MIN(code, 255);
}

int hwt_command_reap(struct hwt_command *command)
{
	HANDLE process = hwt_handle_of(command->ended);
	FILETIME start, end, kernel = { 0 }, user = { 0 };
	DWORD code = 1;

	if (!command->pid)
		return 1;
	if (WaitForSingleObject(process, 0) != WAIT_OBJECT_0)
		return 0;
	GetExitCodeProcess(process, &code);
	GetProcessTimes(process, &start, &end, &kernel, &user);
	command->pid = 0;
	command->exit_status = shell_status(code);
	command->status = command->exit_status << 8;
	command->times = (struct hwt_ring_times){ hwt_steps(user) * 100, hwt_steps(kernel) * 100 };
	hwt_close_fd(command->ended);
	command->ended = -1;
	return 1;
}

void hwt_command_close(struct hwt_command *command)
{
	if (command->pid)
		TerminateProcess(hwt_handle_of(command->ended), EXIT_FAILURE);
	hwt_close_fd(command->socket);
	hwt_close_fd(command->ended);
	free(command->name);
}

/* Windows cannot ask a process to end. */
void hwt_send_signal(int64_t pid, int number)
{
	HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)pid);

	if (process) {
		TerminateProcess(process, (UINT)(128 + number));
		CloseHandle(process);
	}
}

/* An affinity mask covers one processor group, which is the first on most machines. */
int hwt_pin(pid_t thread, const struct hwt_cpuset *cpus, struct hwt_findings *findings)
{
	HANDLE process;
	bool done;

	if (GetActiveProcessorGroupCount() > 1)
		return hwt_need_linux("--pin on a machine with more than 64 CPUs");
	if (!thread)
		return 0;
	process = OpenProcess(PROCESS_SET_INFORMATION, FALSE, (DWORD)thread);
	done = process && SetProcessAffinityMask(process, cpus->bits[0]);
	if (process)
		CloseHandle(process);
	return done ? 0 :
		      hwt_fail(-EINVAL, "cpuset", "choose other CPUs",
			       "the command is not allowed to run on those CPUs");
}

int hwt_run_program(char *const *argv, int wake_fd, bool (*woken)(void *context, int64_t pid),
		    void *context)
{
	return hwt_need_linux("running a shell's command before or after a run");
}
