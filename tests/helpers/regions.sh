# shellcheck shell=sh disable=SC2154,SC2016 # tests/lib.sh sets the variables.
# For the tests of regions.

# regions ARGUMENT...: runs stat --regions, and sets $result.
regions() {
	rm -f result.json
	run hwtally stat --regions --format json -o result.json "$@"
	result=$(cat result.json)
}

# expect_result FILTER [JQ-OPTION...], with a few words for regions.
expect_result() {
	filter=$1
	shift
	expect_json "$result" '
		def region($name): .regions[] | select(.name == $name);
		def tree: [.regions[] | [.name, .depth, .calls]];
		def said($cause; $text): any(.findings[]; .cause == $cause and (.message | contains($text)));
		def never($cause): all(.findings[]; .cause != $cause);
		def near($n): . >= $n and . <= $n + 40;
		'"$filter" "$@"
}

# expect_exact_regions EVENTS: in a guest that counts. The first event is instructions:u.
expect_exact_regions() {
	# Name, calls, and the inclusive and exclusive instructions of 50 calls in one thread.
	known='[["outer", 50, 84500, 50000], ["inner", 100, 30000, 30000], ["middle", 50, 4500, 3500],
		["inner", 50, 1000, 1000], ["empty", 50, 0, 0]]'
	regions --regions=thread -e "$1" -- region-work exact 50
	expect_status 0
	expect_result '[.regions[] | [.name, .calls, .counts[0].value, .counts[0].exclusive]] ==
		$known + $known + $known + $known and ([.regions[].tid] | unique | length) == 4 and
		all(.regions[].counts[]; .status == "counted")' --argjson known "$known"
}

# make_plugins: builds shared.so and static.so, which have the library in these two ways.
make_plugins() {
	cat >plugin.c <<-'END'
		#include <hwtally.h>
		#include "pages.h"
		void work(const char *name, size_t pages)
		{
			hwt_region_begin(name);
			touch_pages(pages);
			hwt_region_end(name);
		}
	END
	cc -fPIC -I"$SOURCE/include" -I"$TESTS/programs" -c plugin.c
	cc -shared plugin.o -o shared.so -L"$BUILD" -lhwtally -Wl,-rpath,"$BUILD"
	cc -shared plugin.o -o static.so "$BUILD/libhwtally.a" -ljson-c -lm -Wl,--exclude-libs,ALL
}
