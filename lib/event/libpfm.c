// SPDX-License-Identifier: MIT
/* Vendors' names from libpfm4, which is loaded when the first name needs it. */
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/event.h"
#include "os/command.h"
#include "os/file.h"

/* libpfm4's tables for each core. The first row that fits, and that it has, is taken. */
static const struct family {
	const char *design;
	const char *models; /* Intel's; NULL for all */
	const char *core;
	const char *uncore; /* how the names of its uncore PMUs begin */
	unsigned int first_stepping;
} families[] = {
	{ "core2", NULL, "core" },
	{ "nehalem", "2e", "nhm_ex" },
	{ "nehalem", NULL, "nhm" },
	{ "westmere", "25", "wsm" },
	{ "westmere", NULL, "wsm_dp" },
	{ "sandybridge", "2d", "snb_ep", "snbep_unc_" },
	{ "sandybridge", NULL, "snb", "snb_unc_" },
	{ "ivybridge", "3e", "ivb_ep", "ivbep_unc_" },
	{ "ivybridge", NULL, "ivb", "ivb_unc_" },
	{ "haswell", "3f", "hsw_ep", "hswep_unc_" },
	{ "haswell", NULL, "hsw" },
	{ "broadwell", "4f 56", "bdw_ep", "bdx_unc_" },
	{ "broadwell", NULL, "bdw" },
	{ "skylake", "55", "clx", "skx_unc_", 5 },
	{ "skylake", "55", "skx", "skx_unc_" },
	{ "skylake", NULL, "skl" },
	{ "icelake", "6a 6c", "icx" },
	{ "icelake", NULL, "icl" },
	{ "goldencove", "cf", "emr" },
	{ "goldencove", "8f cf", "spr" },
	{ "goldencove", "97 9a b7 ba bf", "adl_glc" },
	{ "gracemont", NULL, "adl_grt" },
	{ "redwoodcove", "ad ae", "gnr" },
	{ "bonnell", NULL, "atom" },
	{ "silvermont", NULL, "slm" },
	{ "goldmont", NULL, "glm" },
	{ "tremont", NULL, "tmt" },
	{ "knightslanding", "85", "knm" },
	{ "knightslanding", NULL, "knl" },
	{ "zen1", NULL, "amd64_fam17h_zen1" },
	{ "zen2", NULL, "amd64_fam17h_zen2" },
	{ "zen3", NULL, "amd64_fam19h_zen3", "amd64_fam19h_zen3_" },
	{ "zen4", NULL, "amd64_fam19h_zen4" },
	{ "zen5", NULL, "amd64_fam1ah_zen5", "amd64_fam1ah_zen5_" },
	{ "cortex-a53", NULL, "arm_ac53" },
	{ "cortex-a57", NULL, "arm_ac57" },
	{ "cortex-a72", NULL, "arm_ac72" },
	{ "cortex-a72", NULL, "arm_ac57" },
	{ "cortex-a76", NULL, "arm_ac76" },
	{ "neoverse-n1", NULL, "arm_n1" },
	{ "neoverse-n2", NULL, "arm_n2" },
	{ "neoverse-v1", NULL, "arm_v1" },
	{ "neoverse-v2", NULL, "arm_v2" },
	{ "neoverse-v2", NULL, "arm_n2" },
	{ "thunderx2", NULL, "arm_thunderx2" },
	{ "a64fx", NULL, "arm_a64fx" },
};

/* The uncore PMUs whose codes are a selector, and then filters that Linux joins in config1. */
static const struct {
	const char *theirs, *kernels;
} boxes[] = {
	{ "cbo0", "uncore_cbox" },
	{ "cha0", "uncore_cha" },
	{ "imc0", "uncore_imc" },
	{ "l3", "amd_l3" },
};

/* Names to which libpfm4 4.13 gives another event's code. These are Intel's own codes for them. */
static const struct {
	const char *tables, *name, *terms;
} corrections[] = {
	{ "ivb ivb_ep", "MOVE_ELIMINATION.INT_ELIMINATED", "config=0x158" },
	{ "ivb ivb_ep", "MOVE_ELIMINATION.INT_NOT_ELIMINATED", "config=0x458" },
	{ "icl icx", "MEM_LOAD_MISC_RETIRED.UC", "config=0x4d4" },
	{ "icl icx spr", "TOPDOWN.BACKEND_BOUND_SLOTS", "config=0x2a4" },
	{ "icl icx spr", "TOPDOWN.BR_MISPREDICT_SLOTS", "config=0x8a4" },
	{ "spr", "TOPDOWN.BAD_SPEC_SLOTS", "config=0x4a4" },
	{ "spr", "TOPDOWN.MEMORY_BOUND_SLOTS", "config=0x10a4" },
	{ "spr", "ARITH.IDIV_ACTIVE", "config=0x10008b0" },
	{ "spr", "ARITH.INT_DIVIDER_ACTIVE", "config=0x10008b0" },
	{ "spr", "EXE.AMX_BUSY", "config=0x2b7" },
	{ "spr", "INT_MISC.UNKNOWN_BRANCH_CYCLES", "config=0x40ad,config1=0x7" },
	{ "spr", "MEM_TRANS_RETIRED.STORE_SAMPLE", "config=0x2cd" },
	{ "spr", "UOPS_RETIRED.MS", "config=0x4c2,config1=0x8" },
};

static struct {
	pthread_once_t once;
	bool ready;
	char **environment;
	__typeof__(pfm_get_pmu_info) *get_pmu_info;
	__typeof__(pfm_get_event_info) *get_event_info;
	__typeof__(pfm_get_event_next) *get_event_next;
	__typeof__(pfm_get_event_attr_info) *get_event_attr_info;
	__typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
} pfm = { PTHREAD_ONCE_INIT };

/*
 * Only a variable of the environment lets libpfm4 encode for a processor that it has not detected,
 * as dumps and hybrid parts need. setenv() would leave it to the caller's children, so `environ`
 * points at a longer copy for the moment. The copy is kept, since another thread may be reading it.
 */
static bool initialize(__typeof__(pfm_initialize) *call)
{
	static char inactive[] = "LIBPFM_ENCODE_INACTIVE=1";
	char **own = environ;
	bool done;

	pfm.environment = hwt_environment_with(inactive);
	if (!pfm.environment)
		return false;
	environ = pfm.environment;
	done = call() == PFM_SUCCESS;
	environ = own;
	return done;
}

static void load(void)
{
	static const char library[] = "libpfm.so.4";
	__typeof__(pfm_initialize) *call = hwt_library_function(library, "pfm_initialize");

	if (!call)
		return;
	pfm.get_pmu_info = hwt_library_function(library, "pfm_get_pmu_info");
	pfm.get_event_info = hwt_library_function(library, "pfm_get_event_info");
	pfm.get_event_next = hwt_library_function(library, "pfm_get_event_next");
	pfm.get_event_attr_info = hwt_library_function(library, "pfm_get_event_attr_info");
	pfm.get_os_event_encoding = hwt_library_function(library, "pfm_get_os_event_encoding");
	pfm.ready = pfm.get_pmu_info && pfm.get_event_info && pfm.get_event_next &&
		    pfm.get_event_attr_info && pfm.get_os_event_encoding && initialize(call);
}

/* One of libpfm4's PMUs, and what it stands for here. */
struct table {
	pfm_pmu_info_t info;
	const struct hwt_core_type *type;
	const char *pmu;
};

static bool find_table(struct table *table, const char *name)
{
	/* The installed library may have more PMUs than the header that we were built with. */
	const int enough = 4 * PFM_PMU_MAX;

	pthread_once(&pfm.once, load);
	for (int id = PFM_PMU_NONE; pfm.ready && id < enough; id++) {
		table->info = (pfm_pmu_info_t){ .size = sizeof(table->info) };
		if (pfm.get_pmu_info((pfm_pmu_t)id, &table->info) == PFM_SUCCESS &&
		    strcmp(table->info.name, name) == 0)
			return true;
	}
	return false;
}

static const struct family *find_family(struct table *table, struct hwt_machine *machine,
					const struct hwt_core_type *type)
{
	*table = (struct table){ .type = type };
	for (const struct family *row = families; row < families + HWT_ARRAY_SIZE(families); row++)
		if (strcmp(row->design, type->design) == 0 &&
		    (!row->models || hwt_intel_model_in(machine, row->models)) &&
		    hwt_machine_processor(machine)->stepping >= row->first_stepping &&
		    find_table(table, row->core))
			return row;
	return NULL;
}

bool hwt_libpfm_knows(struct hwt_machine *machine)
{
	struct table table;

	return find_family(&table, machine, hwt_machine_core_type(machine, 0));
}

static uint64_t core_config(struct hwt_machine *machine, uint64_t code)
{
	enum hwt_vendor vendor = hwt_machine_processor(machine)->kind;
	uint64_t umask = code >> 8 & 0xff;

	if (vendor == HWT_VENDOR_ARM)
		return code & 0xffff;
	code &= ~HWT_SELECT_CONTROL & ~(vendor == HWT_VENDOR_AMD ? HWT_SELECT_AMD_SIDE : 0);
	if (vendor == HWT_VENDOR_INTEL && !(code & 0xff) && umask >= 1 && umask <= 16)
		return (code & ~0xffffULL) | hwt_fixed_code((unsigned int)umask - 1);
	return code;
}

static int offer(struct hwt_search *search, const struct table *table, const char *name,
		 const char *description)
{
	char full[2 * HWT_EVENT_NAME_MAX], terms[64];
	uint64_t codes[8] = { 0 };
	pfm_pmu_encode_arg_t argument = {
		.size = sizeof(argument),
		.codes = codes,
		.count = HWT_ARRAY_SIZE(codes),
	};

	snprintf(full, sizeof(full), "%s::%s", table->info.name, name);
	if (pfm.get_os_event_encoding(full, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &argument) !=
	    PFM_SUCCESS)
		return 0;
	snprintf(terms, sizeof(terms), "config=%#" PRIx64 ",config1=%#" PRIx64,
		 table->type ? core_config(search->machine, codes[0]) :
			       codes[0] & ~(HWT_SELECT_INTERRUPT | HWT_SELECT_ENABLE),
		 (argument.count > 1 ? codes[1] : 0) | (argument.count > 2 ? codes[2] << 32 : 0));
	for (size_t i = 0; i < HWT_ARRAY_SIZE(corrections); i++)
		if (hwt_name_compare(name, corrections[i].name) == 0 &&
		    hwt_word_in(table->info.name, corrections[i].tables))
			snprintf(terms, sizeof(terms), "%s", corrections[i].terms);
	return hwt_search_offer(search, &(struct hwt_definition){
						.name = name,
						.source = "libpfm4",
						.core_type = table->type,
						.pmu = table->pmu,
						.terms = terms,
						.description = description,
					});
}

static int offer_event(struct hwt_search *search, const struct table *table, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	char name[HWT_EVENT_NAME_MAX];
	int err = 0, masks = 0;

	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return 0;
	for (int i = 0; !err && i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s.%s", event.name, mask.name);
		err = offer(search, table, name, mask.desc);
		masks++;
	}
	return masks ? err : offer(search, table, event.name, event.desc);
}

static int search_table(struct hwt_search *search, const struct table *table)
{
	size_t prefix = strlen(table->info.name);
	const char *name = search->name;
	int err = 0;

	/* A name may begin with its table's, as libpfm4 prints it. */
	if (name && strncasecmp(name, table->info.name, prefix) == 0 &&
	    strncmp(name + prefix, "::", 2) == 0)
		name += prefix + 2;
	if (name)
		return strstr(name, "::") ? 0 : offer(search, table, name, NULL);
	for (int i = table->info.first_event; !err && i >= 0; i = pfm.get_event_next(i))
		err = offer_event(search, table, i);
	return err;
}

static int search_uncore(struct hwt_search *search, const char *prefix)
{
	int err = 0;

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(boxes); i++) {
		struct table table = { .pmu = boxes[i].kernels };
		char name[64];

		snprintf(name, sizeof(name), "%s%s", prefix, boxes[i].theirs);
		if (find_table(&table, name))
			err = search_table(search, &table);
	}
	return err;
}

int hwt_search_libpfm(struct hwt_search *search)
{
	const struct hwt_core_type *type;
	const char *uncore = NULL;
	int err = 0;

	for (size_t i = 0; !err && (type = hwt_machine_core_type(search->machine, i)); i++) {
		struct table table;
		const struct family *family = find_family(&table, search->machine, type);

		if (!family)
			continue;
		err = search_table(search, &table);
		uncore = family->uncore;
	}
	if (err || !uncore || search->core_only || (search->name && search->found))
		return err;
	return search_uncore(search, uncore);
}
