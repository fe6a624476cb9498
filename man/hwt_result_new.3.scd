hwt_result_new(3)

# NAME

hwt_result_new, hwt_result_free, hwt_result_set_command, hwt_result_set_machine,
hwt_result_add_region, hwt_region_path, hwt_figures_add_count,
hwt_figures_copy_count, hwt_figures_add_metric, hwt_figures_status,
hwt_figures_clear, hwt_same_place, hwt_compare_places, hwt_per_name,
hwt_rings_name, hwt_set_string - the model of a result

# SYNOPSIS

```
#include <hwtally/result.h>

struct hwt_result *hwt_result_new(void);
void hwt_result_free(struct hwt_result *result);
int hwt_result_set_command(struct hwt_result *result, char *const *argv);
int hwt_result_set_machine(struct hwt_result *result, struct hwt_machine *machine);
int hwt_set_string(char **field, const char *text);

struct hwt_region *hwt_result_add_region(struct hwt_result *result, const char *name);
char *hwt_region_path(const struct hwt_result *result, size_t index);

struct hwt_count *hwt_figures_add_count(struct hwt_figures *figures, const char *event);
struct hwt_count *hwt_figures_copy_count(struct hwt_figures *figures,
        const struct hwt_count *from);
struct hwt_metric *hwt_figures_add_metric(struct hwt_figures *figures, const char *name);
enum hwt_status hwt_figures_status(const struct hwt_figures *figures);
void hwt_figures_clear(struct hwt_figures *figures);

bool hwt_same_place(const struct hwt_place *a, const struct hwt_place *b);
int hwt_compare_places(const struct hwt_place *a, const struct hwt_place *b);
const char *hwt_per_name(enum hwt_per per);
const char *hwt_rings_name(unsigned int rings);
```

# DESCRIPTION

A _result_ is the outcome of a measurement. It holds a count for each event,
metrics (the results of formulas), regions (the parts that the program marked),
and findings (errors, warnings and notes). The counts and metrics are in a
*struct hwt_figures*, and each region has one of its own. The header describes
each member. A result owns all that it points to: *hwt_set_string*() replaces
one of its strings with a copy of _text_. Later releases may add members, so
only the library allocates results, counts, metrics and regions.

A _place_ says which CPU, core, socket or uncore unit a count belongs to. A new
count or metric has no place, and its status is missing. *hwt_figures_status*()
gives the worst status among the counts and metrics. It ignores metrics with the
cause *core-type-unused*, unless all have that cause. *hwt_result_free*()
accepts NULL.

Regions are listed depth first. *hwt_region_path*() gives a region's name after
those around it, as "outer/inner", to be freed.

*hwt_compare_places*() orders places as *strcmp*(3) does text. *hwt_per_name*()
and *hwt_rings_name*() give the words that the JSON uses for a breakdown and for
privilege levels (rings).

# RETURN VALUE

If there is no memory, a call returns NULL or -ENOMEM.

# SEE ALSO

*hwt_result_read*(3), *hwt_collect*(3)
