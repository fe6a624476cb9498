// SPDX-License-Identifier: MIT
/* The journal folder and its files. Any member of the folder's group may have written them. */
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally/cpuset.h>
#include <hwtally/json.h>

#include "os/journal.h"
#include "os/linux/descriptors.h"

#define VERSION 1
#define GROUP "hwtally"
#define SUFFIX ".json"
#define DRAFT ".draft"
#define FOLDER_MODE 02770
#define JOURNAL_MAX (32 << 20)
#define LOCK_WAIT_S 10
#define LOCK_PAUSE_NS 2000000
#define INITIAL_PID_NAMESPACE 0xeffffffcU /* the kernel's PROC_PID_INIT_INO */

int hwt_journal_unwritable(int err)
{
	const char *fix = "run as root, or join the group " GROUP " after "
			  "`systemd-sysusers && systemd-tmpfiles --create`";

	if (geteuid() == 0)
		fix = "make " HWT_JOURNAL_FOLDER " a writable folder, not a link";
	return hwt_fail(err, "journal-unwritable", fix,
			"cannot keep a journal in " HWT_JOURNAL_FOLDER
			" (%s), and without one no register is written",
			strerror(-err));
}

static int open_folder(void)
{
	return hwt_checked(
		open(HWT_JOURNAL_FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

static int create_folder(void)
{
	struct group entry, *group = NULL;
	char buffer[16384];
	int folder;

	if (mkdir(HWT_JOURNAL_FOLDER, 0700))
		return errno == EEXIST ? open_folder() : -errno;
	folder = open_folder();
	getgrnam_r(GROUP, &entry, buffer, sizeof(buffer), &group);
	/* If the group does not exist, the folder is still made, for root alone. */
	if (folder >= 0 && (!group || fchown(folder, 0, group->gr_gid) == 0))
		fchmod(folder, FOLDER_MODE);
	return folder;
}

int hwt_journal_folder(bool create)
{
	int folder = open_folder();

	if (folder == -ENOENT && create && geteuid() == 0)
		folder = create_folder();
	return folder;
}

void hwt_journal_check_sharing(int folder, struct hwt_findings *findings)
{
	struct stat namespace;
	struct statx status;

	if (stat("/proc/self/ns/pid", &namespace) || namespace.st_ino == INITIAL_PID_NAMESPACE)
		return;
	if (statx(folder, "", AT_EMPTY_PATH, 0, &status) == 0 &&
	    status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
		return;
	hwt_findings_add(findings, HWT_WARNING, "journal-private",
			 "mount the host's folder: -v " HWT_JOURNAL_FOLDER ":" HWT_JOURNAL_FOLDER,
			 "this container has its own " HWT_JOURNAL_FOLDER
			 ": if it is killed, the host cannot restore the counters");
}

/* The wait is limited, so that a stopped process with the lock cannot hang every other run. */
int hwt_journal_lock(int folder)
{
	const uint64_t deadline = hwt_now_ns() + (uint64_t)LOCK_WAIT_S * HWT_NS_PER_SECOND;

	while (flock(folder, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK)
			return hwt_journal_unwritable(-errno);
		if (hwt_now_ns() > deadline)
			return hwt_fail(-EBUSY, "journal-unwritable",
					"`lslocks` names the process: let it go on, or end it",
					"another process has held the lock on " HWT_JOURNAL_FOLDER
					" for %d seconds",
					LOCK_WAIT_S);
		hwt_sleep_ns(LOCK_PAUSE_NS);
	}
	return 0;
}

void hwt_journal_unlock(int folder)
{
	flock(folder, LOCK_UN);
}

static struct json_object *to_json(const struct hwt_journal *journal)
{
	struct json_object *root = json_object_new_object();
	struct json_object *changes;

	hwt_json_put_int(root, "journal", VERSION);
	hwt_json_put_int(root, "pid", journal->pid);
	hwt_json_put_bool(root, "kept", journal->kept);
	if (journal->rdpmc != HWT_NO_RDPMC)
		hwt_json_put_int(root, "rdpmc", journal->rdpmc);
	changes = hwt_json_put_array(root, "changes");
	hwt_for_each_struct(change, journal->changes, journal->count) {
		struct json_object *item = hwt_json_put_object(changes, NULL);

		hwt_json_put_int(item, "cpu", change->cpu);
		hwt_json_put_hex(item, "register", change->address);
		hwt_json_put_hex(item, "mask", change->mask);
		hwt_json_put_hex(item, "old", change->before);
		hwt_json_put_hex(item, "new", change->after);
	}
	return root;
}

/* No sync is needed, because /run is in memory and a crash resets the registers anyway. */
static int write_draft(int fd, const struct hwt_journal *journal)
{
	struct json_object *root = to_json(journal);
	const char *text = root ? json_object_to_json_string_ext(root, 0) : NULL;
	int err = text ? 0 : -ENOMEM;

	if (!err &&
	    (flock(fd, LOCK_EX | LOCK_NB) || fchmod(fd, 0640) || dprintf(fd, "%s\n", text) < 0))
		err = -errno;
	json_object_put(root);
	return err;
}

int hwt_journal_save(int folder, struct hwt_journal *journal)
{
	char name[sizeof(journal->name)];
	int fd, err;

	if (journal->name[0])
		memcpy(name, journal->name, sizeof(name));
	else
		snprintf(name, sizeof(name), "%020" PRIu64 "-%" PRId64 SUFFIX, hwt_now_ns(),
			 journal->pid);
	unlinkat(folder, DRAFT, 0);
	fd = openat(folder, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* If it took the number of a closed standard stream, it would get the program's output. */
	fd = hwt_above_streams(fd < 0 ? -errno : fd);
	if (fd < 0)
		return hwt_journal_unwritable(fd);
	err = write_draft(fd, journal);
	if (!err && renameat(folder, DRAFT, folder, name))
		err = -errno;
	if (err) {
		unlinkat(folder, DRAFT, 0);
		hwt_close_fd(fd);
		return hwt_journal_unwritable(err);
	}
	hwt_close_fd(journal->fd);
	journal->fd = fd;
	memcpy(journal->name, name, sizeof(name));
	return 0;
}

int hwt_journal_remove(int folder, struct hwt_journal *journal)
{
	if (journal->name[0] && unlinkat(folder, journal->name, 0) && errno != ENOENT)
		return hwt_journal_unwritable(-errno);
	hwt_journal_release(journal);
	return 0;
}

void hwt_journal_set_aside(int folder, const struct hwt_journal *journal)
{
	char name[sizeof(journal->name) + 16];

	snprintf(name, sizeof(name), "%s.damaged", journal->name);
	renameat(folder, journal->name, folder, name);
}

void hwt_journal_release(struct hwt_journal *journal)
{
	hwt_close_fd(journal->fd);
	free(journal->changes);
	*journal = HWT_EMPTY_JOURNAL;
}

const struct hwt_change *hwt_journal_find(const struct hwt_journal *journal,
					  const struct hwt_change *field)
{
	hwt_for_each_struct(change, journal->changes, journal->count)
		if (change->cpu == field->cpu && change->address == field->address &&
		    change->mask == field->mask && change->after == field->after)
			return change;
	return NULL;
}

static bool get_int(struct json_object *object, const char *key, int64_t limit, int64_t *number)
{
	struct json_object *member = json_object_object_get(object, key);

	*number = json_object_get_int64(member);
	return json_object_is_type(member, json_type_int) && *number >= 0 && *number <= limit;
}

static bool get_hex(struct json_object *object, const char *key, uint64_t *number)
{
	const char *text = hwt_json_string(object, key);

	return text && hwt_parse_u64(text, 16, number) == 0;
}

static bool get_change(struct json_object *item, struct hwt_change *change)
{
	uint64_t address;
	int64_t cpu;

	if (!get_int(item, "cpu", HWT_MAX_CPUS - 1, &cpu) || !get_hex(item, "register", &address) ||
	    !get_hex(item, "mask", &change->mask) || !get_hex(item, "old", &change->before) ||
	    !get_hex(item, "new", &change->after))
		return false;
	change->cpu = (int)cpu;
	change->address = (uint32_t)address;
	return address <= UINT32_MAX && !((change->before | change->after) & ~change->mask);
}

/* These two return what is wrong with the file, or NULL. */
static const char *from_json(struct json_object *root, struct hwt_journal *journal)
{
	struct json_object *changes = json_object_object_get(root, "changes");
	struct hwt_change change;
	int64_t number;

	if (!get_int(root, "journal", INT32_MAX, &number))
		return "it is not a journal";
	if (number != VERSION)
		return "another version of hwtally wrote it";
	if (!get_int(root, "pid", INT32_MAX, &journal->pid) ||
	    !json_object_is_type(changes, json_type_array))
		return "a part of it is missing";
	journal->kept = json_object_get_boolean(json_object_object_get(root, "kept"));
	if (json_object_object_get(root, "rdpmc")) {
		if (!get_int(root, "rdpmc", 2, &number))
			return "its RDPMC setting is not valid";
		journal->rdpmc = (int)number;
	}
	for (size_t i = 0; i < json_object_array_length(changes); i++) {
		if (!get_change(json_object_array_get_idx(changes, i), &change))
			return "one of its changes is not valid";
		if (hwt_append(journal->changes, journal->count, change))
			return strerror(ENOMEM);
	}
	return NULL;
}

static const char *read_file(int fd, struct hwt_journal *journal)
{
	struct json_object *root;
	const char *fault;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (status.st_size > JOURNAL_MAX)
		return "it is too large";
	journal->live = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	journal->trusted = status.st_uid == 0 && status.st_nlink == 1 && !(status.st_mode & 022);
	root = json_object_from_fd(fd);
	fault = from_json(root, journal);
	json_object_put(root);
	return fault;
}

static void load(int folder, struct hwt_journal *journal, struct hwt_findings *findings)
{
	/* Opening a FIFO would otherwise wait for a writer. */
	int fd = openat(folder, journal->name,
			O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	const char *fault;

	if (fd < 0) {
		fault = errno == ELOOP ? "it is a link" : strerror(errno);
	} else {
		fault = read_file(fd, journal);
		hwt_close_fd(fd);
	}
	if (!fault)
		return;
	journal->damaged = true;
	journal->kept = false;
	journal->count = 0;
	journal->rdpmc = HWT_NO_RDPMC;
	hwt_findings_add(
		findings, HWT_WARNING, "journal-damaged",
		"`hwtally restore` sets it aside; `hwtally program --show` lists what runs",
		"cannot use " HWT_JOURNAL_FOLDER "/%s: %s", journal->name, fault);
}

static int is_journal(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return hwt_same(suffix, SUFFIX) && strlen(entry->d_name) < sizeof(HWT_EMPTY_JOURNAL.name);
}

int hwt_journals_load(int folder, const char *except, struct hwt_journals *journals,
		      struct hwt_findings *findings)
{
	struct dirent **entries hwt_auto_free = NULL;
	int count = scandirat(folder, ".", &entries, is_journal, versionsort);
	int err = 0;

	if (count < 0)
		return hwt_journal_unwritable(-errno);
	while (count--) {
		struct hwt_journal journal = HWT_EMPTY_JOURNAL;

		snprintf(journal.name, sizeof(journal.name), "%s", entries[count]->d_name);
		free(entries[count]);
		if (err || hwt_same(journal.name, except))
			continue;
		load(folder, &journal, findings);
		err = hwt_append(journals->items, journals->count, journal);
		if (err)
			hwt_journal_release(&journal);
	}
	return err ? hwt_no_memory() : 0;
}

void hwt_journals_look(struct hwt_journals *journals)
{
	struct hwt_findings ignored hwt_auto_clear = { 0 };
	int folder = open_folder();

	if (folder < 0)
		return;
	hwt_journals_load(folder, NULL, journals, &ignored);
	hwt_close_fd(folder);
}

void hwt_journals_release(struct hwt_journals *journals)
{
	for (size_t i = 0; i < journals->count; i++)
		hwt_journal_release(&journals->items[i]);
	free(journals->items);
	*journals = (struct hwt_journals){ 0 };
}
