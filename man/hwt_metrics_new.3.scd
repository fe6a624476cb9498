hwt_metrics_new(3)

# NAME

hwt_metrics_new, hwt_metrics_free, hwt_metrics_add, hwt_metrics_add_saved,
hwt_metrics_load, hwt_metrics_events, hwt_metrics_give_up, hwt_metrics_findings,
hwt_metrics_list, hwt_result_add_metrics - choose metrics and work them out

# SYNOPSIS

```
#include <hwtally/metric.h>

int hwt_metrics_new(struct hwt_metrics **metrics, struct hwt_machine *machine,
        const char *catalog);
void hwt_metrics_free(struct hwt_metrics *metrics);

int hwt_metrics_load(struct hwt_metrics *metrics, const char *path);
int hwt_metrics_add(struct hwt_metrics *metrics, const char *list);
int hwt_metrics_add_saved(struct hwt_metrics *metrics,
        const struct hwt_result *result);

const char *hwt_metrics_events(struct hwt_metrics *metrics);
int hwt_metrics_give_up(struct hwt_metrics *metrics, const char *event,
        const struct hwt_finding *why);
const struct hwt_findings *hwt_metrics_findings(
        const struct hwt_metrics *metrics);

int hwt_result_add_metrics(struct hwt_result *result,
        struct hwt_metrics *metrics);

int hwt_metrics_list(struct hwt_metrics *metrics,
        int (*take)(const struct hwt_recipe *recipe, void *context),
        void *context);
```

# DESCRIPTION

A _metric_ is the result of a formula over counts, and a _recipe_ gives its
formula and events for a processor. These calls are for tools that count for
themselves; *hwt_measurement_open*(3) does all this for you.

*hwt_metrics_new*() makes an empty selection of metrics. _machine_ must outlive
it, and only one thread at a time may use it. _catalog_ is a folder of vendors'
files, or NULL. With a NULL _machine_ the selection is for saved results, and
takes the recipes of the processor that each one names.

*hwt_metrics_add*() selects what *-M* of *hwtally-stat*(1) would: groups,
metrics, _name_=_formula_ and @_file_, separated by commas. After an error the
selection is as it was. *hwt_metrics_load*() makes a file's recipes known, and
selects none. *hwt_metrics_add_saved*() selects the metrics that a result holds,
by their formulas.

*hwt_metrics_events*() gives the list of events to pass to *hwt_open*(3), or an
empty string. It is valid until the selection changes. If one of its events
cannot be counted, call *hwt_metrics_give_up*(). If only optional metrics need
the event (a group's extras, or those for a type of core that the chosen CPUs
lack), it drops them and returns 1. It returns 0 if another metric needs the
event too. *hwt_metrics_findings*() has the caveats, and an error for each
selected metric that the machine lacks.

*hwt_result_add_metrics*() works the metrics out from a result's counts, for
each place (such as a CPU) and each region, and adds their findings. The new
metrics replace any of the same names.

*hwt_metrics_list*() calls _take_ with each group and metric that the machine
has, and stops at its first error. The recipe is valid during that call. A
machine without hardware counters lists its processor's recipes, with a caveat
on those that it cannot count.

# RETURN VALUE

0 or a negative errno; see *hwt_last_error*(3). The causes include
*unknown-metric*, *unknown-event*, *bad-formula* and *bad-recipe*.

# SEE ALSO

*hwtally-recipes*(5), *hwt_collect*(3), *hwt_result_read*(3)
