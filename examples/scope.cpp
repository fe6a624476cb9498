// SPDX-License-Identifier: MIT
/*
 * Regions from C++, with a guard that ends them on every way out of a scope.
 *
 *   c++ scope.cpp $(pkg-config --cflags --libs hwtally) -o scope
 *   hwtally stat --regions -- ./scope
 */
/* build: shared */
#include <algorithm>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

#include <hwtally.h>

template <typename End> struct Guard {
	End end;

	~Guard()
	{
		end();
	}
};

template <typename End> Guard(End) -> Guard<End>;

// The lambda gives each end its own call site, so the name is looked up only once.
#define REGION(name)                  \
	HWT_BEGIN(name);              \
	const Guard region_guard      \
	{                             \
		[] { HWT_END(name); } \
	}

static std::vector<unsigned> make_numbers(size_t count)
{
	REGION("make");
	std::vector<unsigned> numbers(count);

	std::generate(numbers.begin(), numbers.end(), std::minstd_rand());
	return numbers;
}

static unsigned median(std::vector<unsigned> numbers)
{
	REGION("median");

	if (numbers.empty())
		throw std::invalid_argument("no numbers");
	std::sort(numbers.begin(), numbers.end());
	return numbers[numbers.size() / 2];
}

int main()
{
	REGION("main");

	for (size_t count : { 100000, 0 }) {
		try {
			std::cout << median(make_numbers(count)) << '\n';
		} catch (const std::invalid_argument &error) {
			std::cout << error.what() << '\n';
		}
	}
}
