#!/bin/sh
# The simulator builds against the newest Valgrind that conda-forge has, and gives the same answers.
# seconds: 30
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"

need micromamba meson sim-read

newest=${XDG_CACHE_HOME:-$HOME/.cache}/hwtally/valgrind
if [ ! -e "$newest/lib/pkgconfig/valgrind.pc" ]; then
	micromamba create -qy -p "$newest" --override-channels -c conda-forge --no-deps valgrind ||
		skip "conda-forge's Valgrind cannot be had here"
fi

test_case "it builds"
run env PKG_CONFIG_PATH="$newest/lib/pkgconfig" meson setup -Dsimulator=enabled -Dtests=false \
	-Dwerror=true newest "$SOURCE"
expect_status 0
ninja -C newest hwtally-sim
simulator=$tmp/newest/hwtally-sim
simulate -- true
expect_json "$images" ".[0].valgrind == \"$(sed -n 's/^Version: //p' "$newest/lib/pkgconfig/valgrind.pc")\""

check_known_instructions
check_known_misses
check_processes
check_profiles
check_surroundings
