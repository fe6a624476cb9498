hwt_catalog_add(3)

# NAME

hwt_catalog_add, hwt_catalog_remove, hwt_catalog_each - keep indexes of vendors'
event files

# SYNOPSIS

```
#include <hwtally/catalog.h>

int hwt_catalog_add(struct hwt_machine *machine, const char *folder,
        bool system, struct hwt_findings *findings);
int hwt_catalog_remove(const char *folder, bool system);
int hwt_catalog_each(struct hwt_machine *machine,
        struct hwt_findings *findings,
        int (*visit)(const struct hwt_catalog_info *info, void *context),
        void *context);
```

# DESCRIPTION

A _catalog_ is a folder of a vendor's event files. These add, remove and list
catalogs as *hwtally-catalog*(1) does, for this user or, with _system_, for all
users.

*hwt_catalog_add*() adds a warning to _findings_ if the catalog lacks the
machine's processor. Any other *struct hwt_machine* that is open keeps the
catalogs that it has already read.

*hwt_catalog_each*() visits the catalogs in the order in which they are
searched, and adds an error to _findings_ for each that cannot be read. If
_visit_ returns anything but 0, the call stops and returns that value.

# RETURN VALUE

0, or a negative errno with *hwt_last_error*(3).

# SEE ALSO

*hwt_events_parse*(3)
