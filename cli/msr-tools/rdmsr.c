// SPDX-License-Identifier: MIT
/* rdmsr: prints a register, as the program of msr-tools does. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common.h"

struct format {
	int base; /* the option's letter */
	bool c_language;
	bool padded;
	unsigned long high;
	unsigned long low;
};

static const char help[] = "usage: rdmsr [OPTIONS] REGISTER\n\n"
			   "REGISTER is a number, or a name such as IA32_PMC0.\n\n"
			   "  -x, --hexadecimal    in hexadecimal, without 0x (default)\n"
			   "  -X, --capital-hex    the same in capitals\n"
			   "  -d, --decimal        as a signed number\n"
			   "  -u, --unsigned       as an unsigned number\n"
			   "  -o, --octal          in octal\n"
			   "  -r, --raw            as eight bytes, the lowest first\n"
			   "  -c, --c-language     as a constant in C\n"
			   "  -0, --zero-pad       with leading zeros\n"
			   "  -f, --bitfield H:L   only bits H to L, shifted down\n";

static const struct option options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "hexadecimal", no_argument, NULL, 'x' },
	{ "capital-hexadecimal", no_argument, NULL, 'X' },
	{ "decimal", no_argument, NULL, 'd' },
	{ "signed-decimal", no_argument, NULL, 'd' },
	{ "unsigned-decimal", no_argument, NULL, 'u' },
	{ "octal", no_argument, NULL, 'o' },
	{ "c-language", no_argument, NULL, 'c' },
	{ "zero-fill", no_argument, NULL, '0' },
	{ "zero-pad", no_argument, NULL, '0' },
	{ "raw", no_argument, NULL, 'r' },
	COMMON_OPTIONS,
	{ "bitfield", required_argument, NULL, 'f' },
	{ NULL },
};

static bool parse_field(const char *text, struct format *format)
{
	char *colon, *end;

	format->high = strtoul(text, &colon, 10);
	if (colon == text || *colon != ':')
		return false;
	format->low = strtoul(colon + 1, &end, 10);
	return end != colon + 1 && format->high < 64 && format->low <= format->high;
}

static void print_bytes(uint64_t value, bool c_language)
{
	for (int shift = 0; shift < 64; shift += 8) {
		unsigned char byte = (unsigned char)(value >> shift);

		if (c_language)
			printf("%c0x%02x", shift ? ',' : '{', byte);
		else
			putchar(byte);
	}
	if (c_language)
		puts("}");
}

static int digits(const char *conversion, uint64_t number)
{
	return snprintf(NULL, 0, conversion, number);
}

static void print_value(const struct format *format, uint64_t whole)
{
	uint64_t most = UINT64_MAX >> (63 - (format->high - format->low));
	uint64_t value = whole >> format->low & most;
	bool c = format->c_language, pad = format->padded;

	switch (format->base) {
	case 'r':
		print_bytes(value, c);
		break;
	case 'd':
		/* The sign has a place of its own. In C, leading zeros would mean octal. */
		printf("%0*" PRId64 "\n", pad && !c ? digits("%" PRIu64, most >> 1) + 1 : 1,
		       (int64_t)(value > most >> 1 ? value | ~most : value));
		break;
	case 'u':
		printf("%0*" PRIu64 "%s\n", pad && !c ? digits("%" PRIu64, most) : 1, value,
		       c ? "U" : "");
		break;
	case 'o':
		printf("%s%0*" PRIo64 "\n", c ? "0" : "", pad ? digits("%" PRIo64, most) : 1,
		       value);
		break;
	default:
		printf(format->base == 'X' ? "%s%0*" PRIX64 "\n" : "%s%0*" PRIx64 "\n",
		       c ? "0x" : "", pad ? digits("%" PRIx64, most) : 1, value);
	}
}

static void take_option(struct tool *tool, struct format *format, int option)
{
	switch (option) {
	case 'x':
	case 'X':
	case 'd':
	case 'u':
	case 'o':
	case 'r':
		format->base = option;
		break;
	case 'c':
		format->c_language = true;
		break;
	case '0':
		format->padded = true;
		break;
	case 'f':
		if (!parse_field(optarg, format))
			usage(tool, EXIT_OTHER);
		break;
	default:
		common_option(tool, option);
	}
}

int main(int argc, char **argv)
{
	struct tool tool = { "rdmsr", help };
	struct format format = { .base = 'x', .high = 63 };
	int option;

	while ((option = getopt_long(argc, argv, COMMON_LETTERS "xXduorc0f:", options, NULL)) != -1)
		take_option(&tool, &format, option);
	if (argc - optind != 1)
		usage(&tool, EXIT_OTHER);

	tool_open(&tool, argv[optind]);
	hwt_for_each_cpu(cpu, &tool.cpus) {
		struct hwt_msr_op op = { HWT_MSR_READ, cpu, tool.address };

		if (hwt_msr_run(tool.msr, &op, 1, 0))
			access_failed(&tool, &op, false);
		print_value(&format, op.value);
	}
	tool_close(&tool);
	if (fflush(stdout) || ferror(stdout)) {
		hwt_set_error("write-failed", NULL, "cannot write to standard output: %m");
		die(&tool);
	}
	return EXIT_SUCCESS;
}
