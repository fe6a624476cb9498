#!/bin/sh
# Names for the files that a profile meets: debug files, stripped, replaced and damaged ones.
# seconds: 9
# shellcheck disable=SC2016 # The dollars in quotes are jq's, or another shell's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

can_count -e page-faults:u || skip "$refusal"
need cc objcopy readelf
export DEBUGINFOD_CACHE_PATH="$tmp/cache"

cat >app.c <<'END'
#include <sys/mman.h>
#include <unistd.h>
static __attribute__((noinline)) void NAME(volatile char *at, long step)
{
	for (int i = 0; i < 500; i++) at[i * step] = 1;
}
int main(void)
{
	long page = getpagesize();
	void *memory = mmap(0, 500 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, 500 * page, MADV_NOHUGEPAGE);
	NAME(memory, page);
}
END

build() { cc -O2 -g -DNAME=touch app.c -o "$@"; }

# expect_top FUNCTION LINE [CAUSE]: the row of the 500 faults, as JSON, and a finding.
expect_top() {
	expect_status 0
	expect_json "$err" "$rows"'(.profile.rows[0] | [.function, .line, .counts[0].value]) ==
		[$function, $line, 500] and ($cause == "" or found($cause))' \
		--argjson function "$1" --argjson line "$2" --arg cause "${3:-}"
}

profile() { sample -e page-faults:u --by line -- "$@"; }

test_case "lines are found however the program was compiled and linked"
for flags in -no-pie -static -gdwarf-4 -gz -gsplit-dwarf -flto '-ffunction-sections -Wl,--gc-sections'; do
	# shellcheck disable=SC2086 # several flags
	build app $flags
	profile ./app
	expect_top '"touch"' 5
done

test_case "without debug information there are functions, and the remedy"
build app -g0
profile ./app
expect_top '"touch"' null no-debug-info

test_case "a stripped function has no name, and not that of the symbol before it"
build app -rdynamic -s
profile ./app
expect_top '"[unknown]"' null stripped
expect_json "$err" '.findings[] | select(.cause == "stripped").fix | test("do not strip")'

test_case "a symbol without a size, as in assembly, reaches to the next function and no further"
build app.s -S -g0
sed '/\.size\s*touch/d' app.s >sizeless.s
cc -o app sizeless.s
profile ./app
expect_top '"touch"' null
sed 's/^touch:/before: nop\n&/' app.s >labelled.s
cc -o app labelled.s
objcopy --strip-symbol=touch app
profile ./app
expect_top '"[unknown]"' null stripped

test_case "a debug file is found by its link or by the build ID, and only if it belongs"
for id in none sha1; do
	build app -Wl,--build-id=$id
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	profile ./app
	expect_top '"touch"' 5
	mv app.debug right.debug
	cc -O2 -g -DNAME=wrong -Wl,--build-id=$id app.c -o app.debug
	profile ./app
	expect_top '"[unknown]"' null stripped
done
folder=cache/$(readelf -n app | sed -n 's/.*Build ID: //p')
mkdir -p "$folder"
cp right.debug "$folder/debuginfo"
profile ./app
expect_top '"touch"' 5
rm -r cache

test_case "MiniDebugInfo gives functions"
if command -v xz >/dev/null; then
	objcopy --strip-debug right.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app
	profile ./app
	expect_top '"touch"' null
else
	skip_case "xz is not installed"
fi

# The shell stops hwtally until it is done, so that hwtally cannot open the file in between.
unseen() { profile sh -c "kill -STOP \$PPID; $1; kill -CONT \$PPID"; }

test_case "a program that is replaced or deleted gives a finding, and no wrong name"
for id in none sha1; do
	cc -O2 -g -DNAME=wrong -Wl,--build-id=$id app.c -o other
	for change in 'cp other app' 'cp other new; mv new app'; do
		build app -Wl,--build-id=$id
		unseen "./app; sleep 0.05; $change"
		expect_json "$err" "$rows"'found("binary-replaced") and row("wrong") == {} and
			.profile.rows[0].function == "[unknown]"'
	done
done
unseen "./app; rm app"
expect_json "$err" "$rows"'found("binary-deleted") and .profile.rows[0].function == "[unknown]"'

test_case "a file that is overwritten after it was opened gives no wrong name either"
build app
profile sh -c './app; sleep 0.3; cp other app'
expect_json "$err" "$rows"'found("binary-replaced") and row("wrong") == {}'

test_case "two programs at one path are told apart"
build app
unseen "./app; cp other app; ./app"
expect_json "$err" "$rows"'value("wrong") == 500 and found("binary-replaced")'

test_case "a program that is cut short but still runs gives a finding"
build app
truncate -s -200 app
profile ./app
expect_top '"[unknown]"' null binary-damaged

test_case "C++ is demangled, in an inlined frame too"
cat >app.cc <<'END'
#include <cstdlib>
namespace grid {
template <typename T> struct row {
	volatile T *at;
	__attribute__((always_inline)) void set(long i) { at[i * 65536] = 1; }
};
__attribute__((noinline)) void fill(row<char> cells) { for (long i = 1; i <= 500; i++) cells.set(i); }
}
#include <sys/mman.h>
int main()
{
	void *memory = mmap(0, 501 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, 501 << 16, MADV_NOHUGEPAGE);
	grid::fill({ (char *)memory });
}
END
c++ -O2 -g app.cc -o app
profile ./app
expect_top '"grid::row<char>::set(long)"' 5
expect_json "$err" '.profile.rows[0].inlined_in == "grid::fill(grid::row<char>)"'

test_case "without libdw there are still modules, and a finding says what to install"
mkdir empty
: >empty/libdw.so.1
through="env LD_LIBRARY_PATH=$tmp/empty"
profile ./app
through=
expect_json "$err" '.profile.rows[0].module == "app" and
	any(.findings[]; .cause == "no-libdw" and (.fix | test("libdw1")))'
expect_balance
