/* SPDX-License-Identifier: MIT */
/* Model-specific registers, by CPU. A refusal has its cause and fix in hwt_last_error(). */
#ifndef HWTALLY_MSR_H
#define HWTALLY_MSR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* These open the device for one access. What is written stays. */
int hwt_msr_read(int cpu, uint32_t address, uint64_t *value);
int hwt_msr_write(int cpu, uint32_t address, uint64_t value);

struct hwt_machine;

/* For many accesses. It serves one thread at a time. */
struct hwt_msr;

enum hwt_msr_route {
	HWT_MSR_ANY,	/* msr-safe where it is installed and allows the access, else the device */
	HWT_MSR_DEVICE, /* /dev/cpu/N/msr */
	HWT_MSR_MODULE, /* /dev/hwtally: counter registers only, and closing restores them */
	HWT_MSR_SAFE,	/* /dev/cpu/msr_batch */
};

enum hwt_msr_action {
	HWT_MSR_READ,
	HWT_MSR_WRITE,
	HWT_MSR_UPDATE, /* the bits of `mask` become those of `value`; the others stay */
	HWT_MSR_CHECK,	/* reads, and fails where the same update is sure to be refused */
};

struct hwt_msr_op {
	enum hwt_msr_action action;
	int cpu;
	uint32_t address;
	int error;	/* out: 0, a negative errno, or -ECANCELED if it was not tried */
	uint64_t value; /* out for a read */
	uint64_t mask;
	uint64_t before;	  /* out: what an update or a check found */
	uint64_t held;		  /* out: the bits that other users of the module own */
	enum hwt_msr_route route; /* out: who answered */
	enum hwt_msr_stage {
		HWT_MSR_OPENING,
		HWT_MSR_VETTING, /* against the allowlist of a program with a file capability */
		HWT_MSR_READING,
		HWT_MSR_WRITING,
	} stage; /* out: where it failed */
	uint64_t reserved;
};

/*
 * `machine` is this machine, and must outlive the handle; or NULL. Only the module is opened here:
 * a CPU's device is opened when it is first used, and for writing when it is first written.
 */
int hwt_msr_open(struct hwt_msr **opened, struct hwt_machine *machine, enum hwt_msr_route route);

/* Accepts NULL. */
void hwt_msr_close(struct hwt_msr *msr);

enum hwt_msr_flags {
	HWT_MSR_KEEP_GOING = 1 << 0, /* try every operation, whatever became of the others */
};

/*
 * Runs a batch: in order on each CPU, and in no given order between CPUs. Returns 0, or the first
 * failure, which the last error explains. After a failure, operations may have been left out or
 * not: see each one's `error`. Nothing is undone.
 */
int hwt_msr_run(struct hwt_msr *msr, struct hwt_msr_op *ops, size_t count, unsigned int flags);

/* Makes a failed operation the last error, and returns its `error`. */
int hwt_msr_explain(struct hwt_msr *msr, const struct hwt_msr_op *op);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
