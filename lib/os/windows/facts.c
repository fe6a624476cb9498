// SPDX-License-Identifier: MIT
/* The few facts that Windows gives, under the names that os/paths.h has for them. */
#include "os/file.h"
#include "os/paths.h"
#include "os/windows/driver.h"
#include "os/windows/system.h"

/* Of NtQuerySystemInformation(): SystemCodeIntegrityInformation, and two of its options. */
#define CODE_INTEGRITY_CLASS 103
#define TEST_SIGNING 0x2
#define MEMORY_INTEGRITY 0x400

#define DEVICE_GUARD_KEY "SYSTEM\\CurrentControlSet\\Control\\DeviceGuard"

/* The driver's CPUs are those that can be counted. */
static int list_cpus(char **text)
{
	int count = hwt_driver_cpu_count();

	return hwt_append_string(text, "0-%d", (count > 0 ? count : hwt_cpu_count()) - 1);
}

/* GetVersionEx() answers with whatever release the program's manifest names. */
static int name_release(char **text)
{
	LONG(WINAPI * get)(OSVERSIONINFOW *) = hwt_system_function("ntdll", "RtlGetVersion");
	OSVERSIONINFOW version = { sizeof(version) };

	if (!get || get(&version))
		return -EIO;
	return hwt_append_string(text, "%lu.%lu.%lu", version.dwMajorVersion,
				 version.dwMinorVersion, version.dwBuildNumber);
}

/* Gives 1 or 0, or a negative errno. */
static int integrity_option(ULONG option)
{
	LONG(WINAPI * query)
	(int, void *, ULONG, ULONG *) = hwt_system_function("ntdll", "NtQuerySystemInformation");
	struct {
		ULONG size, options;
	} integrity = { sizeof(integrity) };

	if (!query || query(CODE_INTEGRITY_CLASS, &integrity, sizeof(integrity), NULL))
		return -EIO;
	return (integrity.options & option) != 0;
}

static int give_switch(char **text, int on)
{
	return on < 0 ? on : hwt_set_string(text, on ? "on" : "off");
}

static int find_test_signing(char **text)
{
	return give_switch(text, integrity_option(TEST_SIGNING));
}

/* Memory integrity runs only under it. Without that, only the request for it can be seen. */
static int find_vbs(char **text)
{
	DWORD wanted = 0, size = sizeof(wanted);

	RegGetValueA(HKEY_LOCAL_MACHINE, DEVICE_GUARD_KEY, "EnableVirtualizationBasedSecurity",
		     RRF_RT_REG_DWORD, NULL, &wanted, &size);
	return give_switch(text, wanted ? 1 : integrity_option(MEMORY_INTEGRITY));
}

static int find_elevation(char **text)
{
	TOKEN_ELEVATION elevation;
	HANDLE token;
	DWORD size;
	bool known;

	if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
		return hwt_windows_error();
	known = GetTokenInformation(token, TokenElevation, &elevation, sizeof(elevation), &size);
	CloseHandle(token);
	return give_switch(text, known ? elevation.TokenIsElevated != 0 : -EIO);
}

int hwt_read_file(char **text, const char *path)
{
	static const struct {
		const char *name;
		int (*find)(char **text);
	} facts[] = {
		{ HWT_CPU_DIR "/online", list_cpus },
		{ HWT_WINDOWS_RELEASE, name_release },
		{ HWT_WINDOWS_ELEVATED, find_elevation },
		{ HWT_WINDOWS_TEST_SIGNING, find_test_signing },
		{ HWT_WINDOWS_VBS, find_vbs },
	};

	*text = NULL;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(facts); i++)
		if (strcmp(facts[i].name, path) == 0)
			return facts[i].find(text);
	return -ENOENT;
}

int hwt_write_file(const char *path, const char *text)
{
	int fd = hwt_open_device(path, O_RDWR);

	hwt_close_fd(fd);
	return HWT_MIN(fd, 0);
}
