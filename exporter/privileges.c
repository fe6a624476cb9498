// SPDX-License-Identifier: MIT
/* Once the counters and the port are open, the exporter needs no privilege. */
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exporter.h"

static int become(const char *name)
{
	/* With this group, the msr backend can still remove its journal at the end. */
	const struct group *journal = getgrnam("hwtally");
	const struct passwd *user = getpwnam(name);

	if (!user)
		return hwt_fail(-EINVAL, "bad-input", "name another with --user",
				"there is no user '%s'", name);
	if (user->pw_uid == 0)
		return 0;
	if (setgroups(journal ? 1 : 0, journal ? &journal->gr_gid : NULL) || setgid(user->pw_gid) ||
	    setuid(user->pw_uid))
		return hwt_fail(-errno, "io-error",
				"allow CAP_SETUID and CAP_SETGID, or stay with --user root",
				"cannot become the user %s: %m", name);
	return 0;
}

int drop_privileges(const char *user)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	int err = geteuid() == 0 ? become(user) : 0;

	if (!err && (syscall(SYS_capset, &header, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
		return hwt_fail(-errno, "io-error", NULL, "cannot give up capabilities: %m");
	return err;
}
