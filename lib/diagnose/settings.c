// SPDX-License-Identifier: MIT
/* The settings that bear on counting, in words: what differs between two machines is among them. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "host/process.h"

/* It takes over `value`. */
static void add(struct hwt_diagnosis *report, const char *name, char *value)
{
	struct hwt_setting *setting = hwt_append_new(report->settings, report->setting_count);

	if (setting)
		*setting = (struct hwt_setting){ name,
						 value ? hwt_replace_controls(value, "") : NULL };
	else
		free(value);
}

/* Of a list of choices such as "none [integrity]", the chosen one. */
static char *read_setting(struct hwt_host *host, const char *path)
{
	char *text = NULL, *chosen;

	hwt_host_read(host, &text, "%s", path);
	chosen = text ? strchr(text, '[') : NULL;
	if (!chosen)
		return text;
	chosen = strndup(chosen + 1, strcspn(chosen + 1, "]"));
	free(text);
	return chosen;
}

static char *describe_counters(struct hwt_machine *machine)
{
	char *text = NULL;

	hwt_for_each_core_type(type, machine)
		hwt_append_string(&text, "%s%d general + %d fixed", text ? "; " : "",
				  __builtin_popcountll(type->general),
				  __builtin_popcountll(type->fixed));
	return text;
}

static char *describe_capabilities(struct hwt_host *host)
{
	static const struct {
		int number;
		const char *name;
	} wanted[] = { { HWT_CAP_PERFMON, "PERFMON" },
		       { HWT_CAP_SYS_ADMIN, "SYS_ADMIN" },
		       { HWT_CAP_SYS_RAWIO, "SYS_RAWIO" } };
	uint64_t held = hwt_host_capabilities(host);
	char *text = NULL;

	for (size_t i = 0; i < HWT_ARRAY_SIZE(wanted); i++)
		if (held >> wanted[i].number & 1)
			hwt_append_string(&text, "%s%s", text ? ", " : "", wanted[i].name);
	if (text && hwt_host_in_user_namespace(host))
		hwt_append_string(&text, " (in a user namespace)");
	return text ? text : strdup("none");
}

void hwt_check_settings(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	static const char *const containers[] = { "none", "Docker", "Podman", "Kubernetes",
						  "other" };
	static const struct {
		const char *name, *path;
	} files[] = {
		{ "linux", HWT_RELEASE_FILE },
		{ "perf_event_paranoid", HWT_PARANOID_FILE },
		{ "nmi_watchdog", HWT_WATCHDOG_FILE },
		{ "lockdown", HWT_LOCKDOWN_FILE },
		{ "msr.allow_writes", HWT_ALLOW_WRITES_FILE },
	};
	struct hwt_host *host = hwt_machine_host(machine);
	const struct hwt_core_type *type = hwt_machine_core_type(machine, 0);
	struct hwt_platform platform = { "bare metal" };
	int user_read = hwt_user_read_switch(machine);
	bool known = !hwt_host_is_dump(host);

	hwt_find_platform(machine, &platform);
	add(report, "processor", strdup(hwt_machine_processor(machine)->name));
	add(report, "platform", strdup(platform.name));
	add(report, "pmu-version", hwt_format("%u", type->pmu_version));
	add(report, "counters", describe_counters(machine));
	add(report, "architectural-events",
	    hwt_format("%d", __builtin_popcountll(type->arch_events)));
	add(report, "smt", strdup(type->smt ? "on" : "off"));
	for (size_t i = 0; i < HWT_ARRAY_SIZE(files); i++)
		add(report, files[i].name, read_setting(host, files[i].path));
	add(report, "rdpmc", user_read < 0 ? NULL : hwt_format("%d", user_read));
	add(report, "container", known ? strdup(containers[hwt_host_container(host)]) : NULL);
	add(report, "seccomp",
	    known ? strdup(hwt_host_has_seccomp(host) ? "filter" : "none") : NULL);
	add(report, "capabilities", known ? describe_capabilities(host) : NULL);
}
