hwt_machine_open(3)

# NAME

hwt_machine_open, hwt_machine_close, hwt_machine_is_live, hwt_machine_processor,
hwt_machine_online, hwt_machine_core_type, hwt_machine_type_of, hwt_machine_cache,
hwt_machine_type_cache, hwt_machine_pmu, hwt_machine_find_pmu, hwt_machine_place,
hwt_machine_parse_cpus - describe a machine

# SYNOPSIS

```
#include <hwtally/machine.h>

int hwt_machine_open(struct hwt_machine **machine, const char *file);
void hwt_machine_close(struct hwt_machine *machine);
bool hwt_machine_is_live(const struct hwt_machine *machine);

const struct hwt_processor *hwt_machine_processor(struct hwt_machine *machine);
const struct hwt_cpuset *hwt_machine_online(struct hwt_machine *machine);

const struct hwt_core_type *hwt_machine_core_type(struct hwt_machine *machine, size_t index);
const struct hwt_core_type *hwt_machine_type_of(struct hwt_machine *machine, int cpu);
const struct hwt_cache *hwt_machine_cache(struct hwt_machine *machine, size_t index);
const struct hwt_cache *hwt_machine_type_cache(struct hwt_machine *machine,
		const struct hwt_core_type *type, size_t index);
const struct hwt_pmu *hwt_machine_pmu(struct hwt_machine *machine, size_t index);
const struct hwt_pmu *hwt_machine_find_pmu(struct hwt_machine *machine, const char *name);

int hwt_machine_place(struct hwt_machine *machine, int cpu, struct hwt_place *place);
int hwt_machine_parse_cpus(struct hwt_machine *machine, const char *list,
		struct hwt_cpuset *cpus);
```

# DESCRIPTION

*hwt_machine_open*() opens this machine if _file_ is NULL, and otherwise the one
that _file_ describes, which is a snapshot from *hwtally-doctor*(1) or the
output of *cpuid -r*. Each part is discovered when it is first asked for, and
then kept. What the calls return belongs to the machine, until
*hwt_machine_close*(). Only one thread at a time may use a machine.

A PMU (performance monitoring unit) is a set of hardware counters, and a _core
type_ is the CPUs that have the same kind of PMU. There is always at least one
type, even without a PMU. On a processor with several types, discovering them
may move the thread to another CPU for a moment; its affinity is put back.

*hwt_machine_cache*() gives the caches of the first online CPU, and
*hwt_machine_type_cache*() those of a core type. *hwt_machine_pmu*() gives the
PMUs that sysfs lists, in the order of their names. The output of *cpuid -r* has
none. *hwt_machine_place*() gives a CPU's core, socket and last-level cache. On
arm64 a core has the number of its first CPU.

*hwt_machine_parse_cpus*() reads a list such as "0-3,8", "S0:0-3" or "all"; see *hwtally*(1).

# RETURN VALUE

Calls with an _index_ return NULL past the last, and look-ups return NULL for
what does not exist. The others return 0 or a negative errno, with the cause in
*hwt_last_error*(3): *bad-file*, *newer-version* or *too-large* for a file, and
*bad-cpu* for a CPU that is offline or absent.

# SEE ALSO

*hwtally-info*(1), *hwt_doctor*(3), *hwt_cpuset_parse*(3)
