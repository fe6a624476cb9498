#!/bin/sh
# Plain Meson: cloned, built by clang and installed, it works without its checkout.
# packages: clang cmake gfortran git openmpi-bin python3-pip python3-setuptools python3-wheel scdoc
# seconds: 40
. "$TESTS/lib.sh"
. "$TESTS/helpers/languages.sh"

need git meson clang cmake pkg-config
[ -e "$SOURCE/.git" ] || skip "this is not a git checkout"
can_count -e page-faults:u || skip "$refusal"
prefix=$tmp/prefix
cp "$SOURCE/examples/count.c" "$TESTS"/programs/cpp-work.cpp "$TESTS"/programs/fortran-work.f90 \
	"$TESTS"/programs/python-work.py .

# expect_counting PROGRAM: the example touches 32 MiB, in pages of whatever size.
expect_counting() {
	run "$1" page-faults:u
	expect_status 0
	expect_match "$out" '^hwt_delta: +[1-9][0-9]* page-faults:u \(counted\)'
}

test_case "as a subproject it is the library alone, and needs only json-c"
mkdir -p parent/subprojects only-json
git -c safe.directory='*' clone -q "file://$SOURCE" parent/subprojects/hwtally
cp count.c parent
cat >parent/meson.build <<'END'
project('parent', 'c')
executable('count', 'count.c', dependencies: dependency('hwtally'))
END
cp "$(pkg-config --variable=pcfiledir json-c)/json-c.pc" only-json
expect env PKG_CONFIG_LIBDIR="$tmp/only-json" meson setup --buildtype=plain parent/build parent
expect ninja --quiet -j 2 -C parent/build count
expect_counting parent/build/count
expect_json "$(meson introspect --installed parent/build)" '. == {}'

test_case "installed from a clone, it counts with the checkout deleted"
mv parent/subprojects/hwtally checkout
CC=$(command -v ccache || true)
expect env CC="$CC clang" meson setup --prefix="$prefix" --libdir=lib --buildtype=plain --werror \
	-Dtests=false checkout/build checkout
unset CC
expect ninja --quiet -j 2 -C checkout/build
expect meson install --quiet -C checkout/build
expect /usr/bin/python3 -m pip install --quiet --no-build-isolation --no-index --target site \
	checkout/bindings/python
rm -rf checkout parent
run "$prefix/bin/hwtally" stat --format json --allow-missing -e page-faults:u -M llc -- true
expect_json "$err" '.counts[0].value > 0 and .metrics[0].name == "llc-miss-ratio"'
run env PATH=/usr/bin:/bin "$prefix/bin/hwtally" stat --format json --estimate -e instructions -- \
	"$(command -v known-loop)"
expect_json "$err" '.counts[0] | .status == "estimated" and .value >= 2000000 and .value <= 2000005'
for file in sbin/rdmsr lib/tmpfiles.d/hwtally.conf share/hwtally/result.schema.json; do
	expect test -s "$prefix/$file"
done
expect_not test -e "$prefix/include/hwtally/util.h"
expect_not test -e "$prefix/include/hwtally/json.h"
expect_not test -e "$prefix/include/hwtally/check.h"

test_case "each program, command and public function has its manual page there"
if command -v scdoc >/dev/null; then
	for name in $(ls "$prefix/bin") $(ls "$prefix/sbin") \
		$("$prefix/bin/hwtally" --help | sed -n 's/^  \([a-z]*\)  .*/hwtally-\1/p'); do
		expect test -s "$prefix/share/man/man1/$name.1"
	done
	for name in $(nm -D --defined-only "$prefix/lib/libhwtally.so" | grep -o 'hwt_[^@]*') HWT_END; do
		expect test -s "$prefix/share/man/man3/$name.3"
	done
else
	skip_case "scdoc is not installed"
fi

test_case "pkg-config builds the example, shared and static"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
# shellcheck disable=SC2046
{
	expect cc count.c $(pkg-config --cflags --libs hwtally) -Wl,-rpath,"$prefix/lib" -o shared
	expect cc -static count.c $(pkg-config --static --cflags --libs hwtally) -o static
}
expect_match "$(readelf -d shared)" 'NEEDED.*libhwtally\.so\.0'
expect_counting ./shared
expect_counting ./static

test_case "C++, Fortran and Python count 5,000 pages, alone and as the ranks of one job"
# shellcheck disable=SC2046
{
	expect c++ -std=c++17 cpp-work.cpp $(pkg-config --cflags --libs hwtally) -o cpp
	expect gfortran fortran-work.f90 $(pkg-config --cflags --libs hwtally-fortran) -o fortran
}
export LD_LIBRARY_PATH="$prefix/lib" PYTHONPATH="$tmp/site"
expect test -e site/hwtally/py.typed
expect_pages ./cpp
expect_pages ./fortran
expect_pages /usr/bin/python3 python-work.py
expect env HWTALLY_OUTPUT='job.%r' HWTALLY_EVENTS=page-faults:u mpirun --allow-run-as-root --oversubscribe \
	--mca oob_tcp_if_include lo --mca plm isolated -n 1 ./cpp pages cs:u : -n 1 ./fortran pages cs:u : \
	-n 1 /usr/bin/python3 python-work.py pages cs:u
expect_json "$(hwtally report --format json job.*)" '.job.merged == 3 and
	(.regions[0] | .name == "first" and (.counts[0].value | . >= 15000 and . < 15100))'
unset LD_LIBRARY_PATH PYTHONPATH

test_case "CMake builds it too, from a prefix that has moved"
mv "$prefix" moved
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(user C CXX Fortran)
find_package(hwtally 99 QUIET)
if(hwtally_FOUND)
  message(FATAL_ERROR "it claims a version that it is not")
endif()
find_package(hwtally 0.1 REQUIRED)
add_executable(shared count.c)
target_link_libraries(shared hwtally::hwtally)
add_executable(static count.c)
target_link_libraries(static hwtally::static)
add_executable(cpp cpp-work.cpp)
target_compile_features(cpp PRIVATE cxx_std_17)
target_link_libraries(cpp hwtally::hwtally)
add_executable(fortran fortran-work.f90)
target_link_libraries(fortran hwtally::fortran)
END
expect cmake -G Ninja -B cmake -DCMAKE_PREFIX_PATH="$tmp/moved"
expect cmake --build cmake
expect_counting cmake/shared
expect_counting cmake/static
expect_pages cmake/cpp
expect_pages cmake/fortran

test_case "the command and the library find the simulator there too"
run env PATH=/usr/bin:/bin moved/bin/hwtally stat --format json --estimate -e instructions -- true
expect_json "$err" '.counts[0].status == "estimated"'
echo '#include <hwtally.h>
int main(void)
{
	struct hwt_options options = { .backend = "estimate", .command = (char *[]){ "true", 0 } };
	struct hwt_counters *counters;
	int err = hwt_open(&counters, "instructions", &options);

	hwt_close(counters);
	return err != 0;
}' >estimate.c
expect cc estimate.c -Imoved/include -Lmoved/lib -lhwtally -Wl,-rpath,"$tmp/moved/lib" -o estimate
expect env PATH=/usr/bin:/bin ./estimate

test_case "systemd accepts the exporter's unit"
need systemd-analyze "$tmp/moved/bin/hwtally-exporter"
sed "s,^ExecStart=,&$tmp/moved/bin/," moved/lib/systemd/system/hwtally-exporter.service >unit.service
run systemd-analyze verify --man=no "$tmp/unit.service"
expect_status 0
expect_no_match "$err" 'unit\.service'
