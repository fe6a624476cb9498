// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The files of the running image. Its counts are a shared mapping, so they outlast any end of the
 * process. No descriptor stays open for the program to close.
 */
#include <config.h>

#include "sim.h"

#define NO_RECORD UINT32_MAX
#define FIRST_SIZE 4096
#define RLIMIT_FSIZE 1

struct hwt_sim_image *image;

static size_t mapped;		/* bytes; 0 if the image has no file */
static char stem[VKI_PATH_MAX]; /* the files' path without its suffix */

static struct hwt_sim_image unwritten_image;
static struct hwt_sim_thread unwritten_thread;

static const char *path_of(const char *suffix)
{
	static char path[sizeof(stem) + 16];

	VG_(sprintf)(path, "%s%s", stem, suffix);
	return path;
}

static SysRes open_file(const char *suffix, int flags)
{
	return VG_(open)(path_of(suffix), flags | VKI_O_RDWR, 0600);
}

/* To write past the limit on a file's size would send the program a signal. */
static bool has_room(int fd, size_t size)
{
	struct vki_rlimit limit;

	return VG_(getrlimit)(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == VKI_RLIM_INFINITY ||
	       (uint64_t)VG_(lseek)(fd, 0, VKI_SEEK_END) + size <= limit.rlim_cur;
}

bool write_whole(int fd, const void *data, size_t size)
{
	return has_room(fd, size) && VG_(write)(fd, data, size) == (Int)size;
}

bool image_append(const char *suffix, const void *data, size_t size)
{
	SysRes file = open_file(suffix, VKI_O_CREAT | VKI_O_APPEND);
	bool written;

	if (sr_isError(file))
		return false;
	core_syscall(__NR_fchmod, sr_Res(file), 0600, 0); /* whatever the program's umask */
	written = write_whole(sr_Res(file), data, size);
	VG_(close)(sr_Res(file));
	return written;
}

/* The zeros are written, because a hole that cannot be filled later would raise SIGBUS. */
static struct hwt_sim_image *extend_file(int fd, size_t from, size_t to)
{
	static const char zeros[FIRST_SIZE];
	SysRes mapping;

	for (size_t size = from; size < to; size += sizeof(zeros))
		if (!write_whole(fd, zeros, sizeof(zeros)))
			return NULL;
	mapping =
		VG_(am_shared_mmap_file_float_valgrind)(to, VKI_PROT_READ | VKI_PROT_WRITE, fd, 0);
	return sr_isError(mapping) ? NULL : (void *)sr_Res(mapping);
}

static void replace_image(struct hwt_sim_image *next, size_t size)
{
	if (mapped)
		VG_(am_munmap_valgrind)((Addr)image, VG_PGROUNDUP(mapped));
	image = next;
	mapped = size;
}

static struct hwt_sim_image *create_file(void)
{
	struct hwt_sim_image *created;
	unsigned int number = 0;
	SysRes file;

	do {
		VG_(snprintf)
		(stem, sizeof(stem), "%s/%d.%u", options.folder, VG_(getpid)(), number++);
		file = open_file(HWT_SIM_COUNTS, VKI_O_CREAT | VKI_O_EXCL);
	} while (sr_isError(file) && sr_Err(file) == VKI_EEXIST);
	if (sr_isError(file))
		return NULL;
	core_syscall(__NR_fchmod, sr_Res(file), 0600, 0);
	created = extend_file(sr_Res(file), 0, FIRST_SIZE);
	VG_(close)(sr_Res(file));
	if (!created)
		VG_(unlink)(path_of(HWT_SIM_COUNTS));
	return created;
}

/* Without a file the program still runs, and the image before it shows that one is missing. */
static bool start(struct hwt_sim_image *header)
{
	struct hwt_sim_image *created = create_file();

	if (!created && image)
		image_flag(HWT_SIM_LOST_COUNTS);
	replace_image(created ?: &unwritten_image, created ? FIRST_SIZE : 0);
	header->version = HWT_SIM_VERSION;
	header->costs = options.costs;
	header->pid = VG_(getpid)();
	header->parent = VG_(getppid)();
	header->bits = 8 * sizeof(void *);
	VG_(strncpy)(header->valgrind, VERSION, sizeof(header->valgrind) - 1);
	VG_(strncpy)(header->caches, options.description, sizeof(header->caches) - 1);
	*image = *header;
	__atomic_thread_fence(__ATOMIC_RELEASE);
	image->magic = HWT_SIM_MAGIC;
	return created;
}

bool image_start(enum hwt_sim_origin origin, const char *program)
{
	struct hwt_sim_image header = { .origin = origin, .state = HWT_SIM_LOADING };

	VG_(strncpy)(header.program, program, sizeof(header.program) - 1);
	return start(&header);
}

void image_fork(void)
{
	struct hwt_sim_image header = {
		.origin = HWT_SIM_FORK,
		.state = HWT_SIM_RUNNING,
	};

	VG_(strcpy)(header.program, image->program);
	VG_(strcpy)(header.hidden_features, image->hidden_features);
	start(&header);
}

/* A child may be flagging its parent's image at the same time. */
void image_flag(enum hwt_sim_flag flag)
{
	__atomic_fetch_or(&image->flags, flag, __ATOMIC_RELAXED);
}

void image_note_refusal(UInt syscall)
{
	if (!(image->flags & HWT_SIM_UNKNOWN_SYSCALL))
		image->unknown_syscall = syscall;
	image_flag(HWT_SIM_UNKNOWN_SYSCALL);
}

static bool grow(void)
{
	SysRes file = open_file(HWT_SIM_COUNTS, VKI_O_APPEND);
	struct hwt_sim_image *grown;

	if (sr_isError(file))
		return false;
	grown = extend_file(sr_Res(file), mapped, 2 * mapped);
	VG_(close)(sr_Res(file));
	if (grown)
		replace_image(grown, 2 * mapped);
	return grown;
}

uint32_t image_add_thread(void)
{
	size_t size = sizeof(*image) + (image->threads + 1) * sizeof(struct hwt_sim_thread);

	if (size <= mapped || (mapped && !(image->flags & HWT_SIM_LOST_COUNTS) && grow()))
		return image->threads++;
	image_flag(HWT_SIM_LOST_COUNTS);
	if (options.profile)
		image_flag(HWT_SIM_LOST_PROFILE);
	return NO_RECORD;
}

struct hwt_sim_thread *image_thread(uint32_t index)
{
	return index == NO_RECORD ? &unwritten_thread :
				    (struct hwt_sim_thread *)(image + 1) + index;
}
