// SPDX-License-Identifier: MIT
/* Each thread's last error. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally.h>
#include <hwtally/finding.h>

#define TEXT_MAX 2048

/*
 * This is kept on the heap because the fast paths use initial-exec TLS. That makes all of our TLS
 * static, and dlopen() has little room for static TLS.
 */
struct last_error {
	struct hwt_finding finding;
	char cause[64];
	char message[TEXT_MAX];
	char fix[TEXT_MAX];
	char whole[2 * TEXT_MAX + 80];
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool have_key;
static _Thread_local bool lost;

static void create_key(void)
{
	have_key = pthread_key_create(&key, free) == 0;
}

static struct last_error *last_error(void)
{
	pthread_once(&key_once, create_key);
	return have_key ? pthread_getspecific(key) : NULL;
}

static struct last_error *create_last_error(void)
{
	struct last_error *error = have_key ? calloc(1, sizeof(*error)) : NULL;

	if (error && pthread_setspecific(key, error)) {
		free(error);
		return NULL;
	}
	return error;
}

/* The new error is built aside, because the arguments may point into the one that it replaces. */
static void store(const char *cause, const char *message, const char *fix)
{
	struct last_error *error = last_error();
	struct last_error next = { 0 };
	int saved = errno;

	if (!error)
		error = create_last_error();
	lost = !error;
	if (error) {
		snprintf(next.cause, sizeof(next.cause), "%s", cause);
		snprintf(next.message, sizeof(next.message), "%s", message);
		snprintf(next.fix, sizeof(next.fix), "%s", fix ? fix : "");
		snprintf(next.whole, sizeof(next.whole), "%s: %s%s%s", next.cause, next.message,
			 fix ? ". Fix: " : "", next.fix);
		next.finding = (struct hwt_finding){ error->cause, HWT_ERROR, error->message,
						     fix ? error->fix : NULL };
		*error = next;
	}
	errno = saved;
}

const struct hwt_finding *hwt_last_finding(void)
{
	static const struct hwt_finding no_memory = { "no-memory", HWT_ERROR, "out of memory" };
	static const struct hwt_finding none = { "", HWT_NOTE, "" };
	const struct last_error *error = last_error();

	if (error)
		return &error->finding;
	return lost ? &no_memory : &none;
}

const char *hwt_last_error(void)
{
	const struct last_error *error = last_error();

	return error ? error->whole : hwt_last_finding()->message;
}

void hwt_set_error(const char *cause, const char *fix, const char *format, ...)
{
	char message[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	store(cause, message, fix);
}

void hwt_set_fix(const char *format, ...)
{
	const struct hwt_finding *last = hwt_last_finding();
	char fix[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(fix, sizeof(fix), format, args);
	va_end(args);
	store(last->cause, last->message, fix);
}

void hwt_prefix_error(const char *format, ...)
{
	const struct hwt_finding *last = hwt_last_finding();
	char context[TEXT_MAX / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);
	hwt_set_error(last->cause, last->fix, "%s: %s", context, last->message);
}

void hwt_raise(const struct hwt_finding *finding)
{
	store(finding->cause, finding->message, finding->fix);
}
