// SPDX-License-Identifier: MIT
/* The calls of lib/os that have no counterpart on Windows. */
#include <hwtally/control.h>
#include <hwtally/privilege.h>
#include <hwtally/streams.h>

#include "os/cgroups.h"
#include "os/children.h"
#include "os/command.h"
#include "os/file.h"
#include "os/journal.h"
#include "os/linux/msr-routes.h"
#include "os/msr.h"
#include "os/perf.h"
#include "os/process.h"

int hwt_need_linux(const char *what)
{
	return hwt_fail(-ENOSYS, "needs-linux",
			"on Windows, hwtally counts the whole machine, with `stat -a`",
			"%s needs Linux", what);
}

/* perf_event, and the other routes to the registers */

int hwt_perf_call(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
	return -ENOSYS;
}

int hwt_perf_reachable(const void *unused)
{
	return -ENOSYS;
}

int hwt_perf_enable(int fd, bool on)
{
	return -ENOSYS;
}

int hwt_perf_read_fd(int fd, void *data, size_t size)
{
	return -ENOSYS;
}

int hwt_perf_map(int fd, const volatile struct perf_event_mmap_page **page)
{
	return -ENOSYS;
}

int hwt_perf_list_threads(pid_t pid, int **threads, size_t *count)
{
	return -ENOSYS;
}

int hwt_open_msr_device(int cpu, bool write)
{
	return -ENOENT;
}

void hwt_msr_safe_run(int fd, struct hwt_msr_op **ops, size_t count)
{
}

/* Other processes, and control groups */

int hwt_cgroup_folder(const char *name, char **folder)
{
	return -ENOSYS;
}

int hwt_match_cgroups(const char *pattern, hwt_take_cgroup *take, void *context)
{
	return -ENOSYS;
}

int hwt_search_cgroups(const char *pattern, hwt_take_cgroup *take, void *context)
{
	return -ENOSYS;
}

int hwt_find_processes(const char *pattern, int **pids, size_t *count)
{
	return -ENOSYS;
}

int hwt_find_perf_users(char **lines, const void *unused)
{
	return -ENOSYS;
}

int hwt_in_child(int (*work)(const void *argument), const void *argument)
{
	return -ENOSYS;
}

char *hwt_cgroup_of(int pid)
{
	return NULL;
}

int hwt_process_of(int tid)
{
	return 0;
}

uint64_t hwt_file_identity(int fd)
{
	return 0;
}

int hwt_watch_process(pid_t pid)
{
	return -1;
}

bool hwt_process_exists(int pid)
{
	return false;
}

bool hwt_process_runs(int pid)
{
	return false;
}

bool hwt_release_tree(struct hwt_process_tree *tree)
{
	return false;
}

void hwt_list_descendants(int pid, int **pids, size_t *count)
{
}

void hwt_follow_tree(struct hwt_process_tree *tree, int pid)
{
}

void hwt_close_same(int fd, uint64_t identity)
{
}

/* Privileges and limits */

int hwt_privilege_drop(unsigned int keep)
{
	return 0;
}

bool hwt_privilege_limited(void)
{
	return false;
}

bool hwt_is_root(void)
{
	return false;
}

int hwt_get_capabilities(uint64_t *effective, uint64_t *permitted)
{
	return -ENOSYS;
}

int hwt_get_limit(enum hwt_resource resource, uint64_t *soft, uint64_t *hard)
{
	return -ENOSYS;
}

int hwt_find_container(const char **word)
{
	return -ENOSYS;
}

int hwt_find_seccomp(const char **word)
{
	return -ENOSYS;
}

int hwt_find_user_namespace(const char **word)
{
	return -ENOSYS;
}

int hwt_find_firmware_line(char **line, const void *unused)
{
	return -ENOSYS;
}

/* The driver restores the registers, so there are no journals */

int hwt_journal_folder(bool create)
{
	return -ENOSYS;
}

int hwt_journal_lock(int folder)
{
	return -ENOSYS;
}

int hwt_journal_save(int folder, struct hwt_journal *journal)
{
	return -ENOSYS;
}

int hwt_journal_remove(int folder, struct hwt_journal *journal)
{
	return -ENOSYS;
}

int hwt_journals_load(int folder, const char *except, struct hwt_journals *journals,
		      struct hwt_findings *findings)
{
	return -ENOSYS;
}

int hwt_journal_unwritable(int err)
{
	return hwt_need_linux("leaving counters programmed");
}

const struct hwt_change *hwt_journal_find(const struct hwt_journal *journal,
					  const struct hwt_change *field)
{
	return NULL;
}

void hwt_journal_check_sharing(int folder, struct hwt_findings *findings)
{
}

void hwt_journal_unlock(int folder)
{
}

void hwt_journal_set_aside(int folder, const struct hwt_journal *journal)
{
}

void hwt_journal_release(struct hwt_journal *journal)
{
}

void hwt_journals_look(struct hwt_journals *journals)
{
}

void hwt_journals_release(struct hwt_journals *journals)
{
}

/* Signals, timers, and the streams of commands */

bool hwt_signal_is_message(int number)
{
	return false;
}

bool hwt_control_read(struct hwt_control *control, char word[static HWT_CONTROL_WORD_MAX])
{
	return false;
}

int hwt_control_open(struct hwt_control *control, const char *spec, int other_wake_fd)
{
	return hwt_need_linux("--control");
}

int hwt_divert_streams(struct hwt_streams **streams, bool show_output)
{
	return hwt_need_linux("comparing commands");
}

int hwt_open_input(const char *path)
{
	return hwt_need_linux("comparing commands");
}

void hwt_block_size_signal(void)
{
}

void hwt_use_exact_timers(void)
{
}

void hwt_control_answer(const struct hwt_control *control)
{
}

void hwt_control_close(struct hwt_control *control)
{
}

void hwt_restore_streams(struct hwt_streams *streams)
{
}
