// SPDX-License-Identifier: MIT
/* usage: cpp-work pages EVENT | misuse | empty */
/* build: shared -O2 */
#include <iostream>
#include <type_traits>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally.hpp>

static_assert(!std::is_copy_constructible_v<hwtally::counters>);
static_assert(std::is_nothrow_move_constructible_v<hwtally::counters>);

constexpr size_t pages = 5000;

static void print(const hwtally::count &count)
{
	std::cout << count.event << ' ' << (count.value ? std::to_string(*count.value) : "none")
		  << ' ' << hwt_status_name(count.status) << ' ' << count.cause << std::endl;
}

// The pages' first lines share a few sets of the cache, so each misses again in the second lap.
static void touch_twice(const char *event)
{
	const auto page = static_cast<size_t>(getpagesize());
	void *memory = mmap(nullptr, pages * page, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const hwtally::counters counters(event, HWT_ALLOW_MISSING);

	madvise(memory, pages * page, MADV_NOHUGEPAGE);
	for (const char *lap : { "first", "second" }) {
		print(counters.measure([&] {
			const hwtally::region region(lap);

			for (size_t i = 0; i < pages; i++)
				static_cast<volatile char *>(memory)[i * page] = 1;
		})[event]);
	}
}

template <typename Mistake> static void attempt(const char *what, Mistake mistake)
{
	try {
		mistake();
		std::cout << what << ": accepted\n";
	} catch (const hwtally::error &error) {
		std::cout << what << ": " << error.cause << '\n';
	} catch (const std::logic_error &) {
		std::cout << what << ": logic_error\n";
	}
}

static void misuse()
{
	using namespace std::literals;
	hwtally::counters first("page-faults:u,minor-faults:u"), other("page-faults:u");
	std::uint64_t one[1];

	attempt("unknown", [] { hwtally::counters("no-such-event"); });
	attempt("nul", [] { hwtally::counters("page-faults\0,x"sv); });
	attempt("nul region", [] { const hwtally::region region("a\0b"sv); });
	attempt("no room", [&] { (void)first.read(one); });
	attempt("no such name", [&] { first.total()["cycles"]; });
	attempt("foreign sample", [&] { first.since(other.now()); });
	attempt("empty sample", [&] { first.since({}); });
	other = std::move(first);
	attempt("moved", [&] { first.total(); }); // NOLINT(*-use-after-move,*.Move)
	attempt("new owner", [&] { other.total()["minor-faults:u"]; });
	std::cout.flush();
	if (fork() == 0) {
		attempt("child", [&] { print(other.total()[0]); });
		other.close();
		std::cout.flush();
		_exit(0);
	}
	wait(nullptr);
	attempt("parent", [&] { other.total(); });
	other.close();
	attempt("closed", [&] { other.total(); });
}

static void empty_regions()
{
	for (int i = 0; i < 100; i++) {
		HWT_BEGIN("macros");
		HWT_END("macros");
	}
	for (int i = 0; i < 100; i++) {
		HWT_SCOPE(__func__);
	}
}

int main(int argc, char **argv)
try {
	const std::string job = argc > 1 ? argv[1] : "";

	if (job == "pages" && argc == 3)
		touch_twice(argv[2]);
	else if (job == "misuse")
		misuse();
	else
		empty_regions();
} catch (const std::exception &error) {
	std::cerr << error.what() << '\n';
	return 1;
}
