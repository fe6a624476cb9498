hwt_registers_open(3)

# NAME

hwt_registers_open, hwt_registers_close, hwt_registers_uncore, hwt_register_nth,
hwt_register_at, hwt_register_named, hwt_register_for, hwt_register_parse,
hwt_register_field, hwt_register_bits, hwt_register_enable_bits - the counter
registers of a CPU

# SYNOPSIS

```
#include <hwtally/register.h>

int hwt_registers_open(struct hwt_registers **table,
        struct hwt_machine *machine, const struct hwt_core_type *type);
void hwt_registers_close(struct hwt_registers *table);
const struct hwt_uncore *hwt_registers_uncore(
        const struct hwt_registers *table);

const struct hwt_register *hwt_register_nth(
        const struct hwt_registers *table, size_t index);
const struct hwt_register *hwt_register_at(
        const struct hwt_registers *table, uint32_t address);
const struct hwt_register *hwt_register_named(
        const struct hwt_registers *table, const char *name);
const struct hwt_register *hwt_register_for(
        const struct hwt_registers *table, enum hwt_role role, int box,
        int counter);
int hwt_register_parse(const struct hwt_registers *table, const char *text,
        uint32_t *address);

bool hwt_register_field(const struct hwt_register *reg, uint64_t value,
        size_t index, struct hwt_field *field);
uint64_t hwt_register_bits(const struct hwt_register *reg,
        unsigned int kinds, int counter);
uint64_t hwt_register_enable_bits(const struct hwt_register *reg,
        int counter);
```

# DESCRIPTION

*hwt_registers_open*() makes a table of the counter registers that the CPUs of
one type of core have (the first type if _type_ is NULL), from CPUID and the
model's number. It touches no register, so it also works for a machine that was
opened from a file. Without a _machine_ it lists every core register of Intel
and AMD. *hwt_registers_uncore*() describes the _boxes_ of the last-level cache,
which are the sets of counters in its slices, or gives NULL. The table has as
many boxes as the processor's model can have.

A register has a _name_, an _address_, a _role_, and the _counter_ and _box_ that it
serves, or -1. Fixed counter n is 32 + n. _valid_ has the bits that exist on this
CPU, and _counting_ those that *hwtally-kmod*(4) or a program with a file
capability may set. If a register has two addresses, _primary_ is the preferred one.

The look-ups return NULL where there is none. Names match in any letter case,
with or without the prefixes MSR\_, IA32\_, CORE\_ and PERF\_.
*hwt_register_for*() finds a register by its role. Give -1 as _box_ for a
register of the core. For a filter or an extra register, give its index as
_counter_. *hwt_register_parse*() reads a user's name or number, also of a
register that this CPU lacks; it returns 0, or a negative errno with
*hwt_last_error*(3).

*hwt_register_field*() decodes field _index_ of a value, from the lowest bits up,
and is false past the last. Fields that this CPU lacks appear only when they are
set, with _present_ false.

*hwt_register_bits*() gives the bits of some kinds of field, for one counter or
with -1 for all. *hwt_register_enable_bits*() gives the bits that show that a
counter is in use: it is if any of them is set.

# EXAMPLE

```
const struct hwt_register *reg = hwt_register_named(table, "fixed_ctr_ctrl");
struct hwt_field field;

for (size_t i = 0; reg && hwt_register_field(reg, 0x707, i, &field); i++)
	if (field.value)
		printf("%s: %s\\n", field.name, field.meaning);
```

# SEE ALSO

*hwtally-explain*(1), *hwt_msr_read*(3), *hwt_machine_open*(3)
