// SPDX-License-Identifier: MIT
/*
 * Regions from C++. HWT_SCOPE ends its region on every way out of the scope.
 *
 *   c++ -std=c++17 scope.cpp $(pkg-config --cflags --libs hwtally) -o scope
 *   hwtally stat --regions -- ./scope
 */
/* build: shared */
#include <algorithm>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

#include <hwtally.hpp>

static std::vector<unsigned> make_numbers(size_t count)
{
	HWT_SCOPE("make");
	std::vector<unsigned> numbers(count);

	std::generate(numbers.begin(), numbers.end(), std::minstd_rand());
	return numbers;
}

static unsigned median(std::vector<unsigned> numbers)
{
	HWT_SCOPE("median");

	if (numbers.empty())
		throw std::invalid_argument("no numbers");
	std::sort(numbers.begin(), numbers.end());
	return numbers[numbers.size() / 2];
}

int main()
{
	HWT_SCOPE("main");

	for (size_t count : { 100000, 0 }) {
		try {
			std::cout << median(make_numbers(count)) << '\n';
		} catch (const std::invalid_argument &error) {
			std::cout << error.what() << '\n';
		}
	}
}
