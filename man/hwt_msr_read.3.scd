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

*hwt_msr_read*() and *hwt_msr_write*() make one access to a model-specific
register (MSR) of one x86 CPU. What is written stays, even if it overwrites a
counter that someone else is using. To count events, prefer *hwt_open*(3).

*hwt_msr_open*() gives a handle for many accesses, by one thread at a time.
_machine_ is this machine or NULL. _route_ says how the registers are reached:

*HWT_MSR_DEVICE*
	_/dev/cpu/N/msr_.

*HWT_MSR_SAFE*
	The batch device of LLNL's msr-safe driver, version 1 or 2. A write is refused
	if that driver's allowlist would drop some of its bits.

*HWT_MSR_ANY*
	msr-safe if it is installed, and otherwise the device. It changes to the device
	if msr-safe refuses an access that the device allows. *hwt_msr_read*() and
	*hwt_msr_write*() use this route.

*HWT_MSR_MODULE*
	*hwtally-kmod*(4). Closing the handle restores the registers.

*hwt_msr_run*() runs operations, in order on each CPU. Zero each operation, and
then set its _cpu_, _address_ and _action_. *HWT_MSR_READ* reads into _value_,
*HWT_MSR_WRITE* writes it, and *HWT_MSR_UPDATE* writes only the bits in _mask_.
*HWT_MSR_CHECK* changes nothing, but fails as that update would, unless only the
processor itself would refuse it.

Each operation gets its own _error_. -ECANCELED means that it was not tried,
because another failed; with *HWT_MSR_KEEP_GOING*, all are tried. Nothing is
undone after a failure. *hwt_msr_explain*() makes *hwt_last_error*(3) describe
any operation that failed.

After *hwt_privilege_drop*(3) has given up a file capability, only counter
registers can be read and only the bits that control counting can be set.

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
