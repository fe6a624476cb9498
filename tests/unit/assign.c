// SPDX-License-Identifier: MIT
/* The assignment of events to counters, held against trying every possibility. */
#include "unit.h"

#include <string.h>

#include <hwtally.h>
#include <hwtally/event.h>
#include <hwtally/util.h>

#define MOST 7
#define ROUNDS 6000
#define GENERAL 0x3f
#define FIXED (HWT_BIT(32) | HWT_BIT(33))
#define OFFCORE 0x1a6
#define FRONTEND 0x3f7

static const struct hwt_core_type core = {
	.pmu = "cpu",
	.design = "skylake",
	.general = GENERAL,
	.fixed = FIXED >> 32,
};

static const char *const names[MOST] = { "<a>", "<b>", "<c>", "<d>", "<e>", "<f>", "<g>" };

struct problem {
	struct hwt_event events[MOST];
	struct hwt_encoding encodings[MOST];
	struct hwt_request requests[MOST];
	size_t count;
	uint64_t busy;
};

static uint64_t seed;

static uint64_t draw(uint64_t below)
{
	seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (seed >> 33) % below;
}

static void invent_event(struct problem *problem, size_t i)
{
	struct hwt_encoding *encoding = &problem->encodings[i];
	uint64_t kind = draw(16);

	problem->events[i] = (struct hwt_event){
		.name = names[i],
		.counter = draw(10) ? HWT_ANY_COUNTER : (int)draw(6),
		.group = -1,
	};
	*encoding = (struct hwt_encoding){
		.pmu = "cpu",
		.kind = HWT_PMU_CORE,
		.core_type = &core,
		.box = -1,
		.config = kind < 4 ? 0x1b7 : 0x1c6,
		.config1 = 1 + draw(3),
		.counters = (1 + draw(GENERAL)) | (draw(4) ? 0 : HWT_BIT(32 + draw(2))),
		.extra_register = kind < 4 ? OFFCORE : (kind < 6 ? FRONTEND : 0),
		.alone = kind == 6 && !draw(3),
		.paired = kind == 7,
	};
	if (encoding->paired)
		encoding->counters = 0x15;
	encoding->selector = encoding->config | 0x430000;
	problem->requests[i] = (struct hwt_request){ &problem->events[i], encoding };
}

static void invent(struct problem *problem)
{
	problem->count = 1 + draw(MOST);
	problem->busy = draw(3) ? 0 : HWT_BIT(draw(6)) | (draw(2) ? HWT_BIT(33) : 0);
	for (size_t i = 0; i < problem->count; i++)
		invent_event(problem, i);
}

static bool registers_suffice(const struct problem *problem, unsigned int subset)
{
	uint64_t offcore = 0, frontend = 0;

	hwt_for_each_bit(i, subset) {
		const struct hwt_encoding *encoding = &problem->encodings[i];

		offcore |= encoding->extra_register == OFFCORE ? HWT_BIT(encoding->config1) : 0;
		frontend |= encoding->extra_register == FRONTEND ? HWT_BIT(encoding->config1) : 0;
	}
	return __builtin_popcountll(offcore) <= 2 && __builtin_popcountll(frontend) <= 1;
}

/* The counters that an event would occupy there, or 0 if it may not go there. */
static uint64_t occupies(const struct problem *problem, unsigned int subset, int i, int counter)
{
	int chosen = problem->events[i].counter;

	if (!(problem->encodings[i].counters & HWT_BIT(counter)) ||
	    (chosen >= 0 && chosen != counter))
		return 0;
	hwt_for_each_bit(other, subset)
		if (other != i && problem->encodings[other].alone && counter < 32)
			return 0;
	return (problem->encodings[i].paired ? 3ULL : 1ULL) << counter;
}

/* Keeps every set of counters that the events so far can occupy, as a byte. */
static bool brute_force(const struct problem *problem, unsigned int subset)
{
	bool possible[256] = { false };

	possible[(problem->busy | problem->busy >> 26) & 0xff] = true;
	hwt_for_each_bit(i, subset) {
		bool next[256] = { false };

		hwt_for_each_bit(counter, GENERAL | FIXED) {
			uint64_t wide = occupies(problem, subset, i, counter);
			unsigned int needs = (wide | wide >> 26) & 0xff;

			for (unsigned int used = 0; needs && used < 256; used++)
				next[used | needs] |= possible[used] && !(used & needs);
		}
		memcpy(possible, next, sizeof(next));
	}
	return memchr(possible, true, sizeof(possible)) && registers_suffice(problem, subset);
}

static void check_answer(const struct problem *problem, unsigned int subset)
{
	uint64_t used = problem->busy;

	hwt_for_each_bit(i, subset) {
		const struct hwt_request *request = &problem->requests[i];
		uint64_t needs = occupies(problem, subset, i, request->counter);

		assert_true(needs && !(needs & used));
		used |= needs;
		if (request->encoding->extra_register == OFFCORE &&
		    request->extra_register != OFFCORE) {
			assert_int_equal(request->extra_register, 0x1a7);
			assert_int_equal(request->selector, 0x4301bb);
		} else {
			assert_int_equal(request->extra_register,
					 request->encoding->extra_register);
			assert_int_equal(request->selector, request->encoding->selector);
		}
		hwt_for_each_bit(j, request->extra_register ? subset : 0)
			if (problem->requests[j].extra_register == request->extra_register)
				assert_int_equal(problem->encodings[j].config1,
						 request->encoding->config1);
	}
}

/* The events that the error names do not fit, and would without any one of them. */
static void check_blame(struct problem *problem)
{
	const struct hwt_finding *error = hwt_last_finding();
	unsigned int blamed = 0;

	for (size_t i = 0; i < problem->count; i++)
		blamed |= strstr(error->message, names[i]) ? 1U << i : 0;
	if (strcmp(error->cause, "counter-conflict") == 0)
		problem->busy = 0;
	else
		assert_string_equal(error->cause, "counter-busy");
	assert_false(brute_force(problem, blamed));
	hwt_for_each_bit(i, blamed)
		assert_true(brute_force(problem, blamed & ~(1U << i)));
}

static void finds_an_assignment_whenever_one_exists(void **state)
{
	int solved = 0;

	seed = 1;
	for (int round = 0; round < ROUNDS; round++) {
		struct problem problem;
		unsigned int all;
		int err;

		invent(&problem);
		all = (1U << problem.count) - 1;
		err = hwt_assign(problem.requests, problem.count, problem.busy);
		assert_int_equal(err, brute_force(&problem, all) ? 0 : -ENOSPC);
		if (err)
			check_blame(&problem);
		else
			check_answer(&problem, all);
		solved += !err;
	}
	assert_in_range(solved, ROUNDS / 4, ROUNDS * 3 / 4);
}

static int fewest_passes(const struct problem *problem)
{
	unsigned int all = (1U << problem->count) - 1;
	int fewest[1 << MOST] = { 0 };
	bool fits[1 << MOST];

	for (unsigned int set = 1; set <= all; set++) {
		fits[set] = brute_force(problem, set);
		fewest[set] = 2 * MOST;
		for (unsigned int part = set; part; part = (part - 1) & set)
			if (fits[part])
				fewest[set] = HWT_MIN(fewest[set], fewest[set ^ part] + 1);
	}
	return fewest[all] > MOST ? -ENOSPC : fewest[all];
}

static void splits_into_the_fewest_passes(void **state)
{
	int split = 0;

	seed = 2;
	for (int round = 0; round < ROUNDS / 10; round++) {
		struct problem problem;
		int passes;

		invent(&problem);
		passes = hwt_assign_passes(problem.requests, problem.count, problem.busy);
		assert_int_equal(passes, fewest_passes(&problem));
		for (int pass = 0; pass < passes; pass++) {
			unsigned int subset = 0;

			for (size_t i = 0; i < problem.count; i++)
				subset |= problem.requests[i].pass == pass ? 1U << i : 0;
			assert_int_not_equal(subset, 0);
			check_answer(&problem, subset);
		}
		split += passes > 1;
	}
	assert_true(split > ROUNDS / 100);
}

static void plain_events(struct problem *problem, uint64_t counters, size_t grouped)
{
	problem->count = MOST;
	for (size_t i = 0; i < MOST; i++) {
		problem->events[i] = (struct hwt_event){
			.name = names[i],
			.counter = HWT_ANY_COUNTER,
			.group = i >= MOST - grouped ? 0 : -1,
		};
		problem->encodings[i] = (struct hwt_encoding){
			.pmu = "cpu", .core_type = &core, .config = 0x2e, .counters = counters
		};
		problem->requests[i] =
			(struct hwt_request){ &problem->events[i], &problem->encodings[i] };
	}
}

static void groups_stay_whole_unless_weak(void **state)
{
	struct problem problem;

	plain_events(&problem, 0xf, 4);
	assert_int_equal(hwt_assign_passes(problem.requests, MOST, 0), 2);
	for (size_t i = 0; i < MOST; i++)
		assert_int_equal(problem.requests[i].pass == problem.requests[MOST - 1].pass,
				 i >= 3);

	plain_events(&problem, 0xf, 5);
	assert_int_equal(hwt_assign_passes(problem.requests, MOST, 0), -ENOSPC);
	assert_non_null(strstr(hwt_last_error(), "<c>, <d>, <e>, <f> and <g>"));
	for (size_t i = 2; i < MOST; i++)
		problem.events[i].weak_group = true;
	assert_int_equal(hwt_assign_passes(problem.requests, MOST, 0), 2);
}

static void linux_halves_the_counters_beside_a_leaking_event(void **state)
{
	struct problem problem;

	plain_events(&problem, GENERAL, 0);
	for (size_t i = 0; i < MOST; i++)
		problem.encodings[i].leaks = true;
	assert_int_equal(hwt_assign_passes(problem.requests, 6, 0), 2);
	assert_int_equal(hwt_assign(problem.requests, 6, 0), 0);
}

static void the_tsx_update_takes_a_counter_from_direct_use(void **state)
{
	struct hwt_core_type updated = core;
	struct problem problem;

	updated.features = HWT_PMU_TSX_ERRATUM;
	plain_events(&problem, 0xf, 0);
	for (size_t i = 0; i < MOST; i++)
		problem.encodings[i].core_type = &updated;
	assert_int_equal(hwt_assign(problem.requests, 3, 0), 0);
	assert_int_equal(hwt_assign(problem.requests, 4, 0), -ENOSPC);
	assert_int_equal(hwt_assign_passes(problem.requests, 4, 0), 1);
}

static void direct_use_starts_from_the_highest_sound_counter(void **state)
{
	static const struct {
		const char *design;
		uint64_t counters;
		int first;
	} cases[] = { { "skylake", 0xff, 7 }, { "broadwell", 0xff, 3 }, { "lioncove", 0x3ff, 7 } };

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct hwt_core_type type = { .design = cases[i].design };
		struct problem problem;

		plain_events(&problem, cases[i].counters, 0);
		for (size_t j = 0; j < MOST; j++)
			problem.encodings[j].core_type = &type;
		assert_int_equal(hwt_assign(problem.requests, 2, 0), 0);
		assert_int_equal(problem.requests[0].counter, cases[i].first);
		assert_int_equal(problem.requests[1].counter, cases[i].first - 1);
		assert_int_equal(hwt_assign(problem.requests, 6, 0), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_an_assignment_whenever_one_exists),
		cmocka_unit_test(splits_into_the_fewest_passes),
		cmocka_unit_test(groups_stay_whole_unless_weak),
		cmocka_unit_test(linux_halves_the_counters_beside_a_leaking_event),
		cmocka_unit_test(direct_use_starts_from_the_highest_sound_counter),
		cmocka_unit_test(the_tsx_update_takes_a_counter_from_direct_use),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
