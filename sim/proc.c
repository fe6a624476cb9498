// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A program's list of its own mappings. The kernel's list names the simulator and the file of
 * counts, so the work of reading it would depend on where those are. Every Rust program reads it at
 * its start.
 */
#include "sim.h"

#define MFD_CLOEXEC 1
#define O_CLOEXEC 02000000

static bool is_own_list(const char *path)
{
	char by_number[32];

	if (VG_(strncmp)(path, "/proc/", 6) != 0)
		return false;
	VG_(sprintf)(by_number, "/proc/%d/maps", VG_(getpid)());
	return VG_STREQ(path, "/proc/self/maps") || VG_STREQ(path, "/proc/thread-self/maps") ||
	       VG_STREQ(path, by_number);
}

static bool is_programs(Addr address)
{
	const NSegment *segment = VG_(am_find_nsegment)(address);

	return segment && segment->kind & (SkAnonC | SkFileC | SkShmC);
}

/* A line starts with "START-END". The kernel may have joined a mapping of ours to the program's. */
static bool shows_program(const char *line)
{
	char *rest;
	Addr start = VG_(strtoull16)(line, &rest), end = VG_(strtoull16)(rest + 1, NULL);

	return is_programs(start) || is_programs(end - 1);
}

static bool copy_lines(int from, int to)
{
	static char text[2 * VKI_PATH_MAX];
	size_t kept = 0;
	int length;

	while ((length = VG_(read)(from, text + kept, sizeof(text) - 1 - kept)) > 0) {
		char *line = text, *end;

		text[kept + length] = '\0';
		for (; (end = VG_(strchr)(line, '\n')); line = end + 1)
			if (shows_program(line) && !write_whole(to, line, (size_t)(end + 1 - line)))
				return false;
		kept = VG_(strlen)(line);
		VG_(memmove)(text, line, kept);
	}
	return length == 0 && !kept;
}

/* Puts a copy without the simulator's lines in the place of `fd`, or else leaves that as it was. */
void proc_note_open(const char *path, int fd)
{
	SysRes copy;

	if (!is_own_list(path))
		return;
	copy = core_syscall(__NR_memfd_create, (UWord) "maps", MFD_CLOEXEC, 0);
	if (sr_isError(copy))
		return;
	if (copy_lines(fd, sr_Res(copy)))
		core_syscall(__NR_dup3, sr_Res(copy), fd,
			     sr_Res(core_syscall(__NR_fcntl, fd, VKI_F_GETFD, 0)) ? O_CLOEXEC : 0);
	VG_(close)(sr_Res(copy));
	VG_(lseek)(fd, 0, VKI_SEEK_SET);
}
