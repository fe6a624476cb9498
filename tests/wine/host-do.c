// SPDX-License-Identifier: MIT
/* Takes steps, one for each argument. README.md lists them. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#include <winioctl.h>
#include <winternl.h>

#include "host.h"

static void check(bool done, const char *what)
{
	if (!done) {
		fprintf(stderr, "host-do: %s: error %lu\n", what, GetLastError());
		exit(99);
	}
}

static void start_host(const char *path)
{
	SC_HANDLE manager = OpenSCManagerA(NULL, NULL, SC_MANAGER_ALL_ACCESS);
	SC_HANDLE service = CreateServiceA(
		manager, "host", NULL, SERVICE_ALL_ACCESS, SERVICE_KERNEL_DRIVER,
		SERVICE_DEMAND_START, SERVICE_ERROR_NORMAL, path, NULL, NULL, NULL, NULL, NULL);

	/* An earlier start of Wine has made it. */
	if (!service)
		service = OpenServiceA(manager, "host", SERVICE_ALL_ACCESS);
	check(service && StartServiceA(service, 0, NULL), path);
}

static HANDLE open_file(const char *path)
{
	HANDLE file =
		CreateFileA(path, GENERIC_WRITE, FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);

	check(file != INVALID_HANDLE_VALUE, path);
	return file;
}

static void tell_host(char *command)
{
	static char events[EVENTS_SIZE];
	HANDLE host = open_file("\\\\.\\host");
	DWORD size;

	check(DeviceIoControl(host, HOST_COMMAND, command, strlen(command) + 1, events,
			      sizeof(events), &size, NULL),
	      command);
	fwrite(events, 1, size, stdout);
	CloseHandle(host);
}

static void tell_model(const char *commands)
{
	HANDLE control = open_file(MODEL_FOLDER "control");
	DWORD size;

	check(WriteFile(control, commands, strlen(commands), &size, NULL), commands);
	CloseHandle(control);
}

static void print_controls(void)
{
	FILE *file = fopen(MODEL_FOLDER "controls", "rb");

	check(file, "the controls");
	for (int c; (c = getc(file)) != EOF;)
		putchar(c);
	fclose(file);
}

static void print_affinity(void)
{
	DWORD_PTR own, all;

	check(GetProcessAffinityMask(GetCurrentProcess(), &own, &all), "the affinity");
	printf("%#lx\n", (unsigned long)own);
}

static void terminate_parent(void)
{
	PROCESS_BASIC_INFORMATION self;
	HANDLE parent;

	NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &self, sizeof(self),
				  NULL);
	parent = OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)self.InheritedFromUniqueProcessId);
	check(parent && TerminateProcess(parent, 9), "TerminateProcess");
}

/* Wine's own handler would exit with 0. */
static BOOL WINAPI end_as_on_windows(DWORD kind)
{
	ExitProcess(STATUS_CONTROL_C_EXIT);
}

static void interrupt(void)
{
	SetConsoleCtrlHandler(end_as_on_windows, TRUE);
	check(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), "Ctrl-C");
	Sleep(INFINITE);
}

/* A test has no terminal, and Ctrl-C needs a console. */
static void run_on_console(char *command)
{
	STARTUPINFOA startup = { sizeof(startup) };
	PROCESS_INFORMATION process;
	DWORD status;

	check(CreateProcessA(NULL, command, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL,
			     &startup, &process),
	      command);
	WaitForSingleObject(process.hProcess, INFINITE);
	check(GetExitCodeProcess(process.hProcess, &status), command);
	exit((int)status);
}

int main(int argc, char **argv)
{
	_setmode(_fileno(stdout), _O_BINARY);
	for (int i = 1; i < argc; i++) {
		if (strncmp(argv[i], "start ", 6) == 0)
			start_host(argv[i] + 6);
		else if (strncmp(argv[i], "model ", 6) == 0)
			tell_model(argv[i] + 6);
		else if (strncmp(argv[i], "console ", 8) == 0)
			run_on_console(argv[i] + 8);
		else if (strcmp(argv[i], "controls") == 0)
			print_controls();
		else if (strcmp(argv[i], "affinity") == 0)
			print_affinity();
		else if (strcmp(argv[i], "interrupt") == 0)
			interrupt();
		else if (strcmp(argv[i], "terminate-parent") == 0)
			terminate_parent();
		else
			tell_host(argv[i]);
		fflush(stdout);
	}
	return 0;
}
