#!/bin/sh
# The library's interface: its headers, exports, manual pages and ABI.
# packages: @interface clang
# seconds: 8
. "$TESTS/lib.sh"
export LC_ALL=C

need gcc g++ clang abidiff
cp -r "$SOURCE/include" include
sed 's,^,include/,' include/private | xargs rm
headers=$(find include -name '*.h')

# expect_same FILE FILE
expect_same() {
	expect test -s "$1"
	expect_eq "$(diff "$1" "$2" || true)" "" "the difference from $1 to $2"
}

test_case "each installed header stands alone, in C and C++"
for compiler in 'gcc -xc -std=c11' 'clang -xc -std=c99' 'g++ -xc++ -std=c++11'; do
	# shellcheck disable=SC2086
	expect $compiler -Iinclude -Wall -Wextra -Werror -fsyntax-only $headers
done

test_case "the exported functions are those of the installed headers, with C linkage"
nm -D --defined-only "$BUILD/libhwtally.so" | awk '$2 != "A" { print $3 }' >versioned
expect_not grep -v '@@HWTALLY_' versioned
sed 's/@.*//' versioned | sort >exported
# shellcheck disable=SC2086
printf '#include "%s"\n' $headers >all.c
gcc -Iinclude -fsyntax-only -aux-info prototypes all.c
sed -En 's/.* extern [^(]*\b(hwt_\w+) \(.*/\1/p' prototypes | sort -u >declared
expect_same declared exported
sed 's/.*/auto use_& = &;/' declared | cat all.c - >all.cpp
expect g++ -Iinclude all.cpp -shared -fPIC -Wl,--no-undefined -L"$BUILD" -lhwtally -o all.so

test_case "the version script lists those and no others"
sed -n 's/^\t\(hwt_.*\);$/\1/p' "$SOURCE/lib/hwtally.map" | sort >listed
expect_same listed exported

test_case "the manual pages name those and no others, but for macros"
for page in "$SOURCE"/man/*.3.scd; do
	sed '0,/^# NAME/d; /^#/,$d' "$page" | tr -d '\\\n' | sed 's/ - .*//' | grep -o 'hwt_[a-z0-9_]*'
done | sort -u >named
gcc -Iinclude -E -dM all.c | sed -n 's/^#define \(hwt_[a-z0-9_]*\).*/\1/p' | sort >macros
comm -23 named macros >documented
expect_same documented exported

test_case "the stored description has them all (else run ./dev interface)"
sed -n "s/.*<elf-symbol name='\([^']*\)'.*/\1/p" "$TESTS/interface/libhwtally.abi" | sort >described
expect_same described exported

test_case "the ABI holds all of the released one"
readelf -S "$BUILD/libhwtally.so" | grep -q debug_info || skip "the library has no debugging information"
run "$TESTS/interface/abi" check
expect_status 0

# against_past FILE SED-SCRIPT: checks today's library against a release that differed in this way.
against_past() {
	rm -rf past
	mkdir past
	cp -r "$TESTS/interface" past
	sed -i "$2" "past/interface/$1"
	expect_not cmp -s "$TESTS/interface/$1" "past/interface/$1"
	run env TESTS="$tmp/past" past/interface/abi check
}

# one_member_less STRUCT SIZE SMALLER: the script for a struct that has grown since.
one_member_less() {
	echo "/<class-decl name='$1' size/,/<\/class-decl>/ {
		s/size-in-bits='$2'/size-in-bits='$3'/; /layout-offset-in-bits='$3'/,/<\/data-member>/d }"
}

test_case "a lost function, a changed constant and a grown struct of the caller's are noticed"
against_past libhwtally.abi 's/hwt_event_count/hwt_event_total/g'
expect_status 1
expect_match "$out" '\[D\].*hwt_event_total'
against_past constants 's/^HWT_FORCE .*/HWT_FORCE 64/'
expect_status 1
against_past libhwtally.abi "$(one_member_less hwt_place 128 96)"
expect_status 1

test_case "a struct of the library's may grow at its end"
against_past libhwtally.abi "$(one_member_less hwt_finding 320 256)"
expect_status 0
