#!/bin/sh
# The simulator's known answers on arm64.
# seconds: 60
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"

need hwtally-sim sim-read

check_known_instructions
check_known_misses
check_profiles
