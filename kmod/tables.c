// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The allowlist is the library's register tables, compiled once more. */
#include "machine/registers/table.c"
#include "machine/registers/core.c"
#include "machine/registers/uncore.c"
