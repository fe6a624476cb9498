// SPDX-License-Identifier: MIT
/*
 * Counts for each iteration of a Google Benchmark. The events are in the variable EVENTS.
 *
 *   c++ -O2 -std=c++17 google-benchmark.cpp $(pkg-config --cflags --libs hwtally benchmark)
 *   EVENTS=instructions:u,llc-misses:u ./a.out
 */
/* build: shared dep:benchmark */
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <hwtally.hpp>

// A count that is not a plain one gets a word in the label, and a missing one gets no number.
static void report(benchmark::State &state, const hwtally::counts &counts)
{
	std::string label;

	for (const hwtally::count &count : counts) {
		if (count.value)
			state.counters[count.event] =
				benchmark::Counter(static_cast<double>(*count.value),
						   benchmark::Counter::kAvgIterations);
		if (count.status != HWT_COUNTED)
			label += count.event + " is " + hwt_status_name(count.status) +
				 (count.cause.empty() ? "" : " (" + count.cause + ")") + "; ";
	}
	state.SetLabel(label.substr(0, label.rfind(';')));
}

static void fill(benchmark::State &state)
{
	const char *events = std::getenv("EVENTS");
	const hwtally::counters counters(events ? events : "instructions:u,llc-misses:u",
					 HWT_ALLOW_MISSING);
	std::vector<char> bytes(static_cast<size_t>(state.range(0)));

	report(state, counters.measure([&] {
		for ([[maybe_unused]] auto iteration : state) {
			std::memset(bytes.data(), 1, bytes.size());
			benchmark::DoNotOptimize(bytes.data());
			benchmark::ClobberMemory();
		}
	}));
}

BENCHMARK(fill)->Arg(1 << 12)->Arg(1 << 26);
BENCHMARK_MAIN();
