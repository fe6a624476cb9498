/* SPDX-License-Identifier: MIT */
/*
 * Small tools that the library shares with our own programs: bits, arrays and text, and the
 * system's files, clocks and processes. This header is not installed, and the shared library does
 * not export its functions.
 */
#ifndef HWTALLY_UTIL_H
#define HWTALLY_UTIL_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#include <hwtally.h>
#include <hwtally/event.h>
#include <hwtally/finding.h>

#define HWT_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define HWT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HWT_MAX(a, b) ((a) > (b) ? (a) : (b))

#define HWT_BIT(n) ((uint64_t)1 << (n))

#define hwt_for_each_bit(bit, mask)            \
	for (int bit = 0; (bit) < 64; (bit)++) \
		if ((uint64_t)(mask) >> (bit)&1)

/*
 * Declares `item`, and points it at each element of an array of pointers in turn. The second form
 * is for an array of structs. The outer loop runs once, and only serves to declare the index.
 */
#define hwt_for_each(item, items, count) hwt_for_each_as(item, count, (items)[item##_at])
#define hwt_for_each_struct(item, items, count) hwt_for_each_as(item, count, &(items)[item##_at])
#define hwt_for_each_as(item, count, element)                                     \
	for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (__typeof__(&*(element)) item;                                \
		     item##_at < (count) && ((item) = (element), true); item##_at++)

/* The same for a function such as hwt_machine_pmu(), which gives NULL past its last index. */
#define hwt_for_each_of(item, nth, ...)                                                            \
	for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                  \
		for (__typeof__(nth(__VA_ARGS__, 0)) item; ((item) = nth(__VA_ARGS__, item##_at)); \
		     item##_at++)
#define hwt_for_each_core_type(type, machine) hwt_for_each_of(type, hwt_machine_core_type, machine)

/* A variable that is declared with one of these is released when it goes out of scope. */
#define hwt_auto_free __attribute__((cleanup(hwt_free_pointer)))
#define hwt_auto_clear __attribute__((cleanup(hwt_findings_clear)))

static inline void hwt_free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* All counters of a core type as one mask, numbered as HWT_FIXED() says. */
static inline uint64_t hwt_core_counters(const struct hwt_core_type *type)
{
	return type->general | type->fixed << HWT_FIXED(0);
}

/*
 * What is made of several counts has the worst of their statuses, and the cause of the first that
 * had it. The second form is for a cause that is allocated, and returns 0 or -ENOMEM.
 */
static inline void hwt_worsen(enum hwt_status *status, const char **cause, enum hwt_status other,
			      const char *other_cause)
{
	if (other > *status) {
		*status = other;
		*cause = other_cause;
	}
}

int hwt_worsen_copy(enum hwt_status *status, char **cause, enum hwt_status other,
		    const char *other_cause);

/* Returns an array that has room for one more item, or NULL and leaves `items` alone. */
void *hwt_grow(void *items, size_t count, size_t item_size);

/*
 * Appends to an array that starts as NULL and is allocated by this macro alone; its capacity
 * follows from its count. Gives 0 or -ENOMEM. Release the array with free().
 */
#define hwt_append(items, count, ...)                                                            \
	__extension__({                                                                          \
		__typeof__(items) grown_ = hwt_grow(items, count, sizeof(__typeof__(*(items)))); \
		if (grown_) {                                                                    \
			(items) = grown_;                                                        \
			grown_[count] = (__VA_ARGS__);                                           \
			(count)++;                                                               \
		}                                                                                \
		grown_ ? 0 : -ENOMEM;                                                            \
	})

/* Appends a new pointer, which is NULL if its allocation failed. A failure frees it. */
#define hwt_append_owned(items, count, pointer)                                         \
	__extension__({                                                                 \
		__typeof__(*(items)) owned_ = (pointer);                                \
		int err_ = owned_ ? hwt_append(items, count, owned_) : hwt_no_memory(); \
		if (err_)                                                               \
			free(owned_);                                                   \
		err_;                                                                   \
	})

/* Appends a pointer to a new, zeroed struct. Gives that pointer, or NULL and the last error. */
#define hwt_append_new(items, count) \
	(hwt_append_owned(items, count, calloc(1, sizeof(**(items)))) ? NULL : (items)[(count)-1])

/* These are hwt_findings_add() and hwt_findings_add_error(), but give 0 or -ENOMEM. */
#define hwt_add_finding(...) (hwt_findings_add(__VA_ARGS__) ? 0 : hwt_no_memory())
#define hwt_add_error(...) (hwt_findings_add_error(__VA_ARGS__) ? 0 : hwt_no_memory())

/* A new string, or NULL and the last error. */
char *hwt_format(const char *format, ...) HWT_PRINTF(1, 2) __attribute__((malloc));
char *hwt_vformat(const char *format, va_list args) HWT_PRINTF(1, 0) __attribute__((malloc));

/* hwtally/result.h declares this too, for users. */
__attribute__((visibility("default"))) int hwt_set_string(char **field, const char *text);

/* Appends to the allocated string *text, which may be NULL. */
int hwt_append_string(char **text, const char *format, ...) HWT_PRINTF(2, 3);

/* Equal strings, or both NULL. */
bool hwt_same(const char *a, const char *b);

/* Whether `word` is one of the blank-separated `words`, in any letter case. */
bool hwt_word_in(const char *word, const char *words);

/* Cuts the blanks off both ends, in place. */
char *hwt_trim(char *text);

/*
 * The whole of `text` as a number: no sign, no overflow, nothing left over. Base 0 follows C.
 * Returns -EINVAL or -ERANGE, and leaves the last error alone: the caller knows the context.
 */
int hwt_parse_u64(const char *text, int base, uint64_t *value);

/*
 * A time such as "100ms", "1.5s", "500us" or "2min". A bare number is in units of `bare_ns`. It
 * returns what hwt_parse_u64() does.
 */
int hwt_parse_time(const char *text, uint64_t bare_ns, uint64_t *ns);

/* Gives the number's digits, which end where the buffer does. `grouped` adds commas. */
#define HWT_DIGITS_MAX 32
const char *hwt_spell_number(char buffer[static HWT_DIGITS_MAX], uint64_t number, bool grouped);

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t hwt_utf8_length(const char *text);

/* Puts "?" in place of each control character that is not in `kept`. Returns `text`. */
char *hwt_replace_controls(char *text, const char *kept);

/* strtod() with a decimal point in every locale. */
double hwt_strtod(const char *text, char **end);

/* The names nearest to a misspelt one. Zero it, set `wanted`, then offer every known name. */
struct hwt_nearest {
	const char *wanted;
	size_t count;
	unsigned int distances[3];
	char names[3][128];
};

void hwt_nearest_offer(struct hwt_nearest *nearest, const char *name);

/* Makes "did you mean A, B or C?" the last error's fix, if any name came close. */
void hwt_nearest_suggest(const struct hwt_nearest *nearest);

/* The rest of this header is implemented in lib/os. */

/* Returns 0 on Linux. Elsewhere it fails, and the last error says that `what` needs Linux. */
int hwt_need_linux(const char *what);

#define HWT_FILE_MAX ((size_t)64 << 20)

/*
 * Reads a user's text file ("-" is standard input) of at most `limit` bytes into a new string,
 * without a byte-order mark and with "\n" for every kind of line end. Errors name the file.
 */
int hwt_read_text(const char *path, size_t limit, char **text);

/* Such a file must be written in place: whoever holds the descriptor would keep the old one. */
bool hwt_names_descriptor(const char *path);

/*
 * Has `fill` write a draft, which takes the place of `path` only once it is whole and on the disk.
 * A `mode` of 0 leaves that to the umask. Both return 0 or a negative errno.
 */
int hwt_replace_file(const char *path, mode_t mode, int (*fill)(FILE *out, void *context),
		     void *context);

/* The same for a user's file. It keeps the mode, follows links, and writes into a pipe or device.
 */
int hwt_save_file(const char *path, int (*fill)(FILE *out, void *context), void *context);

struct hwt_file_info {
	bool folder, executable;
	uint64_t device, inode; /* the same pair means the same file */
	uint64_t modified_ns;
	bool regular, readable_by_all;
	uint64_t owner;
};

/* Follows links. `info` may be NULL, to ask whether the file exists. Returns 0 or -errno. */
int hwt_file_info(const char *path, struct hwt_file_info *info);

/*
 * Lists a folder, without its hidden entries and with "cpu2" before "cpu10". Returns the number of
 * names or a negative errno. One free() releases *names, which is NULL after a failure.
 */
int hwt_list_folder(char ***names, const char *path);

/* Makes the missing folders above a file. With `for_all`, the umask does not restrict them. */
void hwt_make_parents(char *path, bool for_all);

/* The file that execvp() would run, to be freed, or NULL. */
char *hwt_find_program(const char *name);

/* Gives the path of the running program as a new string. Returns 0 or -errno. */
int hwt_own_program(char **path);

/* The address of a function in a library that is loaded on demand, or NULL. */
void *hwt_library_function(const char *library, const char *name);

/* Ignores a negative descriptor. */
void hwt_close_fd(int fd);

/* Doubles the soft limit on descriptors. Returns false if the hard limit leaves no room. */
bool hwt_raise_descriptor_limit(void);

/* Reopens any closed standard stream, or the next file opened would get what is meant for it. */
bool hwt_fill_standard_streams(void);

/* Standard input as it was before a command's first run. A zeroed one stands for no input. */
struct hwt_input_mark {
	bool is_file;
	off_t offset;
	int pipe;    /* a copy of the descriptor of a pipe or socket, or 0 */
	int waiting; /* the bytes that were in it */
	bool had_ended;
};

void hwt_mark_input(struct hwt_input_mark *mark);
void hwt_rewind_input(const struct hwt_input_mark *mark);

/* Zeroes the mark. Returns whether the input is a pipe that has brought data, as far as that shows.
 */
bool hwt_release_input(struct hwt_input_mark *mark);

/* Returns a terminal's columns, 0 if it does not tell, or a negative errno for any other file. */
int hwt_terminal_width(FILE *file);
bool hwt_terminal_is_gone(void);

/*
 * Blocks the signals that would end the program, and returns a signalfd for them. A closed pipe or
 * a file size limit becomes an error from write(). The library itself never calls this.
 */
int hwt_block_signals(void);

/* Does only the latter: a file size limit becomes an error from write(). */
void hwt_block_size_signal(void);

/* Holds all signals back, or lets them through again. It is for programs with one thread. */
void hwt_hold_signals(bool hold);

/* Takes a pending signal from that descriptor, or returns 0. *typed says if a terminal sent it. */
int hwt_next_signal(int fd, bool *typed);

/* Whether it is a user's or a real-time signal, for which a program may have its own use. */
bool hwt_signal_is_message(int number);
void hwt_send_signal(int64_t pid, int number);

/* A new descriptor that is readable whenever one of these two is. */
int hwt_either_fd(int first, int second);

enum {
	HWT_FIRST_READY = 1,
	HWT_SECOND_READY = 2
};

/*
 * Waits for `ns`, or with UINT64_MAX for ever, until one of two descriptors is readable. Either may
 * be -1. Returns those that are, or a negative errno, and leaves the last error alone.
 */
int hwt_wait_for_either(int first, int second, uint64_t ns);

/* Forks, and gives each side a socket to the other. Returns 1 in the child, 0, or -errno. */
int hwt_fork_connected(FILE **peer);

#define HWT_NS_PER_SECOND 1000000000

/* The time of a clock that never goes back. Only the second also runs while the machine sleeps. */
uint64_t hwt_now_ns(void);
uint64_t hwt_since_boot_ns(void);
void hwt_sleep_ns(uint64_t ns);

/* The seconds since 1970, for a date that people read. */
time_t hwt_calendar_time(void);

/* Stops the kernel from delaying the timers of this thread, and of its later children. */
void hwt_use_exact_timers(void);

/*
 * Runs a program to its end. Whenever `wake_fd` is readable it calls `woken`, which returns true to
 * have the program killed. Returns the status as a shell gives it, or -errno and the last error.
 */
int hwt_run_program(char *const *argv, int wake_fd, bool (*woken)(void *context, int64_t pid),
		    void *context);

/* Root becomes `user`; anyone gives up every capability, for good. It sets the last error. */
int hwt_become_unprivileged(const char *user);

/*
 * The CPUs that a thread may run on; 0 is this thread. These return 0 or a negative errno, keep it
 * in errno too, and leave the last error alone.
 */
int hwt_get_affinity(pid_t thread, struct hwt_cpuset *cpus);
int hwt_set_affinity(pid_t thread, const struct hwt_cpuset *cpus);

/* Confines this thread to one CPU. */
int hwt_move_to_cpu(int cpu);

/* --pin. It warns of CPUs that the thread's cpuset forbids, and fails if that is all of them. */
int hwt_pin(pid_t thread, const struct hwt_cpuset *cpus, struct hwt_findings *findings);

#endif
