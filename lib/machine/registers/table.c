// SPDX-License-Identifier: MIT
/* Derives a register's masks from its fields. The allowlist is made here, and nowhere else. */
#include "table.h"

const struct hwt_field_row hwt_count_fields[] = {
	{ "COUNT", HWT_FIELD_COUNT, 0, 64, "the count" },
	{},
};

uint64_t hwt_register_bits(const struct hwt_register *reg, unsigned int kinds, int counter)
{
	uint64_t bits = 0;

	for (const struct hwt_field_row *row = reg->rows; row->name; row++) {
		if (!(row->kind & kinds))
			continue;
		for (unsigned int i = 0; i < hwt_row_length(row); i++)
			if (counter < 0 || counter == hwt_row_counter(reg, row, i))
				bits |= hwt_row_mask(row, i);
	}
	return bits;
}

uint64_t hwt_register_enable_bits(const struct hwt_register *reg, int counter)
{
	uint64_t enable;

	if (reg->role == HWT_ROLE_FIXED_CONTROL)
		return hwt_register_bits(reg, HWT_FIELD_USER | HWT_FIELD_KERNEL, counter);
	if (reg->role != HWT_ROLE_SELECTOR)
		return 0;
	/* Without an enable bit, any event starts the counter. */
	enable = hwt_register_bits(reg, HWT_FIELD_ENABLE, counter);
	return enable ? enable : hwt_register_bits(reg, HWT_FIELD_EVENT, counter);
}

uint64_t hwt_existing_bits(const struct hwt_field_row *rows, unsigned int has, uint64_t counters)
{
	uint64_t bits = 0;

	for (const struct hwt_field_row *row = rows; row->name; row++) {
		if (row->needs & ~has)
			continue;
		for (unsigned int i = 0; i < hwt_row_length(row); i++)
			if (!row->run || counters & HWT_BIT(row->counter + i))
				bits |= hwt_row_mask(row, i);
	}
	return bits;
}

void hwt_add_register(struct hwt_register_list *list, struct hwt_register *reg)
{
	if (!reg->primary)
		reg->primary = reg->address;
	reg->allowed = reg->role != HWT_ROLE_OTHER;
	if (reg->allowed && reg->role != HWT_ROLE_INFO && reg->role != HWT_ROLE_STATUS)
		reg->counting = reg->valid & hwt_register_bits(reg, HWT_FIELD_COUNTING, -1);
	if (list->count < list->room)
		list->items[list->count] = *reg;
	list->count++;
}

int hwt_compare_registers(const void *a, const void *b)
{
	uint32_t first = ((const struct hwt_register *)a)->address;
	uint32_t second = ((const struct hwt_register *)b)->address;

	return (first > second) - (first < second);
}
