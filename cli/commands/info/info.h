/* SPDX-License-Identifier: MIT */
/* `info` describes a machine once, as JSON; the table and CSV are read from that. */
#ifndef CLI_INFO_INFO_H
#define CLI_INFO_INFO_H

#include "common/cli.h"

void describe_machine(struct json_object *root, struct hwt_machine *machine);
void print_machine(struct output *out, struct json_object *description);

#endif
