# shellcheck shell=sh
# For guests that count, after "run count-self".

# expect_counted N,N...: both ways of reading give these counts.
expect_counted() {
	expect_status 0
	expect_json "${out:-}" ".doubt == 0 and [.events[].read] == [$1] and [.events[].delta] == [$1] and
		all(.events[]; .status == \"counted\")"
}
