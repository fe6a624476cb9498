// SPDX-License-Identifier: MIT
/* The exporter's command line. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "exporter.h"

#define DEFAULT_PORT "9754"
#define EXIT_USAGE 2

static const char help[] =
	"usage: hwtally-exporter [OPTIONS]\n\n"
	"Serves counts to Prometheus at /metrics: for each CPU, or for each cgroup.\n\n"
	"  -e, --events LIST    events, such as instructions:u,llc-misses\n"
	"  -M, --metrics LIST   count the events of these metrics, such as llc\n"
	"  --metrics-file FILE  your own recipes, for -M to name\n"
	"  --backend NAME       perf (default); msr or kmod program the counters directly\n"
	"  --force              msr: take counters that others have enabled\n"
	"  -a, --all-cpus       count whatever runs on any CPU\n"
	"  -C, --cpus CPUS      count these CPUs, such as 0-3,8\n"
	"  -G, --cgroup LIST    count control groups, by name or pattern; may be repeated\n"
	"  --unit LIST          count systemd's units, such as nginx\n"
	"  -p, --pid LIST       count running processes together, by ID or name\n"
	"  --children           with -p, also the processes that they have started\n"
	"  -t, --tid LIST       count running threads, by ID\n"
	"  --per WHAT, -A       by cpu (-A), core, socket or box\n"
	"  --listen [HOST:]PORT where to listen (127.0.0.1:" DEFAULT_PORT ")\n"
	"  --user NAME          whom root becomes once the counters are open (nobody)\n"
	"  --supervised         exit, to be restarted, when a CPU or cgroup is new\n"
	"  --follow             count those at once; a parent process keeps the privilege\n"
	"  --catalog DIR        a folder of vendor event files\n"
	"  -h, --help           this text";

/* Only the letters in LETTERS are short options. The others just tell the long ones apart. */
#define LETTERS "e:M:aC:G:p:t:Ah"

static const struct option options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "metrics", required_argument, NULL, 'M' },
	{ "metrics-file", required_argument, NULL, 'm' },
	{ "backend", required_argument, NULL, 'b' },
	{ "force", no_argument, NULL, 'f' },
	{ "allow-missing", no_argument, NULL, 0 },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpus", required_argument, NULL, 'C' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "unit", required_argument, NULL, 'U' },
	{ "pid", required_argument, NULL, 'p' },
	{ "children", no_argument, NULL, 'K' },
	{ "tid", required_argument, NULL, 't' },
	{ "per", required_argument, NULL, 'P' },
	{ "listen", required_argument, NULL, 'l' },
	{ "user", required_argument, NULL, 'u' },
	{ "supervised", no_argument, NULL, 's' },
	{ "follow", no_argument, NULL, 'F' },
	{ "catalog", required_argument, NULL, 'c' },
	{ "version", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ NULL },
};

/* Without a `mistake`, getopt has already named it. */
static _Noreturn void refuse(const char *mistake, const char *word)
{
	if (mistake)
		fprintf(stderr, "hwtally-exporter: %s '%s'\n", mistake, printable(word));
	fputs("See 'hwtally-exporter --help'.\n", stderr);
	exit(EXIT_USAGE);
}

static const char *join_argument(char **list)
{
	return need(hwt_append_string(list, "%s%s", *list ? "," : "", optarg) ? NULL : *list);
}

static void add_source(struct collector *collector, bool is_unit)
{
	hwt_for_each_struct(source, collector->sources, collector->source_count)
		if (!is_unit && !source->is_unit && strcmp(source->text, optarg) == 0)
			refuse("-G names a control group twice:", optarg);
	if (hwt_append(collector->sources, collector->source_count,
		       (struct source){ optarg, is_unit }))
		need(NULL);
}

static const char *parse_backend(const char *earlier)
{
	const char *backend = hwt_backend_name(optarg);

	/* The simulator needs a command to run. */
	if (!backend || hwt_same(backend, "estimate"))
		refuse("--backend is perf, msr or kmod, not", optarg);
	if (earlier && earlier != backend)
		refuse("choose one backend, and not also", backend);
	return backend;
}

static enum hwt_per parse_per(void)
{
	if (hwt_word_in(optarg, "thread process"))
		refuse("each task would be a new series for ever, so count cgroups, and not by",
		       optarg);
	for (enum hwt_per per = HWT_PER_TOTAL; hwt_per_name(per); per++)
		if (strcasecmp(optarg, hwt_per_name(per)) == 0)
			return per;
	refuse("--per is cpu, core, socket or box, not", optarg);
}

static void take_option(struct exporter *exporter, int option)
{
	struct hwt_measurement_options *asked = &exporter->collector.options;

	if (option == 'e')
		asked->events = join_argument(&exporter->events);
	else if (option == 'M')
		asked->metrics = join_argument(&exporter->metrics);
	else if (option == 'm' &&
		 hwt_append(exporter->metrics_files, asked->metrics_file_count, optarg))
		need(NULL);
	else if (option == 'b')
		asked->backend = parse_backend(asked->backend);
	else if (option == 'f' || option == 'a')
		asked->flags |= option == 'f' ? HWT_FORCE : HWT_ALL_CPUS;
	else if (option == 'C')
		asked->cpus = optarg;
	else if (option == 'G' || option == 'U')
		add_source(&exporter->collector, option == 'U');
	else if (option == 'p')
		asked->processes = join_argument(&exporter->processes);
	else if (option == 't')
		asked->threads = join_argument(&exporter->threads);
	else if (option == 'K')
		asked->flags |= HWT_CHILDREN;
	else if (option == 'P' || option == 'A')
		asked->per = option == 'P' ? parse_per() : HWT_PER_CPU;
	else if (option == 'c')
		asked->catalog = optarg;
	else if (option == 'l')
		exporter->address = optarg;
	else if (option == 'u')
		exporter->user = optarg;
	else if (option == 's')
		exporter->supervised = true;
	else if (option == 'F')
		exporter->collector.follows = true;
	else if (option == 'v' || option == 'h')
		exit(puts(option == 'h' ? help : "hwtally-exporter " HWTALLY_VERSION) < 0 ||
		     fflush(stdout));
	else if (option == '?')
		refuse(NULL, NULL);
}

/* As in hwtally, the last of two values counts, but a second target is refused. */
static void check_repeat(int option)
{
	static const char single[] = "CPlcu";
	static const char *values[sizeof(single)];
	const char *letter = option ? strchr(single, option == 'A' ? 'P' : option) : NULL;
	const char *value = option == 'A' ? "cpu" : optarg;

	if (!letter)
		return;
	if (values[letter - single] && strcmp(values[letter - single], value) != 0) {
		char *shown hwt_auto_free = printable(value);

		if (option == 'C')
			refuse("--cpus takes one value, but was also given", value);
		fprintf(stderr, "hwtally-exporter: an option takes one value, so '%s' counts\n",
			shown);
	}
	values[letter - single] = value;
}

void read_options(struct exporter *exporter, int argc, char **argv)
{
	struct hwt_measurement_options *asked = &exporter->collector.options;
	bool per_given = false;
	int option;

	exporter->address = DEFAULT_PORT;
	exporter->user = "nobody";
	asked->size = sizeof(*asked);
	/* The machines of a fleet differ, so each one says in a series what it cannot count. */
	asked->flags = HWT_ALLOW_MISSING | HWT_MEASURE_COUNTS_ONLY;
	while ((option = getopt_long(argc, argv, LETTERS, options, NULL)) != -1) {
		per_given |= option == 'P' || option == 'A';
		check_repeat(option);
		take_option(exporter, option);
	}
	asked->metrics_files = exporter->metrics_files;
	if (optind < argc)
		refuse("the exporter takes only options, not", argv[optind]);
	if (asked->metrics_files && !asked->metrics)
		refuse("-M must name the recipes to take from", asked->metrics_files[0]);
	if (exporter->collector.source_count || hwt_names_tasks(asked))
		return;
	if (!asked->cpus)
		asked->flags |= HWT_ALL_CPUS;
	if (!per_given)
		asked->per = HWT_PER_CPU;
}
