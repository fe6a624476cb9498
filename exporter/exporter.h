/* SPDX-License-Identifier: MIT */
/* The parts of hwtally-exporter. */
#ifndef EXPORTER_EXPORTER_H
#define EXPORTER_EXPORTER_H

#include <hwtally/measure-private.h>
#include <hwtally/util.h>

#include "output/openmetrics.h"
#include "output/output.h"

/* Events that take turns must each have had one between two reads, or they seem starved. */
#define ALL_TURNS_NS 100000000

/* The value of one -G or --unit. */
struct source {
	const char *text;
	bool is_unit;
	struct hwt_targets targets;
};

struct set_state {
	struct hwt_measurement *measurement;
	char *cgroup;	       /* or NULL */
	unsigned int absences; /* the searches in a row that have not found it */
};

/* A measurement for the CPUs or the processes, or one for each control group. */
struct collector {
	struct hwt_measurement_options options;
	struct source *sources;
	size_t source_count;
	struct hwt_measurement *first; /* the others are made like it, so it outlives its cgroup */
	struct set_state *states;
	struct exposed *sets; /* one for each state */
	size_t count;
	struct hwt_findings logged;
	uint64_t next_read_ns; /* an update before then changes nothing */
	const char *outdated;  /* the cause, once only a new start can count a CPU or a cgroup */
	bool follows;	       /* we keep the privilege to open counters */
	FILE *counting; /* in the serving process of --follow: the socket to the one that counts */
};

/* Opens and starts the counters. Stop the collector even if this fails. */
int collector_start(struct collector *collector);

/* As hwt_measurement_wait(), but it is an error that the counted processes have ended. */
int collector_wait(struct collector *collector, uint64_t deadline_ns, int wake_fd);

/* The current totals as a new text for Prometheus, or NULL and the last error. */
char *collector_page(struct collector *collector);

/* Brings the totals up to now, and logs new findings. */
int collector_update(struct collector *collector);
void collector_stop(struct collector *collector);

/* For cgroups.c. The last one prints the findings that it has not printed before. */
int collector_add_set(struct collector *collector, const char *cgroup);
void collector_remove_set(struct collector *collector, size_t index);
int collector_log(struct collector *collector, struct hwt_findings *findings);

/* cgroups.c */
int collector_start_cgroups(struct collector *collector);
int collector_follow_cgroups(struct collector *collector);

struct exporter {
	struct collector collector;
	struct server *server;
	const char *address;
	const char *user;
	bool supervised;
	char *events; /* these own what the collector's options point to */
	char *metrics;
	char *processes, *threads;
	const char **metrics_files;
};

/* Exits after --help, --version or a mistake. */
void read_options(struct exporter *exporter, int argc, char **argv);

/* --follow: this process counts, and a child without privilege serves. Only this one returns. */
int serve_from_child(struct exporter *exporter, int signal_fd);

/* Binds "[HOST:]PORT". Nothing is answered before server_run(). */
int server_open(struct server **server, const char *address, struct collector *collector);
void server_announce(const struct server *server);

/* server_run() has work when this is readable, and at the deadline unless that is 0. */
int server_fd(const struct server *server);
uint64_t server_deadline_ns(const struct server *server);
void server_run(struct server *server);
void server_close(struct server *server);

#endif
