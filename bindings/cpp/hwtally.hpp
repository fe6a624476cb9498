// SPDX-License-Identifier: MIT
// hwtally for C++17: counters that close themselves, and regions that end with their scope.
#ifndef HWTALLY_HPP
#define HWTALLY_HPP

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pthread.h>

#include <hwtally.h>
#include <hwtally/finding.h>

namespace hwtally
{

// A failure. Its cause is a stable word for programs to test, and what() includes the fix.
class error : public std::runtime_error
{
      public:
	error()
	    : std::runtime_error(hwt_last_error()), cause(hwt_last_finding()->cause),
	      fix(hwt_last_finding()->fix ? hwt_last_finding()->fix : "")
	{
	}

	std::string cause, fix;
};

namespace detail
{

inline int check(int result)
{
	if (result < 0)
		throw error();
	return result;
}

// C would end the text at a NUL without a word.
inline std::string whole(std::string_view text)
{
	if (text.find('\0') == std::string_view::npos)
		return std::string(text);
	hwt_set_error("bad-input", nullptr, "a name must not hold a NUL character");
	throw error();
}

template <typename Text> constexpr bool has_no_nul(const Text &text)
{
	return !std::is_array_v<Text> || std::string_view(text).size() + 1 == sizeof(text);
}

// It grows in the child of each fork. Unlike getpid(), it costs no system call to ask.
[[gnu::visibility("default")]] inline unsigned int forks;

inline unsigned int watch_forks()
{
	[[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { forks++; });

	return forks;
}

template <auto release> struct deleter {
	template <typename Type> void operator()(Type *pointer) const
	{
		release(pointer);
	}
};

template <typename End> struct scope {
	End end;

	[[gnu::always_inline]] explicit scope(End end_region) : end(end_region)
	{
	}
	scope(const scope &) = delete;
	scope &operator=(const scope &) = delete;
	[[gnu::always_inline]] ~scope()
	{
		end();
	}
};

} // namespace detail

// One event's count. It has no value if its status is HWT_MISSING, and then its cause says why.
struct count {
	std::string event;
	std::optional<std::uint64_t> value;
	hwt_status status;
	std::string cause;
};

// The counts in the order of their events. They can also be looked up by name.
class counts : public std::vector<count>
{
      public:
	using std::vector<count>::operator[];

	const count &operator[](std::string_view event) const
	{
		for (const count &one : *this)
			if (one.event == event)
				return one;
		throw std::out_of_range("hwtally did not count " + std::string(event));
	}
};

// A set of counters, as hwt_open() gives it. It counts from its construction until it is closed.
class counters
{
      public:
	// The readings at one moment.
	using sample = std::unique_ptr<struct hwt_sample, detail::deleter<hwt_sample_free>>;

	// `flags` are those of enum hwt_flags, such as HWT_ALLOW_MISSING and HWT_INHERIT.
	explicit counters(std::string_view events, std::uint64_t flags = 0)
	    : counters(events, with_flags(flags))
	{
	}

	counters(std::string_view events, const hwt_options &options)
	{
		hwt_counters *opened;

		detail::check(hwt_open(&opened, detail::whole(events).c_str(), &options));
		set.reset(opened);
	}

	void close() noexcept
	{
		set.reset();
	}

	// The set for the C interface. This throws after close() or a move, and in a forked
	// child, which would read its parent's counts.
	hwt_counters *get() const
	{
		if (set && forks == detail::forks)
			return set.get();
		hwt_set_error("bad-input", "open new ones", "these counters %s",
			      set ? "belong to the parent of a fork" : "were closed or moved from");
		throw error();
	}

	std::size_t size() const
	{
		return hwt_event_count(get());
	}

	// The fast read, as hwt_read(). It returns false if a value is not a whole count.
	template <std::size_t room> [[nodiscard]] bool read(std::uint64_t (&values)[room]) const
	{
		if (room < size())
			throw std::length_error("hwtally needs room for a value for each event");
		return detail::check(hwt_read(set.get(), values)) == 0;
	}

	sample now() const
	{
		sample taken;

		take(taken);
		return taken;
	}

	counts since(const sample &before) const
	{
		return between(before, now());
	}

	counts total() const
	{
		return delta(nullptr, now().get());
	}

	// Calls `work`, and gives what it counted.
	template <typename Work> counts measure(Work &&work) const
	{
		sample after = now(), before = now();

		std::forward<Work>(work)();
		take(after);
		return between(before, after);
	}

	counts between(const sample &before, const sample &after) const
	{
		if (!before || !after)
			throw std::invalid_argument("hwtally was given an empty sample");
		return delta(before.get(), after.get());
	}

      private:
	counts delta(const struct hwt_sample *before, const struct hwt_sample *after) const
	{
		std::vector<hwt_value> values(size());
		counts all;

		detail::check(hwt_delta(get(), before, after, values.data()));
		for (const hwt_value &one : values)
			all.push_back({ hwt_event_name(get(), all.size()),
					one.status == HWT_MISSING ? std::nullopt :
								    std::optional(one.value),
					one.status, one.cause ? one.cause : "" });
		return all;
	}

	static hwt_options with_flags(std::uint64_t flags)
	{
		hwt_options options{};

		options.size = sizeof(options);
		options.flags = flags;
		return options;
	}

	void take(sample &into) const
	{
		hwt_counters *from = get();
		struct hwt_sample *taken = into.release();
		int result = hwt_sample(from, &taken);

		into.reset(taken);
		detail::check(result);
	}

	std::unique_ptr<hwt_counters, detail::deleter<hwt_close>> set;
	unsigned int forks = detail::watch_forks();
};

// A region whose name is made at run time. It ends with its scope.
class region
{
      public:
	[[nodiscard]] explicit region(std::string_view text) : name(detail::whole(text))
	{
		hwt_region_begin(name.c_str());
	}
	region(const region &) = delete;
	region &operator=(const region &) = delete;
	~region()
	{
		hwt_region_end(name.c_str());
	}

      private:
	const std::string name;
};

} // namespace hwtally

// Marks the rest of the scope as a region with a constant name, however the scope is left.
#define HWT_SCOPE(name) HWT_SCOPE_NUMBERED(name, __COUNTER__)
#define HWT_SCOPE_NUMBERED(name, number) HWT_SCOPE_AS(name, number)
// The name is taken outside the lambdas, where __func__ would be "operator()".
#define HWT_SCOPE_AS(name, number)                                                       \
	static_assert(::hwtally::detail::has_no_nul(name),                               \
		      "a region's name must not hold a NUL character");                  \
	[[maybe_unused]] static constexpr const char *hwt_name_##number = name;          \
	const ::hwtally::detail::scope hwt_scope_##number((                              \
		[]() __attribute__((always_inline)) { HWT_BEGIN(hwt_name_##number); }(), \
		[]() __attribute__((always_inline)) { HWT_END(hwt_name_##number); }))

#endif
