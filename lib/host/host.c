// SPDX-License-Identifier: MIT
/* Files, folders and probes: asked of this machine, or looked up in the table of facts. */
#include <dirent.h>
#include <fcntl.h>
#include <json.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "host/facts.h"

/* Far above any file of /sys or /proc that we read. A masked one may be an endless device. */
#define FACT_MAX (1 << 20)

/* Snapshots travel in bug reports. Blanking the fences keeps the numbers of the lines. */
static void blank_code_fences(char *text)
{
	for (char *fence = text; (fence = strstr(fence, "```")); fence++)
		if (fence == text || fence[-1] == '\n')
			memset(fence, ' ', strcspn(fence, "\n"));
}

static int load(struct hwt_host *host, const char *file)
{
	char *text = NULL;
	int err = hwt_read_text(file, HWT_FILE_MAX, &text);

	if (err)
		return err;
	blank_code_fences(text);
	if (text[strspn(text, " \t\n")] == '{')
		err = hwt_load_snapshot(host, text, file);
	else
		err = hwt_load_dump(host, text, file);
	free(text);
	return err;
}

int hwt_host_open(struct hwt_host **host, const char *file)
{
	struct hwt_host *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return hwt_no_memory();
	opened->cpuid_fd = -1;
	err = file ? load(opened, file) : 0;
	if (err) {
		hwt_host_close(opened);
		return err;
	}
	*host = opened;
	return 0;
}

void hwt_host_close(struct hwt_host *host)
{
	if (!host)
		return;
	if (host->cpuid_fd >= 0)
		close(host->cpuid_fd);
	json_object_put(host->facts);
	free(host);
}

bool hwt_host_is_live(const struct hwt_host *host)
{
	return host->source == HWT_SOURCE_LIVE;
}

bool hwt_host_is_dump(const struct hwt_host *host)
{
	return host->source == HWT_SOURCE_DUMP;
}

void hwt_host_record(struct hwt_host *host)
{
	host->recording = true;
}

/* Terminals obey the second set of controls too, U+0080 to U+009F, which JSON does not escape. */
static char *replace_controls(char *text, const char *kept)
{
	for (unsigned char *at = (unsigned char *)text; *at; at++) {
		if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
			at[0] = at[1] = '?';
		else if ((*at < ' ' || *at == 0x7f) && !strchr(kept, *at))
			*at = '?';
	}
	return text;
}

int hwt_recall(struct hwt_host *host, const char *name, char **text)
{
	struct json_object *fact = host->facts ? json_object_object_get(host->facts, name) : NULL;

	if (!fact)
		return -ENODATA;
	if (json_object_is_type(fact, json_type_int))
		return -json_object_get_int(fact);
	*text = strdup(json_object_get_string(fact));
	if (*text && host->source == HWT_SOURCE_SNAPSHOT)
		replace_controls(*text, "\t\n");
	return *text ? 0 : -ENOMEM;
}

int hwt_remember(struct hwt_host *host, const char *name, int err, const char *text)
{
	struct json_object *fact = err ? json_object_new_int(-err) : json_object_new_string(text);

	if (!host->facts)
		host->facts = json_object_new_object();
	if (fact && host->facts && json_object_object_add(host->facts, name, fact) == 0)
		return 0;
	json_object_put(fact);
	return -ENOMEM;
}

static int ask(struct hwt_host *host, const char *name, char **text, hwt_probe_fn *probe,
	       const void *argument)
{
	char *answer = NULL;
	int err = hwt_recall(host, name, &answer);

	if (err == -ENODATA && hwt_host_is_live(host)) {
		err = probe(&answer, argument);
		if (!err && !answer)
			answer = strdup("");
		if (!err && !answer)
			err = -ENOMEM;
		if (host->recording)
			hwt_remember(host, name, err, answer);
	}
	if (!err && text)
		*text = answer;
	else
		free(answer);
	return err;
}

/* Writes the prefix, which tells the kinds of fact apart, and then the format. */
static int make_name(char name[static PATH_MAX], const char *prefix, const char *format,
		     va_list args)
{
	char *rest = stpcpy(name, prefix);
	ptrdiff_t room = name + PATH_MAX - rest;

	return vsnprintf(rest, (size_t)room, format, args) < room ? 0 : -ENAMETOOLONG;
}

static int read_file(char **text, const void *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size_t length = 0;
	char piece[4096];
	ssize_t got;
	int err = 0;

	if (fd < 0)
		return -errno;
	while (!err && (got = TEMP_FAILURE_RETRY(read(fd, piece, sizeof(piece))))) {
		char *grown = got > 0 ? realloc(*text, length + (size_t)got + 1) : NULL;

		if (!grown) {
			err = -errno;
			break;
		}
		*text = grown;
		memcpy(grown + length, piece, (size_t)got);
		length += (size_t)got;
		grown[length] = '\0';
		if (length > FACT_MAX)
			err = -EFBIG;
	}
	close(fd);
	if (length && (*text)[length - 1] == '\n')
		(*text)[length - 1] = '\0';
	return err;
}

static int read_fact(struct hwt_host *host, char **text, const char *path, va_list args)
{
	char name[PATH_MAX];
	int err = make_name(name, "", path, args);

	return err ? err : ask(host, name, text, read_file, name);
}

int hwt_host_read(struct hwt_host *host, char **text, const char *path, ...)
{
	va_list args;
	int err;

	va_start(args, path);
	err = read_fact(host, text, path, args);
	va_end(args);
	return err;
}

int hwt_host_read_number(struct hwt_host *host, int64_t *number, const char *path, ...)
{
	char *text = NULL, *digits;
	uint64_t magnitude;
	bool negative;
	va_list args;
	int err;

	va_start(args, path);
	err = read_fact(host, &text, path, args);
	va_end(args);
	if (err)
		return err;
	digits = hwt_trim(text);
	negative = *digits == '-';
	err = hwt_parse_u64(digits + negative, 0, &magnitude);
	if (!err)
		*number = (int64_t)(negative ? 0 - magnitude : magnitude);
	free(text);
	return err;
}

int hwt_host_read_cpus(struct hwt_host *host, struct hwt_cpuset *cpus, const char *path, ...)
{
	char *text = NULL;
	va_list args;
	int err;

	va_start(args, path);
	err = read_fact(host, &text, path, args);
	va_end(args);
	if (!err)
		err = text[strspn(text, "0123456789,-")] ? -EINVAL : hwt_cpuset_parse(cpus, text);
	free(text);
	return err;
}

bool hwt_host_file_has(struct hwt_host *host, const char *path, const char *part)
{
	char *text = NULL;
	bool found = hwt_host_read(host, &text, "%s", path) == 0 && strstr(text, part);

	free(text);
	return found;
}

void hwt_host_withhold(struct hwt_host *host, const char *path)
{
	if (host->recording)
		hwt_remember(host, path, 0, "");
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int list_folder(char **names, const void *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, versionsort);
	size_t size = 1;
	char *end;

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++)
		size += strlen(entries[i]->d_name) + 1;
	end = *names = calloc(size, 1);
	for (int i = 0; i < count; i++) {
		if (end)
			end = stpcpy(stpcpy(end, i ? "\n" : ""), entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return *names ? 0 : -ENOMEM;
}

int hwt_host_list(struct hwt_host *host, char **names, const char *path, ...)
{
	static const char prefix[] = "list ";
	char name[PATH_MAX];
	va_list args;
	int err;

	va_start(args, path);
	err = make_name(name, prefix, path, args);
	va_end(args);
	return err ? err : ask(host, name, names, list_folder, name + strlen(prefix));
}

int hwt_host_probe(struct hwt_host *host, char **text, hwt_probe_fn *probe, const void *argument,
		   const char *name, ...)
{
	char full_name[PATH_MAX];
	va_list args;
	int err;

	va_start(args, name);
	err = make_name(full_name, "probe ", name, args);
	va_end(args);
	return err ? err : ask(host, full_name, text, probe, argument);
}

bool hwt_split_fields(char *line, char **fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fields[i] = strsep(&line, "\t");
		if (!fields[i])
			return false;
	}
	return !line;
}

char *hwt_plain_field(char *text)
{
	return replace_controls(text, "");
}
