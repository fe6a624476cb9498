// SPDX-License-Identifier: MIT
/* Why a name is missing, and what to do about it. */
#include "symbol/parts.h"

static const struct explanation {
	const char *cause;
	enum hwt_severity severity;
	const char *message; /* a format for the module's path, which it may leave out */
	const char *fix;     /* NULL: get the debug information */
} explanations[] = {
	{ "stripped", HWT_NOTE, "%s is stripped, so functions in it have no names" },
	{ "no-debug-info", HWT_NOTE, "%s has no debug information, so its lines are not known" },
	{ "binary-replaced", HWT_WARNING,
	  "%s is no longer the file that ran, so its functions have no names",
	  "profile again, and leave the file alone until that has ended" },
	{ "binary-deleted", HWT_WARNING,
	  "%s was gone before it could be read, so its functions have no names",
	  "keep the file, or the container that has it, until the profile has ended" },
	{ "binary-unreadable", HWT_WARNING, "%s cannot be read, so its functions have no names",
	  "profile as a user who may read it" },
	{ "binary-damaged", HWT_WARNING,
	  "%s is cut short or is not a sound ELF file, so functions in it have no names",
	  "build or install it again" },
	{ "no-libdw", HWT_WARNING, "libdw.so.1 cannot be loaded, so functions have no names",
	  "install libdw1 (Debian, Ubuntu) or elfutils-libs (Fedora, Red Hat)" },
	{ "kernel-symbols-hidden", HWT_NOTE,
	  "the kernel hides the addresses of its symbols, so its functions have no names",
	  "profile as root, with the sysctl kernel.kptr_restrict below 2" },
	{ "generated-code", HWT_NOTE,
	  "the program generated code while it ran, and no /tmp/perf-PID.map names it",
	  "have the runtime write that file: node --perf-basic-prof, python3 -X perf, "
	  "java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, DOTNET_PerfMapEnabled=1" },
	{ "no-mapping", HWT_NOTE,
	  "some addresses are in no known mapping: in a virtual machine's guest, in a process that "
	  "cannot be examined, or in one that had begun earlier and has ended",
	  "start the program under hwtally, or profile as root" },
};

static bool is_packaged(const char *path)
{
	static const char *const folders[] = { "/usr/", "/lib", "/bin/", "/sbin/" };

	hwt_for_each(folder, folders, HWT_ARRAY_SIZE(folders))
		if (strncmp(path, folder, strlen(folder)) == 0)
			return strncmp(path, "/usr/local/", strlen("/usr/local/")) != 0;
	return false;
}

static int add_explanation(const struct explanation *why, const char *path,
			   struct hwt_findings *findings)
{
	struct hwt_finding *finding = hwt_findings_add(
		findings, why->severity, why->cause,
		why->fix ?: "build it with -g, and do not strip it", why->message, path);

	if (!why->fix && is_packaged(path))
		hwt_finding_set_fix(finding,
				    "install its debug package (NAME-dbgsym or NAME-debuginfo), or "
				    "run: debuginfod-find debuginfo %s",
				    path);
	return finding ? 0 : hwt_no_memory();
}

int hwt_module_explain(const struct hwt_module *module, const char *cause,
		       struct hwt_findings *findings)
{
	/* The user can do nothing about what these two lack. */
	if (module->kind == MODULE_VDSO || (module->kind == MODULE_KERNEL && !module->problem))
		return 0;
	hwt_for_each_struct(why, explanations, HWT_ARRAY_SIZE(explanations))
		if (hwt_same(why->cause, cause))
			return add_explanation(why, module->mapping.path, findings);
	return 0;
}
