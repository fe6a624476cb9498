// SPDX-License-Identifier: MIT
/*
 * Uncore PMUs as the processors have them. The direct backends and dumps need their formats where
 * no kernel describes them, and no kernel tells of their counters.
 */
#include <string.h>

#include "event/event.h"

#define CLIENTS "2a 3a 3c 45 46 3d 47 4e 5e 8e 9e a5 a6 7d 7e 8c 8d a7 97 9a b7 ba bf be aa ac"
/* From Sapphire Rapids on, a server's uncore selectors have no enable bit. */
#define ALWAYS_ENABLED "8f cf ad ae af"

#define BASIC "event=config:0-7 edge=config:18 inv=config:23 "
#define NARROW BASIC "umask=config:8-15 thresh=config:24-31 "
#define WIDE BASIC "umask=config:8-15,32-63 thresh=config:24-31 "
#define RING_FILTERS                                                              \
	"filter_nid=config1:32-47 filter_opc=config1:52-60 filter_c6=config1:61 " \
	"filter_nc=config1:62 filter_isoc=config1:63 tid_en=config:19"

#define ZEN_SLICES_AND_THREADS 0xff0f000000000000
#define ZEN3_THREADS 0x0300000000000000
#define ZEN3_EVERYTHING 0x0300c00000000000

/* The first row that fits is taken. */
struct hwt_uncore_pmu {
	const char *pmu;     /* a final '*' stands for any ending */
	const char *models;  /* Intel's; NULL for all */
	const char *designs; /* AMD's; NULL for an Intel row */
	const char *formats;
	uint32_t counters; /* 0 if unknown */
	uint32_t filter;   /* the first box's filter register */
	/* Events that only the first counter, the first two, or the last two can take. */
	const char *first, *first_two, *last_two;
	const char *filtered; /* events that count nothing while the filter is 0 */
	/* Unless one of the `choices` is set, the kernel sets `everything`, and so must we. */
	uint64_t choices[2], everything;
};

static const struct hwt_uncore_pmu uncores[] = {
	{ "uncore_cbox", "2d", NULL,
	  NARROW "tid_en=config:19 filter_tid=config1:0-4 filter_nid=config1:10-17 "
		 "filter_state=config1:18-22 filter_opc=config1:23-31",
	  0xf, 0xd14, "\x01\x11\x36\x3b",
	  "\x02\x04\x05\x07\x09\x12\x13\x21\x23\x31\x32\x33\x34\x35\x37\x38\x39",
	  "\x1b\x1c\x1d\x1e\x1f", "\x34" },
	{ "uncore_cbox", "3e", NULL,
	  NARROW
	  "filter_tid=config1:0-4 filter_link=config1:5-8 filter_state=config1:17-22 " RING_FILTERS,
	  0xf, 0xd14, "\x01\x11\x36\x3b",
	  "\x02\x04\x05\x07\x09\x12\x13\x21\x23\x31\x32\x33\x34\x35\x37\x38\x39",
	  "\x1b\x1c\x1d\x1e\x1f", "\x34" },
	{ "uncore_cbox", "3f 4f 56", NULL,
	  NARROW
	  "filter_tid=config1:0-5 filter_link=config1:6-8 filter_state=config1:17-23 " RING_FILTERS,
	  0xf, 0xe05, "\x01\x09\x11\x36\x3b\x3e", "\x38", NULL, "\x34" },
	{ "uncore_cbox", CLIENTS, NULL, BASIC "umask=config:8-15 cmask=config:24-28", 0x3 },
	{ "uncore_cha", "55", NULL,
	  NARROW "tid_en=config:19 filter_tid=config1:0-8 filter_state=config1:17-26 "
		 "filter_rem=config1:32 filter_loc=config1:33 filter_all_op=config1:35 "
		 "filter_nm=config1:36 filter_not_nm=config1:37 filter_opc0=config1:41-50 "
		 "filter_opc1=config1:51-60 filter_nc=config1:62 filter_isoc=config1:63",
	  0xf, 0xe05, "\x11\x36", NULL, NULL, "\x34\x35\x36" },
	{ "uncore_cha", "6a 6c", NULL, WIDE "tid_en=config:19 filter_tid=config1:0-9", 0xf, 0xe05,
	  "\x11\x36" },
	{ "uncore_cha", "8f cf ad ae af", NULL, WIDE "tid_en=config:16 filter_tid=config1:0-9", 0xf,
	  0x200e, "\x36" },
	{ "uncore_iio", "55", NULL, NARROW "ch_mask=config:36-43 fc_mask=config:44-46" },
	{ "uncore_iio", NULL, NULL, NARROW "ch_mask=config:36-47 fc_mask=config:48-50" },
	{ "uncore_*", CLIENTS, NULL, BASIC "umask=config:8-15 cmask=config:24-28" },
	{ "uncore_*", NULL, NULL,
	  "event=config:0-7,21 umask=config:8-15,32-63 occ_sel=config:14-15 edge=config:18 "
	  "inv=config:23 thresh=config:24-31" },
	{ "amd_l3", NULL, "zen1 zen2",
	  "event=config:0-7 umask=config:8-15 slicemask=config:48-51 threadmask=config:56-63", 0x3f,
	  .choices = { 0xfULL << 48, 0xffULL << 56 }, .everything = ZEN_SLICES_AND_THREADS },
	{ "amd_l3", NULL, "zen3 zen4 zen5",
	  "event=config:0-7 umask=config:8-15 coreid=config:42-44 enallslices=config:46 "
	  "enallcores=config:47 sliceid=config:48-50 threadmask=config:56-57",
	  0x3f, .choices = { ZEN3_THREADS }, .everything = ZEN3_EVERYTHING },
	{ "amd_df", NULL, "zen1 zen2 zen3", "event=config:0-7,32-35,59-60 umask=config:8-15", 0xf },
	{ "amd_df", NULL, "zen4 zen5", "event=config:0-7,32-37 umask=config:8-15,24-27" },
	{ "amd_umc", NULL, "zen4 zen5", "event=config:0-7 rdwrmask=config:8-9" },
};

static bool fits(const struct hwt_uncore_pmu *row, const struct hwt_unit *unit)
{
	size_t length = strcspn(row->pmu, "*");

	if (strncmp(row->pmu, unit->name, length) != 0 || (!row->pmu[length] && unit->name[length]))
		return false;
	if (row->designs)
		return hwt_word_in(hwt_machine_core_type(unit->machine, 0)->design, row->designs);
	if (row->models)
		return hwt_intel_model_in(unit->machine, row->models);
	return hwt_machine_processor(unit->machine)->kind == HWT_VENDOR_INTEL;
}

bool hwt_uncore_describe(struct hwt_unit *unit)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(uncores); i++) {
		if (fits(&uncores[i], unit)) {
			unit->uncore = &uncores[i];
			unit->formats = uncores[i].formats;
			return true;
		}
	}
	return false;
}

static bool among(const char *events, uint64_t config)
{
	return events && config & 0xff && strchr(events, (int)(config & 0xff));
}

static uint64_t allowed_counters(const struct hwt_uncore_pmu *row, uint64_t config)
{
	if (among(row->first, config))
		return 0x1;
	if (among(row->first_two, config))
		return 0x3;
	return among(row->last_two, config) ? 0xc : row->counters;
}

static uint64_t default_choices(const struct hwt_uncore_pmu *row, uint64_t config)
{
	uint64_t bits = row->everything;

	if (!row->choices[1])
		return config & row->choices[0] ? 0 : bits;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(row->choices); i++)
		if (config & row->choices[i])
			bits &= ~row->choices[i];
	return bits;
}

int hwt_uncore_finish(struct hwt_draft *draft)
{
	const struct hwt_uncore_pmu *row = draft->unit.uncore;
	struct hwt_encoding *encoding = &draft->encoding;

	encoding->config &= ~HWT_SELECT_ENABLE;
	/* Event 0xff is the kernel's name for a fixed or free-running counter. */
	if (!row->designs && (encoding->config & 0xff) == 0xff) {
		encoding->counters = 0;
		return 0;
	}
	encoding->selector = encoding->config | default_choices(row, encoding->config);
	if (!hwt_intel_model_in(draft->unit.machine, ALWAYS_ENABLED))
		encoding->selector |= HWT_SELECT_ENABLE;
	if (!encoding->counters)
		encoding->counters = allowed_counters(row, encoding->config);
	if (encoding->config1)
		encoding->extra_register = row->filter;
	else if ((draft->filtered || among(row->filtered, encoding->config)) && draft->findings)
		hwt_findings_add(draft->findings, HWT_WARNING, "empty-filter",
				 "set the filter_ terms, or config1",
				 "%s may count nothing, because its box's filter selects nothing",
				 draft->name);
	return 0;
}
