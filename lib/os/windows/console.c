// SPDX-License-Identifier: MIT
/* The standard streams, and Ctrl-C as a signal. */
#include <stdatomic.h>

#include <hwtally/streams.h>

#include "os/windows/system.h"

static HANDLE changed_console;
static DWORD former_mode;
static HANDLE signalled; /* an event, which is set while a signal is pending */
static atomic_int pending;
static atomic_bool holding;

HANDLE hwt_console_of(FILE *file, DWORD *mode)
{
	HANDLE handle = (HANDLE)_get_osfhandle(fileno(file));

	return isatty(fileno(file)) && GetConsoleMode(handle, mode) ? handle : NULL;
}

/* The console outlives us, so it gets its mode back. */
static void restore_console(void)
{
	if (changed_console)
		SetConsoleMode(changed_console, former_mode);
}

static void finish_output(void)
{
	fflush(stdout);
	fflush(stderr);
	restore_console();
}

/* Windows calls this in a new thread. For all but the two keys, returning ends the process. */
static BOOL WINAPI on_control(DWORD kind)
{
	bool typed = kind == CTRL_C_EVENT || kind == CTRL_BREAK_EVENT;

	while (holding)
		Sleep(10);
	if (!signalled) {
		restore_console();
		return FALSE;
	}
	pending = typed ? SIGINT : SIGTERM;
	SetEvent(signalled);
	if (!typed)
		Sleep(INFINITE);
	return TRUE;
}

/* Files and pipes get the same bytes as on Linux, and a console is told to show colours. */
bool hwt_fill_standard_streams(void)
{
	static bool done;

	if (done)
		return true;
	done = true;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		_setmode(fd, O_BINARY);
	changed_console =
		hwt_console_of(stdout, &former_mode) ?: hwt_console_of(stderr, &former_mode);
	if (changed_console) {
		SetConsoleMode(changed_console, former_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
		atexit(finish_output);
	}
	SetConsoleCtrlHandler(on_control, TRUE);
	return true;
}

/* A console that cannot show colours is treated as a file. */
int hwt_terminal_width(FILE *file)
{
	CONSOLE_SCREEN_BUFFER_INFO screen;
	DWORD mode;
	HANDLE console = hwt_console_of(file, &mode);

	if (!console || !(mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) ||
	    !GetConsoleScreenBufferInfo(console, &screen))
		return -ENOTTY;
	return screen.srWindow.Right - screen.srWindow.Left + 1;
}

const char *hwt_output_kind(void)
{
	struct stat status;
	DWORD mode;

	if (fstat(STDOUT_FILENO, &status))
		return NULL;
	if (S_ISCHR(status.st_mode))
		return hwt_console_of(stdout, &mode) ? "terminal" : "null";
	return S_ISFIFO(status.st_mode) ? "pipe" : "file";
}

void hwt_mark_input(struct hwt_input_mark *mark)
{
	struct stat input = { 0 };

	fstat(STDIN_FILENO, &input);
	*mark = (struct hwt_input_mark){ .is_file = S_ISREG(input.st_mode) };
	if (mark->is_file)
		mark->offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (S_ISFIFO(input.st_mode))
		PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), NULL, 0, NULL,
			      (DWORD *)&mark->waiting, NULL);
}

void hwt_rewind_input(const struct hwt_input_mark *mark)
{
	if (mark->is_file)
		lseek(STDIN_FILENO, mark->offset, SEEK_SET);
}

bool hwt_release_input(struct hwt_input_mark *mark)
{
	bool used = mark->waiting;

	*mark = (struct hwt_input_mark){ 0 };
	return used;
}

int hwt_block_signals(void)
{
	hwt_fill_standard_streams();
	if (!signalled)
		signalled = CreateEventW(NULL, TRUE, FALSE, NULL);
	if (!signalled)
		return hwt_fail(hwt_windows_error(), "io-error", NULL, "cannot watch for Ctrl-C");
	return hwt_descriptor_of(signalled);
}

void hwt_hold_signals(bool hold)
{
	holding = hold;
}

/* Every process of the console gets these, so none has to be passed on. */
int hwt_next_signal(int fd, bool *typed)
{
	ResetEvent(hwt_handle_of(fd));
	if (typed)
		*typed = true;
	return atomic_exchange(&pending, 0);
}
