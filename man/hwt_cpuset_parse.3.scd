hwt_cpuset_parse(3)

# NAME

hwt_cpuset_parse, hwt_cpuset_format, hwt_cpuset_add, hwt_cpuset_remove,
hwt_cpuset_has, hwt_cpuset_count, hwt_cpuset_next, hwt_cpuset_intersect,
hwt_cpuset_unite, hwt_cpuset_subtract - sets of CPUs

# SYNOPSIS

```
#include <hwtally/cpuset.h>

int hwt_cpuset_parse(struct hwt_cpuset *set, const char *list);
char *hwt_cpuset_format(const struct hwt_cpuset *set);

void hwt_cpuset_add(struct hwt_cpuset *set, int cpu);
void hwt_cpuset_remove(struct hwt_cpuset *set, int cpu);
bool hwt_cpuset_has(const struct hwt_cpuset *set, int cpu);
int hwt_cpuset_count(const struct hwt_cpuset *set);
int hwt_cpuset_next(const struct hwt_cpuset *set, int after);

void hwt_cpuset_intersect(struct hwt_cpuset *set, const struct hwt_cpuset *other);
void hwt_cpuset_unite(struct hwt_cpuset *set, const struct hwt_cpuset *other);
void hwt_cpuset_subtract(struct hwt_cpuset *set, const struct hwt_cpuset *other);
```

# DESCRIPTION

A set is a plain value that holds CPUs 0 to 8191: zero it for the empty set, and
assign it to copy. A CPU outside that range is in no set.

*hwt_cpuset_parse*() reads a list such as "0-3,8", also with blanks or a stride
("0-7:2"). It returns 0, or a negative errno with *hwt_last_error*(3).
*hwt_cpuset_format*() gives the shortest list, to be freed, or NULL if there is
no memory.

*hwt_cpuset_next*() gives the lowest CPU above _after_, or -1; start with -1, or
use *hwt_for_each_cpu*(_cpu_, _set_). The calls that intersect, unite and
subtract leave their result in _set_.

# SEE ALSO

*hwt_machine_open*(3)
