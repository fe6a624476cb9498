// SPDX-License-Identifier: MIT
/* The table of facts as a file: {"hwtally_snapshot": 1, "facts": {NAME: TEXT or ERRNO, ...}}. */
#include <json.h>
#include <stdio.h>

#include <hwtally/json.h>

#include "host/facts.h"

#define VERSION_KEY "hwtally_snapshot"
#define VERSION 1
#define ERRNO_MAX 4095
#define HOW_TO_SAVE "make it again with `hwtally doctor --snapshot FILE`"

static bool is_fact(struct json_object *value)
{
	if (json_object_is_type(value, json_type_int))
		return json_object_get_int64(value) > 0 &&
		       json_object_get_int64(value) <= ERRNO_MAX;
	return json_object_is_type(value, json_type_string);
}

static int check(struct json_object *root, const char *file)
{
	struct json_object *version = json_object_object_get(root, VERSION_KEY);
	struct json_object *facts = json_object_object_get(root, "facts");

	if (!json_object_is_type(version, json_type_int) || json_object_get_int64(version) < 1)
		return hwt_fail(-EINVAL, "bad-file", HOW_TO_SAVE, "%s is JSON, but not a snapshot",
				file);
	if (json_object_get_int64(version) > VERSION)
		return hwt_fail(-EINVAL, "newer-version", "read it with a newer hwtally",
				"%s is a snapshot of version %s, and this hwtally reads version %d",
				file, json_object_get_string(version), VERSION);
	if (!json_object_is_type(facts, json_type_object) || !json_object_object_length(facts))
		return hwt_fail(-EINVAL, "bad-file", HOW_TO_SAVE, "the snapshot %s holds no facts",
				file);
	json_object_object_foreach(facts, name, value)
		if (!is_fact(value))
			return hwt_fail(-EINVAL, "bad-file", HOW_TO_SAVE,
					"%s: the fact \"%s\" is neither text nor an error number",
					file, name);
	return 0;
}

int hwt_load_snapshot(struct hwt_host *host, const char *text, const char *file)
{
	struct json_object *root;
	int err = hwt_json_parse(&root, text, file);

	if (err)
		return err;
	err = check(root, file);
	if (!err)
		host->facts = json_object_get(json_object_object_get(root, "facts"));
	host->source = HWT_SOURCE_SNAPSHOT;
	json_object_put(root);
	return err;
}

static struct json_object *build(struct hwt_host *host)
{
	struct json_object *root = json_object_new_object(), *facts;

	if (!root || !host->facts)
		return root;
	hwt_json_put_int(root, VERSION_KEY, VERSION);
	hwt_json_put_string(root, "written_by", "hwtally " HWTALLY_VERSION);
	facts = hwt_json_put_object(root, "facts");
	json_object_object_foreach(host->facts, name, value) {
		if (json_object_is_type(value, json_type_int))
			hwt_json_put_int(facts, name, json_object_get_int(value));
		else
			hwt_json_put_string(facts, name, json_object_get_string(value));
	}
	return root;
}

static int write_json(FILE *out, void *root)
{
	return hwt_json_write(root, out, false);
}

int hwt_host_save(struct hwt_host *host, const char *file)
{
	struct json_object *root = build(host);
	int err;

	if (!root)
		return hwt_no_memory();
	err = hwt_save_file(file, write_json, root);
	json_object_put(root);
	if (err)
		return hwt_fail(err, "io-error", NULL, "cannot write %s: %s", file, strerror(-err));
	return 0;
}
