hwt_msr_read(3)

# NAME

hwt_msr_read, hwt_msr_write, hwt_msr_open, hwt_msr_run, hwt_msr_explain,
hwt_msr_close - model-specific registers, by CPU

# SYNOPSIS

```
#include <hwtally/msr.h>

int hwt_msr_read(int cpu, uint32_t address, uint64_t *value);
int hwt_msr_write(int cpu, uint32_t address, uint64_t value);

int hwt_msr_open(struct hwt_msr **opened, struct hwt_machine *machine,
                 enum hwt_msr_route route);
int hwt_msr_run(struct hwt_msr *msr, struct hwt_msr_op *ops, size_t count,
                unsigned int flags);
int hwt_msr_explain(struct hwt_msr *msr, const struct hwt_msr_op *op);
void hwt_msr_close(struct hwt_msr *msr);
```

# DESCRIPTION

*hwt_msr_read*() and *hwt_msr_write*() make one access on one CPU. What is
written stays, and nobody's counters are spared: to count, prefer *hwt_open*(3).

*hwt_msr_open*() gives a handle for many accesses, by one thread at a time.
_machine_ is this machine or NULL. _route_ is one of:

*HWT_MSR_DEVICE*
	_/dev/cpu/N/msr_.

*HWT_MSR_SAFE*
	The batch device of LLNL's msr-safe, version 1 or 2. A write that its mask
	would cut short is refused.

*HWT_MSR_ANY*
	msr-safe where it is installed, until it refuses something that the device
	is open to; otherwise the device. The single calls use this.

*HWT_MSR_MODULE*
	*hwtally-kmod*(4). Closing the handle restores the registers.

*hwt_msr_run*() runs operations in order on each CPU. Zero each, then set _cpu_,
_address_ and _action_: *HWT_MSR_READ* into _value_; *HWT_MSR_WRITE*;
*HWT_MSR_UPDATE* of the bits in _mask_; or *HWT_MSR_CHECK*, which meets the
refusals that this update would, apart from the processor's own, and changes
nothing. Each gets its _error_; -ECANCELED means that it was not tried, because
another failed. With *HWT_MSR_KEEP_GOING* all are tried. Nothing is undone.
*hwt_msr_explain*() makes any failed operation the last error.

After *hwt_privilege_drop*(3) has given up a file capability, only counter
registers can be read and only their counting bits set.

Linux marks itself as tainted at every write to _/dev/cpu/N/msr_, even with
_msr.allow_writes=on_. The mark stays until the next boot, and shows in crash reports.

# RETURN VALUE

0 or a negative errno, with the cause and the fix in *hwt_last_error*(3):

[[ *Cause*
:< *Meaning*
|  msr-driver-missing, msr-device-hidden
:  The driver is not loaded, or a container lacks its devices
|  msr-permission, msr-capability, msr-device-denied
:  The file's mode, CAP_SYS_RAWIO, or a device cgroup
|  lockdown, msr-writes-off
:  The kernel refuses all writes
|  bad-cpu
:  The CPU is offline or absent
|  absent-register, reserved-bits, read-only-register
:  The processor refused
|  not-allowed, msr-safe-allowlist
:  Our allowlist refused, or msr-safe's
|  module-missing, module-permission, counter-busy
:  The module refused

# SEE ALSO

*hwtally-msr*(1), *hwt_registers_open*(3), *msr*(4)
