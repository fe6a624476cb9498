// SPDX-License-Identifier: MIT
/* Opening devices and events: past the soft limit, off the standard streams, and on Apple's PMU. */
#include "os/linux/descriptors.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "os/perf.h"

#define LOW_LIMIT 16
#define DEVICES 200

/* What the stand-in for the kernel says to an event, by its `exclude_guest`. */
static int refusals[2];

long syscall(long sysno, ...)
{
	const struct perf_event_attr *attr;
	va_list args;

	va_start(args, sysno);
	attr = va_arg(args, const struct perf_event_attr *);
	va_end(args);
	errno = refusals[attr->exclude_guest];
	return errno ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static int open_event(int with_guests, int without)
{
	struct perf_event_attr attr = { 0 };
	int fd;

	refusals[0] = with_guests;
	refusals[1] = without;
	fd = hwt_perf_open(&attr, 0, -1, -1, 0);
	return fd < 0 ? fd : close(fd);
}

static void guests_are_left_out_only_where_the_pmu_insists(void **state)
{
	assert_int_equal(open_event(0, EINVAL), 0);
	assert_int_equal(open_event(EOPNOTSUPP, 0), 0);
	assert_int_equal(open_event(EOPNOTSUPP, EINVAL), -EOPNOTSUPP);
	assert_int_equal(open_event(EACCES, 0), -EACCES);
}

static void a_device_for_each_of_many_cpus(void **state)
{
	struct rlimit found, limit;
	int fds[DEVICES];

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &found), 0);
	if (found.rlim_max < (rlim_t)2 * DEVICES)
		skip_because("the hard limit on descriptors is too low");
	limit = (struct rlimit){ LOW_LIMIT, found.rlim_max };
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	for (int i = 0; i < DEVICES; i++) {
		fds[i] = i % 2 ? hwt_duplicate_device(fds[0]) :
				 hwt_open_device("/dev/null", O_RDONLY);
		assert_int_equal(fcntl(fds[i], F_GETFD), FD_CLOEXEC);
	}
	for (int i = 0; i < DEVICES; i++)
		close(fds[i]);

	hwt_restore_descriptor_limit();
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(limit.rlim_cur, LOW_LIMIT);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &found), 0);
}

static void a_closed_stream_stays_closed(void **state)
{
	int fd;

	close(STDIN_FILENO);
	fd = hwt_open_device("/dev/null", O_RDWR);
	assert_true(fd > STDERR_FILENO);
	assert_int_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
	close(fd);
	assert_int_equal(hwt_open_device("/dev/null/none", O_RDWR), -ENOTDIR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guests_are_left_out_only_where_the_pmu_insists),
		cmocka_unit_test(a_device_for_each_of_many_cpus),
		cmocka_unit_test(a_closed_stream_stays_closed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
