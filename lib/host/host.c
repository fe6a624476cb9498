// SPDX-License-Identifier: MIT
/* Files, folders and probes: asked of this machine, or looked up in the table of facts. */
#include <json.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/facts.h"
#include "os/file.h"

/* Snapshots get pasted from bug reports. Their code fences become blanks, to keep line numbers. */
static void blank_code_fences(char *text)
{
	for (char *fence = text; (fence = strstr(fence, "```")); fence++)
		if (fence == text || fence[-1] == '\n')
			memset(fence, ' ', strcspn(fence, "\n"));
}

static int load(struct hwt_host *host, const char *file)
{
	char *text hwt_auto_free = NULL;
	int err = hwt_read_text(file, HWT_FILE_MAX, &text);

	if (err)
		return err;
	blank_code_fences(text);
	if (text[strspn(text, " \t\n")] == '{')
		return hwt_load_snapshot(host, text, file);
	return hwt_load_dump(host, text, file);
}

int hwt_host_open(struct hwt_host **host, const char *file)
{
	struct hwt_host *opened = calloc(1, sizeof(*opened));
	int err;

	if (!opened)
		return hwt_no_memory();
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

int hwt_recall(struct hwt_host *host, const char *name, char **text)
{
	struct json_object *fact = host->facts ? json_object_object_get(host->facts, name) : NULL;

	if (!fact)
		return -ENODATA;
	if (json_object_is_type(fact, json_type_int))
		return -json_object_get_int(fact);
	*text = strdup(json_object_get_string(fact));
	if (*text && host->source == HWT_SOURCE_SNAPSHOT)
		hwt_replace_controls(*text, "\t\n");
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

/* The fact's key is `prefix` and the formatted text. That text is also the default `argument`. */
static int ask(struct hwt_host *host, char **text, hwt_probe_fn *probe, const void *argument,
	       const char *prefix, const char *format, va_list args)
{
	char name[PATH_MAX], *rest = stpcpy(name, prefix), *answer = NULL;
	ptrdiff_t room = name + sizeof(name) - rest;
	int err = vsnprintf(rest, (size_t)room, format, args) < room ?
			  hwt_recall(host, name, &answer) :
			  -ENAMETOOLONG;

	if (err == -ENODATA && hwt_host_is_live(host)) {
		err = probe(&answer, argument ? argument : rest);
		if (!err && !answer)
			err = hwt_set_string(&answer, "");
		if (host->recording)
			hwt_remember(host, name, err, answer);
	}
	if (!err && text)
		*text = answer;
	else
		free(answer);
	return err;
}

static int read_file(char **text, const void *path)
{
	return hwt_read_file(text, path);
}

int hwt_host_read(struct hwt_host *host, char **text, const char *path, ...)
{
	va_list args;
	int err;

	va_start(args, path);
	err = ask(host, text, read_file, NULL, "", path, args);
	va_end(args);
	return err;
}

int hwt_host_read_number(struct hwt_host *host, int64_t *number, const char *path, ...)
{
	char *text hwt_auto_free = NULL, *digits;
	uint64_t magnitude;
	bool negative;
	va_list args;
	int err;

	va_start(args, path);
	err = ask(host, &text, read_file, NULL, "", path, args);
	va_end(args);
	if (err)
		return err;
	digits = hwt_trim(text);
	negative = *digits == '-';
	err = hwt_parse_u64(digits + negative, 0, &magnitude);
	if (!err)
		*number = (int64_t)(negative ? 0 - magnitude : magnitude);
	return err;
}

int hwt_host_read_cpus(struct hwt_host *host, struct hwt_cpuset *cpus, const char *path, ...)
{
	char *text hwt_auto_free = NULL;
	va_list args;
	int err;

	va_start(args, path);
	err = ask(host, &text, read_file, NULL, "", path, args);
	va_end(args);
	if (!err)
		err = text[strspn(text, "0123456789,-")] ? -EINVAL : hwt_cpuset_parse(cpus, text);
	return err;
}

bool hwt_host_file_has(struct hwt_host *host, const char *path, const char *part)
{
	char *text hwt_auto_free = NULL;

	return hwt_host_read(host, &text, "%s", path) == 0 && strstr(text, part);
}

void hwt_host_withhold(struct hwt_host *host, const char *path)
{
	if (host->recording)
		hwt_remember(host, path, 0, "");
}

static int list_folder(char **lines, const void *path)
{
	char **names hwt_auto_free = NULL, *end;
	int count = hwt_list_folder(&names, path);
	size_t size = 1;

	if (count < 0)
		return count;
	for (int i = 0; i < count; i++)
		size += strlen(names[i]) + 1;
	end = *lines = calloc(size, 1);
	for (int i = 0; end && i < count; i++)
		end = stpcpy(stpcpy(end, i ? "\n" : ""), names[i]);
	return *lines ? 0 : -ENOMEM;
}

int hwt_host_list(struct hwt_host *host, char **names, const char *path, ...)
{
	va_list args;
	int err;

	va_start(args, path);
	err = ask(host, names, list_folder, NULL, "list ", path, args);
	va_end(args);
	return err;
}

int hwt_host_probe(struct hwt_host *host, char **text, hwt_probe_fn *probe, const void *argument,
		   const char *name, ...)
{
	va_list args;
	int err;

	va_start(args, name);
	err = ask(host, text, probe, argument, "probe ", name, args);
	va_end(args);
	return err;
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
