hwtally-kmod(4)

# NAME

hwtally-kmod - the kernel module behind /dev/hwtally and --backend kmod

# SYNOPSIS

*modprobe hwtally* [*gid=*_GROUP-ID_]

*hwtally stat --backend kmod -e* _EVENTS_ *--* _COMMAND_

# DESCRIPTION

The module reads and writes the performance counters' registers, and no others,
on all CPUs in one system call. Use it where the MSR device is slow, absent or
refuses writes, or to let a group count without CAP_SYS_RAWIO. When a program
closes the device or is killed, its changes are undone.

It is for x86-64 and Linux 6.1 or later, and has been tested on 6.1 and 6.12.

# BUILDING

Installing hwtally puts the sources in _PREFIX/src/hwtally-VERSION_. DKMS builds
them for each kernel:

```
sudo apt install dkms linux-headers-amd64
sudo dkms add /usr/local/src/hwtally-0.1.0    # or /usr/src/...
sudo dkms install hwtally/0.1.0
sudo modprobe hwtally
```

Without DKMS, at the top of the source tree:

```
make -C /lib/modules/$(uname -r)/build M=$PWD/kmod
sudo insmod kmod/hwtally.ko
```

_examples/kmod_ is a small module to start from, if you want to write your own.

# SECURE BOOT

A locked-down kernel loads only signed modules. DKMS 3 signs with a key of its
own. Enrol that once, then reboot and confirm in the firmware's dialog:

```
sudo mokutil --import /var/lib/dkms/mok.pub
```

On Ubuntu the key is _/var/lib/shim-signed/mok/MOK.der_. To sign by hand:

```
openssl req -new -x509 -nodes -days 3650 -subj /CN=hwtally/ \\
	-newkey rsa:2048 -keyout MOK.priv -outform DER -out MOK.der
sudo mokutil --import MOK.der
/lib/modules/$(uname -r)/build/scripts/sign-file sha256 \\
	MOK.priv MOK.der kmod/hwtally.ko
```

The module works under integrity lockdown, which Secure Boot brings. Under
confidentiality lockdown it refuses, also on files that are open already.

# WHO MAY DO WHAT

_/dev/hwtally_ has mode 0666. Opening it needs CAP_PERFMON or CAP_SYS_ADMIN in
the first user namespace, or the group in the *gid* parameter. That can be
changed in _/sys/module/hwtally/parameters/gid_; by default there is none.

Whoever opens it *sees the activity of the whole machine*, the kernel and other
users included, as with perf_event_paranoid 0. Counters are a side channel:
choose the group accordingly. Users can also occupy every free counter.

The allowlist is worked out for each CPU from CPUID and its model:

[[ *Access*
:< *Registers*
|  Read and write
:  Selectors and counts; the fixed and global controls; PERF_METRICS; off-core, snoop and front-end masks; the boxes of the last-level cache, with their controls and filters
|  Read
:  Global status and in-use; PERF_CAPABILITIES; TSX_FORCE_ABORT; the number of boxes
|  None
:  Everything else, such as PEBS, DS and DEBUGCTL

No interrupt, pin-control, PEBS, reset or reserved bit can be set. A model that
the tables lack has no uncore registers.

# OWNERSHIP

A counter belongs to the first open file that writes its selector or count, or
changes its field of a shared control. No file can take one that another file
owns, or that someone else has enabled, as perf and the NMI watchdog do. An
interrupt bit that perf left in a stopped counter is cleared meanwhile.

A filter or an off-core mask cannot be changed while someone else's counter
depends on it. Files that want the same value share it, and it goes back when the
last of them closes.

Closing restores each field that still holds the file's value. A global enable
stays set if someone else has enabled that counter since. Counts are not
restored.

perf can still take a counter at any time; hwtally notices, and reports the count
as suspect. So it does when a CPU goes offline or the machine sleeps: the module
then restores the registers first, and gives their owners ESTALE on that CPU until
they reopen the device.

# THE INTERFACE

```
#include <hwtally/ioctl.h>

struct hwtally_op ops[] = {
	{ HWTALLY_WRITE, .cpu = 3, .address = 0x186, .value = 0x43412e },
	{ HWTALLY_UPDATE, .cpu = 3, .address = 0x38f, .value = 1, .mask = 1 },
	{ HWTALLY_READ, .cpu = 3, .address = 0xc1 },
};
struct hwtally_batch batch = { HWTALLY_ABI_VERSION, 3, (uintptr_t)ops };

ioctl(fd, HWTALLY_RUN, &batch);    /* the count is in ops[2].found */
```

A batch has at most 4096 operations. Those of one CPU run in order, in one
cross-call; the CPUs run in parallel, and hotplug waits. *HWTALLY_CHECK* is an
update that changes nothing. Each operation gets its _result_, in _found_ what the
register held before, and in _held_ the bits that other open files own. The call
fails with the first operation's error. The layout is the same for 32-bit programs.

With any of these errors, nothing runs; the other operations have ECANCELED:

*EACCES*
	The register or a bit is not on the allowlist.

*ENXIO*, *ESTALE*
	The CPU is absent or offline; or the file has lost its counters there.

*EINVAL*, *E2BIG*, *EFAULT*, *EPROTONOSUPPORT*
	An unknown action or a reserved member; too many operations; a bad or
	read-only pointer; an unknown version.

*EPERM*
	Confidentiality lockdown.

These come while the batch runs. After a change has failed, the later changes on
that CPU have ECANCELED; the earlier ones stand until the file is closed.

*EBUSY*
	Someone else has the counter.

*EIO*
	The processor or the hypervisor refused the access.

# TESTING

The module has run only under emulation: in QEMU, with a PMU that counts as
Intel's and AMD's documents describe. No physical PMU was used.

# SEE ALSO

*hwtally-stat*(1), *hwtally-program*(1), *hwt_msr_read*(3), *dkms*(8),
*kernel_lockdown*(7)
