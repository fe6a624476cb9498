/* SPDX-License-Identifier: MIT */
/* One list of events from those of -e and of -M. */
#ifndef HWTALLY_CLI_EVENT_LIST_H
#define HWTALLY_CLI_EVENT_LIST_H

/*
 * An event that is named by itself and that the metrics need too is counted once: its group in
 * `needed` takes its place. The result is to be freed.
 */
char *event_list_join(const char *named, const char *needed);

#endif
