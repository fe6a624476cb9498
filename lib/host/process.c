// SPDX-License-Identifier: MIT
/* This process's privileges, limits and surroundings, as facts that a snapshot can hold. */
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/privilege.h>

#include "host/process.h"

typedef int word_finder(const char **word);

static int probe_word(char **text, const void *find)
{
	const char *word;

	return (*(word_finder *const *)find)(&word) ?: hwt_set_string(text, word);
}

static bool fact_is(struct hwt_host *host, word_finder *find, const char *name, const char *word)
{
	char *text hwt_auto_free = NULL;

	return hwt_host_probe(host, &text, probe_word, &find, "%s", name) == 0 &&
	       hwt_same(text, word);
}

static int probe_capabilities(char **text, const void *unused)
{
	uint64_t effective, permitted;

	return hwt_get_capabilities(&effective, &permitted) ?:
		       hwt_append_string(text, "%016" PRIx64, effective);
}

uint64_t hwt_host_capabilities(struct hwt_host *host)
{
	uint64_t set = 0;
	char *text hwt_auto_free = NULL;

	if (hwt_host_probe(host, &text, probe_capabilities, NULL, "capabilities") == 0)
		hwt_parse_u64(text, 16, &set);
	return set;
}

static int find_privilege(const char **word)
{
	*word = hwt_privilege_limited() ? "limited" : "plain";
	return 0;
}

bool hwt_host_is_limited(struct hwt_host *host)
{
	return fact_is(host, find_privilege, "privilege", "limited");
}

bool hwt_host_in_user_namespace(struct hwt_host *host)
{
	return fact_is(host, hwt_find_user_namespace, "user namespace", "nested");
}

bool hwt_host_has_seccomp(struct hwt_host *host)
{
	return fact_is(host, hwt_find_seccomp, "seccomp", "filter");
}

enum hwt_container hwt_host_container(struct hwt_host *host)
{
	static const char *const names[] = { "none", "docker", "podman", "kubernetes", "other" };
	word_finder *find = hwt_find_container;
	char *text hwt_auto_free = NULL;

	hwt_host_probe(host, &text, probe_word, &find, "container");
	for (size_t i = 0; i < HWT_ARRAY_SIZE(names); i++)
		if (hwt_same(text, names[i]))
			return (enum hwt_container)i;
	return HWT_NO_CONTAINER;
}

static int probe_limit(char **text, const void *resource)
{
	uint64_t soft, hard;

	return hwt_get_limit(*(const enum hwt_resource *)resource, &soft, &hard) ?:
		       hwt_append_string(text, "%" PRIu64 " %" PRIu64, soft, hard);
}

int hwt_host_limit(struct hwt_host *host, enum hwt_resource resource, uint64_t *soft,
		   uint64_t *hard)
{
	char *text hwt_auto_free = NULL, *rest;
	int err = hwt_host_probe(host, &text, probe_limit, &resource, "limit on %s",
				 resource == HWT_OPEN_FILES ? "files" : "locked memory");

	if (err)
		return err;
	*soft = strtoull(text, &rest, 10);
	*hard = strtoull(rest, NULL, 10);
	return 0;
}
