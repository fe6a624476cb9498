// SPDX-License-Identifier: MIT
/* Files, folders and mapped memory. */
#include <inttypes.h>

#include "os/file.h"
#include "os/process.h"
#include "os/windows/system.h"

#define LONG_PATH_PREFIX "\\\\?\\"

wchar_t *hwt_wide(const char *text)
{
	int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
	wchar_t *wide = count ? calloc((size_t)count, sizeof(*wide)) : NULL;

	if (wide)
		MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
	else
		errno = count ? ENOMEM : EILSEQ;
	return wide;
}

char *hwt_narrow(const wchar_t *text)
{
	int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
	char *narrow = malloc((size_t)size);

	if (narrow)
		WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
	return narrow;
}

/* On Windows such a path is below the current drive's top folder, where anyone may make files. */
wchar_t *hwt_wide_path(const char *path)
{
	static const char *const folders[] = { "/dev/", "/proc/", "/run/", "/sys/",
					       "/var/lib/hwtally/" };

	if (strcmp(path, "/dev/null") == 0)
		return hwt_wide("NUL");
	for (size_t i = 0; i < HWT_ARRAY_SIZE(folders); i++) {
		if (strncmp(path, folders[i], strlen(folders[i])) == 0) {
			errno = ENOENT;
			return NULL;
		}
	}
	return hwt_wide(path);
}

static char *draft_beside(const char *path)
{
	size_t folder = strlen(path);

	while (folder && !strchr("/\\:", path[folder - 1]))
		folder--;
	return hwt_format("%.*s.hwtally-%d-%" PRIx64, (int)folder, path, hwt_process_id(),
			  hwt_now_ns());
}

/* The first call keeps the old file's permissions, and works while we have that file open. */
static int put_in_place(const char *draft, const char *path)
{
	wchar_t *from hwt_auto_free = hwt_wide_path(draft), *to hwt_auto_free = hwt_wide_path(path);

	if (!from || !to)
		return -errno;
	if (ReplaceFileW(to, from, NULL, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL) ||
	    MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
		return 0;
	return hwt_windows_error();
}

int hwt_replace_file(const char *path, mode_t mode, int (*fill)(FILE *out, void *context),
		     void *context)
{
	char *draft hwt_auto_free = draft_beside(path);
	FILE *out = draft ? fopen(draft, "wx") : NULL;
	int err;

	if (!out)
		return draft ? -errno : -ENOMEM;
	err = fill(out, context);
	if (!err && (fflush(out) || _commit(fileno(out))))
		err = -errno;
	fclose(out);
	err = err ?: put_in_place(draft, path);
	if (err)
		unlink(draft);
	return err;
}

bool hwt_names_descriptor(const char *path)
{
	return false;
}

int hwt_save_file(const char *path, int (*fill)(FILE *out, void *context), void *context)
{
	char *real hwt_auto_free = NULL;
	int fd = open(path, O_WRONLY), err;
	struct stat old;
	FILE *out;

	if (fd < 0)
		return errno == ENOENT ? hwt_replace_file(path, 0, fill, context) : -errno;
	if (fstat(fd, &old) == 0 && S_ISREG(old.st_mode)) {
		close(fd);
		return hwt_real_path(&real, path) ?: hwt_replace_file(real, 0, fill, context);
	}
	out = fdopen(fd, "wb");
	if (!out) {
		close(fd);
		return -ENOMEM;
	}
	err = fill(out, context);
	return fclose(out) && !err ? -errno : err;
}

int hwt_file_info(const char *path, struct hwt_file_info *info)
{
	size_t length = strlen(path);
	struct stat file;

	if (stat(path, &file))
		return -errno;
	if (info)
		*info = (struct hwt_file_info){
			.folder = S_ISDIR(file.st_mode),
			.executable = length > 4 && strcasecmp(path + length - 4, ".exe") == 0,
			.device = file.st_dev,
			.inode = file.st_ino,
			.modified_ns = (uint64_t)file.st_mtim.tv_sec * HWT_NS_PER_SECOND +
				       (uint64_t)file.st_mtim.tv_nsec,
			.regular = S_ISREG(file.st_mode),
		};
	return 0;
}

uint64_t hwt_file_stamp(const char *path)
{
	struct hwt_file_info info = { 0 };

	return hwt_file_info(path, &info) || !info.regular ? 0 : info.inode + info.modified_ns;
}

/* Windows takes either slash, and the rest of hwtally knows only the forward one. */
static int give_path(char **path, const wchar_t *wide)
{
	const size_t prefix = strlen(LONG_PATH_PREFIX);
	char *text = *path = hwt_narrow(wide);

	if (!text)
		return -ENOMEM;
	if (strncmp(text, LONG_PATH_PREFIX "UNC\\", prefix + 4) == 0)
		memmove(text + 1, text + prefix + 3, strlen(text + prefix + 3) + 1);
	else if (strncmp(text, LONG_PATH_PREFIX, prefix) == 0)
		memmove(text, text + prefix, strlen(text + prefix) + 1);
	while ((text = strchr(text, '\\')))
		*text = '/';
	return 0;
}

int hwt_real_path(char **real, const char *path)
{
	wchar_t *wide hwt_auto_free = hwt_wide_path(path), final[PATH_MAX];
	HANDLE file;
	DWORD length;

	*real = NULL;
	if (!wide)
		return -errno;
	file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
			   OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
	if (file == INVALID_HANDLE_VALUE)
		return hwt_windows_error();
	length = GetFinalPathNameByHandleW(file, final, PATH_MAX, 0) ?:
			 GetFullPathNameW(wide, PATH_MAX, final, NULL);
	CloseHandle(file);
	return length && length < PATH_MAX ? give_path(real, final) : -ENAMETOOLONG;
}

int hwt_own_program(char **path)
{
	wchar_t wide[PATH_MAX];

	return GetModuleFileNameW(NULL, wide, PATH_MAX) ? give_path(path, wide) :
							  hwt_windows_error();
}

char *hwt_find_program(const char *name)
{
	wchar_t *wide hwt_auto_free = hwt_wide_path(name), found[PATH_MAX];
	DWORD length = wide ? SearchPathW(NULL, wide, L".exe", PATH_MAX, found, NULL) : 0;
	char *path = NULL;

	if (length && length < PATH_MAX)
		give_path(&path, found);
	return path;
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static int read_folder(const char *path, char ***found, size_t *count)
{
	char *pattern hwt_auto_free = hwt_format("%s/*", path);
	wchar_t *wide hwt_auto_free = pattern ? hwt_wide_path(pattern) : NULL;
	WIN32_FIND_DATAW entry;
	HANDLE search;
	int err = 0;

	if (!wide)
		return -errno;
	search = FindFirstFileW(wide, &entry);
	if (search == INVALID_HANDLE_VALUE)
		return hwt_windows_error();
	do {
		if (entry.cFileName[0] != '.')
			err = hwt_append_owned(*found, *count, hwt_narrow(entry.cFileName));
	} while (!err && FindNextFileW(search, &entry));
	if (!err && GetLastError() != ERROR_NO_MORE_FILES)
		err = hwt_windows_error();
	FindClose(search);
	return err;
}

int hwt_list_folder(char ***names, const char *path)
{
	char **found hwt_auto_free = NULL, *next;
	size_t count = 0, size = 1;
	int err = read_folder(path, &found, &count);

	qsort(found, count, sizeof(*found), by_version);
	for (size_t i = 0; i < count; i++)
		size += sizeof(char *) + strlen(found[i]) + 1;
	*names = err ? NULL : malloc(size);
	next = *names ? (char *)(*names + count) : NULL;
	for (size_t i = 0; i < count; i++) {
		if (next)
			next = stpcpy((*names)[i] = next, found[i]) + 1;
		free(found[i]);
	}
	return *names ? (int)count : err ?: -ENOMEM;
}

void hwt_make_parents(char *path, bool for_all)
{
	for (char *slash = path; (slash = strpbrk(slash + 1, "/\\"));) {
		char *folder hwt_auto_free = strndup(path, (size_t)(slash + 1 - path));
		wchar_t *wide hwt_auto_free = folder ? hwt_wide_path(folder) : NULL;

		if (wide)
			CreateDirectoryW(wide, NULL);
	}
}

void hwt_close_fd(int fd)
{
	if (fd >= HWT_FIRST_HANDLE)
		CloseHandle(hwt_handle_of(fd));
	else if (fd >= 0)
		close(fd);
}

size_t hwt_page_size(void)
{
	SYSTEM_INFO system;

	GetSystemInfo(&system);
	return system.dwPageSize;
}

uint64_t hwt_memory_size(void)
{
	MEMORYSTATUSEX memory = { sizeof(memory) };

	return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

int hwt_map_memory(void **memory, size_t size, enum hwt_memory kind)
{
	*memory = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
	return *memory ? 0 : -ENOMEM;
}

/* It is a copy, as a mapped file could not be replaced meanwhile. */
int hwt_map_file(void **memory, size_t *size, const char *path)
{
	int fd = open(path, O_RDONLY), err = -EINVAL;
	struct stat file;

	if (fd < 0)
		return -errno;
	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_size) {
		*size = (size_t)file.st_size;
		err = hwt_map_memory(memory, *size, HWT_SMALL_PAGES);
	}
	if (!err && pread(fd, *memory, *size, 0) != file.st_size) {
		hwt_unmap(*memory, *size);
		*memory = NULL;
		err = -EIO;
	}
	close(fd);
	return err;
}

void hwt_unmap(const volatile void *memory, size_t size)
{
	if (memory)
		VirtualFree((void *)memory, 0, MEM_RELEASE);
}
