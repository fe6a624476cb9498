// SPDX-License-Identifier: MIT
/* Prints the allowlist of CPU 0 as kmod-walk does, but from the library's tables. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <hwtally.h>
#include <hwtally/register.h>

int main(void)
{
	const struct hwt_register *reg;
	struct hwt_registers *table;
	struct hwt_machine *machine;

	if (hwt_machine_open(&machine, NULL) ||
	    hwt_registers_open(&table, machine, hwt_machine_type_of(machine, 0)))
		errx(1, "%s", hwt_last_error());
	for (size_t i = 0; (reg = hwt_register_nth(table, i)); i++)
		if (reg->allowed)
			printf("%#x %#" PRIx64 "\n", reg->address, reg->counting);
	hwt_registers_close(table);
	hwt_machine_close(machine);
	return 0;
}
