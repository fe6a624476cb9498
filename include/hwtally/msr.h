/* SPDX-License-Identifier: MIT */
/* Model-specific registers, by CPU. A refusal has its cause and fix in hwt_last_error(). */
#ifndef HWTALLY_MSR_H
#define HWTALLY_MSR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

int hwt_msr_read(int cpu, uint32_t address, uint64_t *value);
int hwt_msr_write(int cpu, uint32_t address, uint64_t value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
