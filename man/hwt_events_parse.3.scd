hwt_events_parse(3)

# NAME

hwt_events_parse, hwt_events_free, hwt_events_each, hwt_encoding_pmu,
hwt_encoding_same, hwt_encoding_spelling, hwt_selector_names - events' names and
encodings

# SYNOPSIS

```
#include <hwtally/event.h>

int hwt_events_parse(struct hwt_events **events, struct hwt_machine *machine,
        const char *catalog, const char *list);
void hwt_events_free(struct hwt_events *events);

int hwt_events_each(struct hwt_machine *machine, const char *catalog,
        int (*visit)(const struct hwt_event_entry *entry, void *context),
        void *context);

const struct hwt_pmu *hwt_encoding_pmu(struct hwt_machine *machine,
        const struct hwt_encoding *encoding, size_t index);
bool hwt_encoding_same(const struct hwt_encoding *a,
        const struct hwt_encoding *b);
char *hwt_encoding_spelling(const struct hwt_event *event,
        const struct hwt_encoding *encoding);
char *hwt_selector_names(struct hwt_machine *machine,
        const struct hwt_core_type *type, const char *catalog,
        uint64_t selector);
```

# DESCRIPTION

*hwt_events_parse*() reads a list as in *hwtally-events*(7). An _encoding_ is an
event's hardware code for one PMU, or set of counters. Each event has an
encoding for each type of core that can count it. If it has none, _missing_
gives the reason. Known faults of the processor and other caveats are in the
list's _findings_. The events point into _machine_, so free them before you
close it. _catalog_ is a folder of vendor files, or NULL for those that
*hwtally-catalog*(1) has added.

*hwt_events_each*() visits every event that the machine has, once for each PMU.
If _visit_ returns anything but 0, the call stops and returns that value.
_visit_ must not look up names in another catalog.

*hwt_encoding_pmu*() gives the kernel's PMUs for an encoding, and NULL past the
last. An event of the uncore, outside the cores, has one for each box (each copy
of its unit). *hwt_encoding_same*() tells whether two encodings count the same
thing, apart from their privilege levels and boxes. *hwt_encoding_spelling*()
gives the spelling for *perf stat -e*. *hwt_selector_names*() takes the value of
a core's event-select register, and gives its event's names, separated by ", ",
or NULL if it has none. Free both strings.

# RETURN VALUE

0, or a negative errno with *hwt_last_error*(3): *-ENOENT* for an unknown name,
*-EINVAL* for bad syntax.

# NOTES

The first name that needs the library libpfm4 loads it. While libpfm4 starts,
_environ_ points at a copy with *LIBPFM_ENCODE_INACTIVE* set, so no other thread
may change the environment then.

# SEE ALSO

*hwt_assign*(3), *hwt_machine_open*(3), *hwt_catalog_add*(3)
