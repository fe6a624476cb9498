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

*hwt_metrics_new*() makes an empty selection, which borrows _machine_ and serves
one thread at a time. _catalog_ is a folder of vendors' files, or NULL. With a
NULL _machine_ the selection is for saved results, and takes the recipes of the
processor that each one names.

*hwt_metrics_add*() selects what *-M* would: groups, metrics, _name_=_formula_ and
@_file_, separated by commas. After an error the selection is as it was.
*hwt_metrics_load*() makes a file's recipes known, and selects none.
*hwt_metrics_add_saved*() selects the metrics that a result holds, by their
formulas.

*hwt_metrics_events*() is the list to give to *hwt_open*(3), or an empty string.
It is valid until the selection changes. If one of its events cannot be counted,
*hwt_metrics_give_up*() drops the extras that need it, or the metrics of a core
type that the CPUs lack, and returns 1; it returns 0 if another metric needs the
event too. *hwt_metrics_findings*() has the caveats,
and an error for each selected metric that the machine lacks.

*hwt_result_add_metrics*() works the metrics out for each place and region of a
result, from the counts of the same names, and adds their findings. They replace
metrics of the same names.

*hwt_metrics_list*() calls _take_ with each group and metric that the machine has,
and stops at its first error. The recipe is valid during that call. A machine
without a PMU lists its processor's recipes, with a caveat on those that it cannot
count.

# RETURN VALUE

0 or a negative errno; see *hwt_last_error*(3). The causes include
*unknown-metric*, *unknown-event*, *bad-formula* and *bad-recipe*.

# SEE ALSO

*hwtally-recipes*(5), *hwt_collect*(3), *hwt_result_read*(3)
