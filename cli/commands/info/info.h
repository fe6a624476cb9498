/* SPDX-License-Identifier: MIT */
/* `info` describes a machine once, as JSON; the table and CSV are read from that. */
#ifndef CLI_INFO_INFO_H
#define CLI_INFO_INFO_H

#include "common/cli.h"

struct json_object;

void describe_machine(struct json_object *root, struct hwt_machine *machine);
#endif
