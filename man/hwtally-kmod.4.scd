hwtally-kmod(4)

# NAME

hwtally-kmod - the kernel module behind /dev/hwtally and --backend kmod

# SYNOPSIS

*modprobe hwtally* [*gid=*_GROUP-ID_]

*hwtally stat --backend kmod -e* _EVENTS_ *--* _COMMAND_

# DESCRIPTION

The module reads and writes the model-specific registers (MSRs) of the
performance counters, and no others, on all CPUs in one system call. Use it
where Linux's MSR device, _/dev/cpu/N/msr_, is slow, absent or refuses writes,
or to let a group count without CAP_SYS_RAWIO. When a program closes the device
or is killed, its changes are undone.

It is for x86-64 and Linux 6.1 or later, and has been tested on 6.1 and 6.12.

# BUILDING

Installing hwtally puts the sources in _PREFIX/src/hwtally-VERSION_. DKMS can
build them for each kernel that you install:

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

The module works under the kernel's integrity lockdown, which Secure Boot turns
on. Under the stricter confidentiality lockdown it refuses every request, even
on files that are already open.

# WHO MAY DO WHAT

_/dev/hwtally_ has mode 0666. Opening it needs CAP_PERFMON or CAP_SYS_ADMIN in
the initial user namespace, or membership of the group in the *gid* parameter.
That can be changed in _/sys/module/hwtally/parameters/gid_; by default there is
none.

Whoever opens it *sees the activity of the whole machine*, the kernel and other
users included, as with perf_event_paranoid 0. Counters can reveal what other
programs do, so choose the group accordingly. Users can also occupy every free
counter.

The module allows only the registers on a list, which it works out for each CPU
from CPUID and the model. In the table, a _selector_ is the register that
chooses a counter's event, and a _box_ is a set of counters in the uncore,
outside the cores.

[[ *Access*
:< *Registers*
|  Read and write
:  Selectors and counts; the fixed and global controls; PERF_METRICS; off-core, snoop and front-end masks; the boxes of the last-level cache, with their controls and filters
|  Read
:  Global status and in-use; PERF_CAPABILITIES; TSX_FORCE_ABORT; the number of boxes
|  None
:  Everything else, such as PEBS, DS and DEBUGCTL

No interrupt, pin-control, PEBS, reset or reserved bit can be set. On a model
that the module does not know, no uncore register is allowed.

# OWNERSHIP

A counter belongs to the first open file that writes its selector or count, or
changes its field of a shared control. No file can take one that another file
owns, or that someone else has enabled, as perf and the NMI watchdog do. If perf
left the interrupt bit set in a stopped counter, that bit is cleared while the
file owns the counter.

Some registers, such as a filter or an off-core mask, serve several counters.
They cannot be changed while someone else's counter depends on them. Files that
want the same value share it, and the old value is restored when the last of
them closes.

Closing restores each field that still holds the file's value. A global enable
stays set if someone else has enabled that counter since. Counts are not
restored. Closing interrupts only the CPUs that the file wrote on, unless one of
them is offline.

perf can still take a counter at any time. hwtally notices that, and reports the
count as suspect. It does the same when a CPU goes offline or the machine sleeps.
The module then restores the registers first, and gives their owners ESTALE on that
CPU until they reopen the device.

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

A batch has at most 4096 operations. Those of one CPU run in order, up to 64 in each
inter-processor call, so that interrupts are never off for long.
The CPUs run in parallel, and none can go offline
meanwhile. *HWTALLY_CHECK* makes the checks of an update, but changes nothing.
The module fills in three members of each operation: _result_ is its outcome,
_found_ is what the register held before, and _held_ has the bits that other
open files own. The call fails with the first operation's error. The layout is
the same for 32-bit programs.

With any of these errors, nothing runs; the other operations have ECANCELED:

*EACCES*
	The register or a bit is not allowed.

*ENXIO*, *ESTALE*
	The CPU is absent or offline; or the file has lost its counters there.

*EINVAL*, *E2BIG*, *EFAULT*, *EPROTONOSUPPORT*
	In that order: an action is unknown or a reserved member is set; there are too many
	operations; a pointer is bad or read-only; the version is unknown.

*EPERM*
	The kernel is under confidentiality lockdown.

The next two errors can occur while the batch runs. After a change has failed,
the later changes on that CPU have ECANCELED; the earlier ones stand until the
file is closed.

*EBUSY*
	Someone else has the counter.

*EIO*
	The processor or the hypervisor refused the access.

# TESTING

The module has run only under emulation: in QEMU, with counters that behave as
Intel's and AMD's documents describe. It has never run on physical counters.

# SEE ALSO

*hwtally-stat*(1), *hwtally-program*(1), *hwt_msr_read*(3), *dkms*(8),
*kernel_lockdown*(7)
