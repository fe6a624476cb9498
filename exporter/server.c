// SPDX-License-Identifier: MIT
/* /metrics over HTTP. One thread serves all connections, and never waits for any of them. */
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exporter.h"

#define CONNECTIONS_MAX 64
#define REQUEST_MAX 16384
#define IDLE_SECONDS 120

struct server {
	struct MHD_Daemon *daemon;
	struct collector *collector;
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct MHD_Connection *connections[CONNECTIONS_MAX]; /* the oldest first */
	size_t connection_count;
};

static void forget(struct server *server, size_t index)
{
	memmove(&server->connections[index], &server->connections[index + 1],
		(--server->connection_count - index) * sizeof(struct MHD_Connection *));
}

/* The oldest connection makes room, so that clients which never finish cannot lock a scrape out. */
static void track(void *context, struct MHD_Connection *connection, void **unused,
		  enum MHD_ConnectionNotificationCode change)
{
	struct server *server = context;
	const union MHD_ConnectionInfo *oldest;

	for (size_t i = 0; i < server->connection_count; i++)
		if (server->connections[i] == connection)
			forget(server, i);
	if (change != MHD_CONNECTION_NOTIFY_STARTED)
		return;
	if (server->connection_count == CONNECTIONS_MAX) {
		oldest = MHD_get_connection_info(server->connections[0],
						 MHD_CONNECTION_INFO_CONNECTION_FD);
		shutdown(oldest->connect_fd, SHUT_RDWR);
		forget(server, 0);
	}
	server->connections[server->connection_count++] = connection;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       const char *text)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_MUST_COPY);
	enum MHD_Result queued;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, OPENMETRICS_TYPE);
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	queued = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return queued;
}

static enum MHD_Result scrape(struct collector *collector, struct MHD_Connection *connection)
{
	char *text hwt_auto_free = collector_page(collector);

	if (text)
		return respond(connection, MHD_HTTP_OK, text);
	print_last_error();
	return respond(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, hwt_last_error());
}

/* A refusal at the first call, before any body is read, also closes the connection. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *body,
			      size_t *body_length, void **request)
{
	struct server *server = context;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD.\n");
	if (!*request) {
		*request = server;
		return MHD_YES;
	}
	if (*body_length)
		return MHD_NO;
	if (strcmp(url, "/metrics") == 0)
		return scrape(server->collector, connection);
	return respond(connection, strcmp(url, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
		       "hwtally-exporter: the counters are at /metrics.\n");
}

static const char *every_interface(void)
{
	int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);

	hwt_close_fd(fd);
	return fd < 0 ? "0.0.0.0" : "::";
}

static int resolve(const char *address, struct addrinfo **found)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	int bracket = address[0] == '[' && colon && colon[-1] == ']', err;
	uint64_t number;
	char *host hwt_auto_free = NULL;

	if (hwt_parse_u64(port, 10, &number) || number > UINT16_MAX)
		return hwt_fail(-EINVAL, "bad-input", "write PORT, HOST:PORT or [IPV6]:PORT",
				"'%s' does not end in a port from 0 to 65535", address);
	/* As for Prometheus's own programs, ":PORT" is every interface. */
	if (!colon || colon == address)
		host = need(strdup(colon ? every_interface() : "127.0.0.1"));
	else
		host = need(
			strndup(address + bracket, (size_t)(colon - address - bracket - bracket)));
	err = getaddrinfo(host, port, &hints, found);
	if (err)
		return hwt_fail(-EINVAL, "bad-input", NULL, "cannot listen on %s: %s", address,
				gai_strerror(err));
	return 0;
}

static int listen_on(struct server *server, const char *address, const struct addrinfo *where)
{
	int fd = socket(where->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1;
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);

	/* "::" then takes IPv4 too, whatever the system's default is. */
	if (where->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, where->ai_addr, where->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&bound, &size))
		return hwt_fail(-errno, "io-error", "choose another with --listen",
				"cannot listen on %s: %m", address);
	getnameinfo((struct sockaddr *)&bound, size, server->host, sizeof(server->host),
		    server->port, sizeof(server->port), NI_NUMERICHOST | NI_NUMERICSERV);
	return fd;
}

int server_open(struct server **server, const char *address, struct collector *collector)
{
	struct addrinfo *where;
	int fd = resolve(address, &where);

	if (fd)
		return fd;
	*server = need(calloc(1, sizeof(**server)));
	(*server)->collector = collector;
	fd = listen_on(*server, address, where);
	freeaddrinfo(where);
	if (fd < 0)
		return fd;
	/* The counters take what they need of the soft limit, and would leave none for connections.
	 */
	while (hwt_raise_descriptor_limit())
		continue;
	(*server)->daemon = MHD_start_daemon(
		MHD_USE_EPOLL, 0, NULL, NULL, answer, *server, MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, 2U * CONNECTIONS_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
		(unsigned int)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_MAX,
		MHD_OPTION_NOTIFY_CONNECTION, track, *server, MHD_OPTION_END);
	return (*server)->daemon ? 0 :
				   hwt_fail(-EIO, "io-error", NULL, "cannot start the HTTP server");
}

void server_announce(const struct server *server)
{
	fprintf(stderr, strchr(server->host, ':') ? "%s[%s]:%s/metrics\n" : "%s%s:%s/metrics\n",
		"hwtally-exporter: listening on http://", server->host, server->port);
}

int server_fd(const struct server *server)
{
	return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

uint64_t server_deadline_ns(const struct server *server)
{
	MHD_UNSIGNED_LONG_LONG ms;

	return MHD_get_timeout(server->daemon, &ms) == MHD_YES ? hwt_now_ns() + ms * 1000000 : 0;
}

void server_run(struct server *server)
{
	MHD_run(server->daemon);
}

void server_close(struct server *server)
{
	if (server && server->daemon)
		MHD_stop_daemon(server->daemon);
	free(server);
}
