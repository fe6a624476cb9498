// SPDX-License-Identifier: MIT

#include <hwtally/event.h>

#include "common/cli.h"
#include "common/document.h"

void put_cpus(struct json_object *object, const struct hwt_cpuset *cpus)
{
	char *list hwt_auto_free = need(hwt_cpuset_format(cpus));

	hwt_json_put_string(object, "cpus", list);
}

void put_counters(struct json_object *object, uint64_t counters)
{
	struct json_object *array = hwt_json_put_array(object, "counters");

	hwt_for_each_bit(counter, counters)
		hwt_json_put_string(array, NULL, hwt_counter_name(counter));
}

void put_hex_or_null(struct json_object *object, const char *key, uint64_t value, bool known)
{
	if (known)
		hwt_json_put_hex(object, key, value);
	else
		hwt_json_put_string(object, key, NULL);
}
