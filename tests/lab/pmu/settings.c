/*
 * The PMU's settings, which ../README.md describes. They are words of the form NAME=VALUE, and come
 * from $LAB_PMU at the start. Later, the guest can send a line of them to a register of our own.
 */
#include "lab.h"

#define SETTINGS_REGISTER 0x4c414200

static struct settings at_boot;

static bool parse_number(const char *text, unsigned int base, uint64_t low, uint64_t high,
			 guint64 *number)
{
	return g_ascii_string_to_unsigned(text, base, low, high, number, NULL);
}

static bool parse_zero(struct settings *into, const char *list)
{
	g_auto(GStrv) codes = g_strsplit(list, ",", 0);
	guint64 code;

	for (char **text = codes; *text; text++) {
		if (!parse_number(*text, 16, 0, UINT16_MAX, &code))
			return false;
		set_bit(code, into->faults.zero);
	}
	return true;
}

static bool parse_defect(unsigned int *defects, const char *name)
{
	static const struct {
		const char *name;
		unsigned int defects;
	} kinds[] = {
		{ "frozen", DEAD_IN_KERNEL | DEAD_IN_USER },
		{ "dead-kernel", DEAD_IN_KERNEL },
		{ "dead-user", DEAD_IN_USER },
		{ "kernel-only", DEAD_IF_KERNEL_ONLY },
		{ "user-only", DEAD_IF_USER_ONLY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(name, kinds[i].name)) {
			*defects |= kinds[i].defects;
			return true;
		}
	}
	return false;
}

static bool parse_count(const char *text, unsigned int low, unsigned int high, unsigned int *count)
{
	guint64 n;

	if (!parse_number(text, 10, low, high, &n))
		return false;
	*count = n;
	return true;
}

static bool parse_changeable(struct settings *into, const char *name, const char *value)
{
	guint64 n;

	if (!strcmp(name, "watts"))
		return parse_count(value, 0, 1000000, &into->watts);
	if (!strcmp(name, "energy") && parse_number(value, 16, 0, UINT32_MAX, &n)) {
		into->energy = n;
		return true;
	}
	if (!strcmp(name, "zero"))
		return parse_zero(into, value);
	if (g_str_has_prefix(name, "pmc") && parse_number(name + 3, 10, 0, MAX_GENERAL - 1, &n))
		return parse_defect(&into->faults.defects[n], value);
	if (g_str_has_prefix(name, "fixed") && parse_number(name + 5, 10, 0, MAX_FIXED - 1, &n))
		return parse_defect(&into->faults.defects[FIXED0 + n], value);
	return false;
}

/* The kernel learns these while it boots, so they cannot change later. */
static bool parse_hardware(struct settings *into, const char *name, const char *value)
{
	if (!strcmp(name, "model"))
		return (into->model = find_model(value));
	if (!strcmp(name, "width"))
		return parse_count(value, 32, 48, &into->width);
	if (!strcmp(name, "general"))
		return parse_count(value, 1, MAX_GENERAL, &into->general);
	if (!strcmp(name, "fixed"))
		return parse_count(value, 0, MAX_FIXED, &into->fixed);
	if (!strcmp(name, "metrics"))
		return (into->no_metrics = !strcmp(value, "off"));
	if (!strcmp(name, "extra-registers"))
		return (into->no_extra_registers = !strcmp(value, "off"));
	return false;
}

static bool parse_word(struct settings *into, const char *word, bool booting)
{
	g_auto(GStrv) part = g_strsplit(word, "=", 2);

	if (!strcmp(word, "healthy")) {
		into->faults = (struct faults){};
		return true;
	}
	if (!strcmp(word, "reset") && !booting) {
		*into = at_boot;
		return true;
	}
	return part[1] && (parse_changeable(into, part[0], part[1]) ||
			   (booting && parse_hardware(into, part[0], part[1])));
}

/* A line with a bad word changes nothing. */
static bool parse_settings(const char *line, bool booting)
{
	g_auto(GStrv) words = g_strsplit_set(line, " \n", 0);
	struct settings parsed = settings;

	for (char **word = words; *word; word++) {
		if (**word && !parse_word(&parsed, *word, booting)) {
			error_report("the PMU has no setting '%s'", *word);
			return false;
		}
	}
	if (parsed.energy >= 0)
		set_meter(parsed.energy);
	parsed.energy = -1;
	settings = parsed;
	return true;
}

static void __attribute__((constructor)) read_settings(void)
{
	settings = (struct settings){
		.model = find_model("skylake"),
		.width = 48,
		.general = MAX_GENERAL,
		.fixed = MAX_FIXED,
		.watts = 20,
		.energy = -1,
	};
	if (!parse_settings(getenv("LAB_PMU") ?: "", true))
		exit(2);
	at_boot = settings;
}

static bool change_settings(const char *line)
{
	CPUState *cpu;
	bool good;

	CPU_FOREACH(cpu)
		catch_up(pmu_of(cpu->env_ptr));
	update_meter();
	good = parse_settings(line, false);
	CPU_FOREACH(cpu)
		reprogram(pmu_of(cpu->env_ptr));
	return good;
}

/* Each write brings eight characters. The one that ends a bad line faults. */
static bool settings_access(struct access *access)
{
	static GString *line;

	if (access->msr != SETTINGS_REGISTER || !access->write)
		return false;
	line = line ?: g_string_new("");
	for (uint64_t text = access->value; text; text >>= 8)
		g_string_append_c(line, text);
	if (g_str_has_suffix(line->str, "\n")) {
		access->fault = !change_settings(line->str);
		g_string_truncate(line, 0);
	}
	return true;
}
