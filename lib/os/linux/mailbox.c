// SPDX-License-Identifier: MIT
/* A mailbox is a datagram socket with an abstract name, so nothing is left behind. */
#include <sys/socket.h>
#include <sys/un.h>

#include "os/linux/descriptors.h"
#include "os/mailbox.h"

static int open_socket(struct sockaddr_un *address, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "hwtally:%s", name);
	return hwt_above_streams(
		hwt_checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
}

int hwt_mailbox_open(const char *name)
{
	struct sockaddr_un address;
	int fd = open_socket(&address, name);
	int err = fd < 0 ? fd : hwt_checked(bind(fd, (struct sockaddr *)&address, sizeof(address)));

	if (err)
		hwt_close_fd(fd);
	return err ?: fd;
}

void hwt_mailbox_send(const char *name, const void *message, size_t size)
{
	struct sockaddr_un address;
	int fd = open_socket(&address, name);

	if (fd >= 0)
		sendto(fd, message, size, MSG_NOSIGNAL, (struct sockaddr *)&address,
		       sizeof(address));
	hwt_close_fd(fd);
}

bool hwt_mailbox_receive(int fd, void *message, size_t size)
{
	return recv(fd, message, size, 0) == (ssize_t)size;
}
