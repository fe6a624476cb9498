/* SPDX-License-Identifier: MIT */
/* One list of events from those of -e and of -M. */
#ifndef CLI_EVENT_LIST_H
#define CLI_EVENT_LIST_H

/*
 * The named events come first, in their order. One that the metrics need too is counted once, if
 * its group in `needed` can take its place without moving another. The result is to be freed.
 */
char *event_list_join(const char *named, const char *needed);

#endif
