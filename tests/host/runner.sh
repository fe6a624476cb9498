#!/bin/sh
# The checks themselves: each can fail, and no script passes by accident.
. "$TESTS/lib.sh"

# verdict CODE: what run-script says of a script with this body.
verdict() {
	printf '. "$TESTS/lib.sh"\n%s\n' "$1" >script.sh
	VERBOSE='' "$TESTS/run-script" t script.sh | grep -v '^ ' || true
}

# expect_eq is under test, so a mismatch also kills this script.
expect_verdict() {
	got=$(verdict "$1")
	expect_eq "$got" "$2" "the verdict on '$1'"
	[ "$got" = "$2" ]
}

test_case "true checks pass"
expect_verdict 'run sh -c "echo a; echo b >&2; exit 3"; expect_status 3; expect_eq "$out$err" ab
	expect_match abc ^a; expect_no_match abc ^b; expect_between 0.5 0 1; expect_not false
	expect_json "[1,2]" ".[] > \$n" --argjson n 0' 'PASS t'

test_case "false checks fail"
for check in 'expect false' 'expect_not true' 'expect_not no-such-program' 'expect_not grep a absent' \
	'expect_eq 1 2' 'run false; expect_status 0' \
	'expect_match a b' 'expect_no_match a a' 'expect_no_match a "("' 'expect_between 2 0 1' \
	'expect_between null 0 1' 'expect_json "" true' 'expect_json "[1,2]" ".[] == 2"' \
	'expect_json "{}" .a' 'expect_json "1 x" true' 'echo | expect false' 'fail no; skip why'; do
	expect_verdict "expect true; $check; expect true" 'FAIL t'
done

test_case "a script that dies or checks nothing fails"
expect_verdict 'expect true; false' 'FAIL t (the script died with status 1)'
expect_verdict 'expect true; kill -9 $$' 'FAIL t (the script died with status 137)'
expect_verdict true 'FAIL t (checks nothing)'
expect_verdict 'test_case a; test_case b; expect true' 'FAIL t: a (checks nothing)
PASS t: b'

test_case "a skip says why and is no pass"
expect_verdict 'expect true; need no-such-program' 'SKIP t (no-such-program is not available)'

test_case "a closed gate is a reason to skip, and a broken hwtally is not"
refuse='hwtally() { echo "hwtally: $cause: no" >&2; return 125; }; can_count || skip "$refusal"'
expect_verdict "cause=paranoid; $refuse" 'SKIP t (hwtally: paranoid: no)'
expect_verdict "cause=io-error; $refuse" 'FAIL t (the script died with status 1)'

test_case "the user's settings do not reach a script"
export LC_ALL=POSIX SLURM_PROCID=3
expect_verdict 'expect_eq "${LC_ALL:-}${SLURM_PROCID:-}" ""' 'PASS t'

test_case "deferred code runs after a death, the latest first"
verdict "defer 'echo 1 >>$tmp/order'; defer 'echo 2 >>$tmp/order'; false" >/dev/null
expect_eq "$(xargs <order)" "2 1"
