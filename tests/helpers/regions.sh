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
