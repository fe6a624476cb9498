/* SPDX-License-Identifier: MIT */
/* The model's files, through FUSE: the devices of /dev/cpu, and those that tests use. */
#define FUSE_USE_VERSION 35

#include <err.h>
#include <errno.h>
#include <fuse.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum folder {
	NOWHERE,
	TOP,
	DEVICES,
	ONE_CPU
};

struct file {
	enum folder folder;
	const char *name;
	mode_t mode;
	unsigned int driver; /* that it needs, if any */
	/* A register device, or a text. */
	int (*read)(struct cpu *cpu, uint32_t address, uint64_t *value);
	int (*write)(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer);
	void (*print)(FILE *out);
};

/* What a path names: a file, or else a folder. */
struct node {
	enum folder folder;
	struct cpu *cpu;
	const struct file *file;
};

static void print_log(FILE *out)
{
	fflush(model.log);
	fputs(model.log_text, out);
}

static void print_reads(FILE *out)
{
	fprintf(out, "%" PRIu64 "\n", model.reads);
}

static int write_through_driver(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer)
{
	return model.lockdown || model.writes_off ? -EPERM : write_msr(cpu, address, value, writer);
}

enum {
	CONTROL_FILE,
	CPUID_FILE,
	BATCH_FILE
};

static const struct file files[] = {
	[CONTROL_FILE] = { TOP, "control", 0222 },
	[CPUID_FILE] = { ONE_CPU, "cpuid", 0444 },
	[BATCH_FILE] = { DEVICES, "msr_batch", 0666, DRIVER_MSR_SAFE },
	{ TOP, "controls", 0444, .print = print_controls },
	{ TOP, "log", 0444, .print = print_log },
	{ TOP, "reads", 0444, .print = print_reads },
	{ DEVICES, "msr_allowlist", 0444, DRIVER_MSR_SAFE, .print = print_allowlist },
	{ ONE_CPU, "msr", 0600, DRIVER_MSR, read_msr, write_through_driver },
	{ ONE_CPU, "msr_safe", 0666, DRIVER_MSR_SAFE, read_msr_safe, write_msr_safe },
};

static bool is_in(const struct file *file, enum folder folder)
{
	return file->folder == folder && (!file->driver || (file->driver & model.drivers));
}

static struct node look_up(const char *path)
{
	struct node node = { TOP };

	if (strncmp(path, "/cpu", 4) == 0) {
		node.folder = DEVICES;
		path += 4;
	}
	if (node.folder == DEVICES && path[0] == '/' && path[1] >= '0' && path[1] <= '9') {
		char *end;
		long number = strtol(path + 1, &end, 10);

		if (number >= model.cpu_count || model.cpus[number].offline)
			return (struct node){ NOWHERE };
		node = (struct node){ ONE_CPU, &model.cpus[number] };
		path = end;
	}
	if (!path[0] || strcmp(path, "/") == 0)
		return node;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (is_in(&files[i], node.folder) && strcmp(files[i].name, path + 1) == 0)
			node.file = &files[i];
	return node.file ? node : (struct node){ NOWHERE };
}

/* An open file outlives its path, as when its CPU goes offline. */
static struct node node_of(const struct fuse_file_info *info)
{
	return (struct node){ .cpu = &model.cpus[info->fh % MAX_CPUS],
			      .file = &files[info->fh / MAX_CPUS] };
}

static void *start(struct fuse_conn_info *connection, struct fuse_config *config)
{
	config->direct_io = 1;
	config->entry_timeout = 0;
	return NULL;
}

static int get_status(const char *path, struct stat *status, struct fuse_file_info *info)
{
	struct node node = info ? node_of(info) : look_up(path);

	if (node.file)
		*status = (struct stat){ .st_mode = S_IFREG | node.file->mode, .st_nlink = 1 };
	else
		*status = (struct stat){ .st_mode = S_IFDIR | 0755, .st_nlink = 2 };
	return node.file || node.folder ? 0 : -ENOENT;
}

static int list_folder(const char *path, void *list, fuse_fill_dir_t add, off_t offset,
		       struct fuse_file_info *info, enum fuse_readdir_flags flags)
{
	enum folder folder = look_up(path).folder;

	if (folder == TOP)
		add(list, "cpu", NULL, 0, 0);
	/* Like devtmpfs, newest first: msr-tools relies on that. */
	for (int i = model.cpu_count - 1; folder == DEVICES && i >= 0; i--) {
		char name[16];

		snprintf(name, sizeof(name), "%d", i);
		if (!model.cpus[i].offline)
			add(list, name, NULL, 0, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (is_in(&files[i], folder))
			add(list, files[i].name, NULL, 0, 0);
	return 0;
}

static int open_file(const char *path, struct fuse_file_info *info)
{
	struct node node = look_up(path);

	if (!node.file)
		return -ENOENT;
	if (model.lacks_msrs && node.file->driver == DRIVER_MSR)
		return -EIO;
	info->fh =
		(uint64_t)((node.file - files) * MAX_CPUS + (node.cpu ? node.cpu - model.cpus : 0));
	return 0;
}

static int read_text(const struct file *file, char *buffer, size_t size, size_t offset)
{
	size_t length;
	char *text;
	FILE *out = need(open_memstream(&text, &length));

	file->print(out);
	fclose(out);
	length = offset < length ? length - offset : 0;
	size = size < length ? size : length;
	if (size)
		memcpy(buffer, text + offset, size);
	free(text);
	return (int)size;
}

/* The offset holds the leaf and, above it, the subleaf; a longer read takes the next leaves. */
static int read_cpuid(const struct cpu *cpu, char *buffer, size_t size, uint64_t offset)
{
	uint32_t answer[4];

	if (size % sizeof(answer))
		return -EINVAL;
	for (size_t done = 0; done < size; done += sizeof(answer), offset++) {
		answer_cpuid(cpu, (uint32_t)offset, (uint32_t)(offset >> 32), answer);
		memcpy(buffer + done, answer, sizeof(answer));
	}
	return (int)size;
}

/* The offset is the register; a longer transfer repeats it. */
static int read_node(struct node node, char *buffer, size_t size, off_t offset)
{
	uint64_t value;

	if (node.file->print)
		return read_text(node.file, buffer, size, (size_t)offset);
	if (node.file == &files[CPUID_FILE])
		return read_cpuid(node.cpu, buffer, size, (uint64_t)offset);
	if (!node.file->read || size % sizeof(value))
		return -EINVAL;
	for (size_t done = 0; done < size; done += sizeof(value)) {
		int err = node.file->read(node.cpu, (uint32_t)offset, &value);

		if (err)
			return done ? (int)done : err;
		memcpy(buffer + done, &value, sizeof(value));
	}
	return (int)size;
}

static int write_node(struct node node, const char *buffer, size_t size, off_t offset)
{
	uint64_t value;

	if (node.file == &files[CONTROL_FILE]) {
		char *text = need(strndup(buffer, size));
		bool understood = run_commands(text);

		free(text);
		return understood ? (int)size : -EINVAL;
	}
	if (!node.file->write || size % sizeof(value))
		return -EINVAL;
	for (size_t done = 0; done < size; done += sizeof(value)) {
		int err;

		memcpy(&value, buffer + done, sizeof(value));
		err = node.file->write(node.cpu, (uint32_t)offset, value, fuse_get_context()->pid);
		if (err)
			return done ? (int)done : err;
	}
	return (int)size;
}

static int read_file(const char *path, char *buffer, size_t size, off_t offset,
		     struct fuse_file_info *info)
{
	int result;

	model_lock();
	result = read_node(node_of(info), buffer, size, offset);
	model_unlock();
	return result;
}

static int write_file(const char *path, const char *buffer, size_t size, off_t offset,
		      struct fuse_file_info *info)
{
	int result;

	model_lock();
	result = write_node(node_of(info), buffer, size, offset);
	model_unlock();
	return result;
}

static int control_file(const char *path, unsigned int request, void *argument,
			struct fuse_file_info *info, unsigned int flags, void *data)
{
	int err = -ENOTTY;

	model_lock();
	if (node_of(info).file == &files[BATCH_FILE])
		err = run_batch(request, data, fuse_get_context()->pid);
	model_unlock();
	return err;
}

static void *serve(void *fuse)
{
	fuse_loop(fuse);
	return NULL;
}

void serve_files(int connection)
{
	static const struct fuse_operations operations = {
		.init = start,
		.getattr = get_status,
		.readdir = list_folder,
		.open = open_file,
		.read = read_file,
		.write = write_file,
		.ioctl = control_file,
	};
	struct fuse_args args = FUSE_ARGS_INIT(1, (char *[]){ "pmu-model" });
	struct fuse *fuse = fuse_new(&args, &operations, sizeof(operations), NULL);
	char mounted[32];
	pthread_t thread;

	snprintf(mounted, sizeof(mounted), "/dev/fd/%d", connection);
	if (!fuse || fuse_mount(fuse, mounted) != 0 || pthread_create(&thread, NULL, serve, fuse))
		errx(EXIT_BROKEN, "cannot serve the model's files");
}
