#!/bin/sh
# A few of the simulator's known answers on arm64. Under emulation each takes seconds.
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"

need hwtally-sim sim-read

test_case "calls, exclusive accesses, a walk and ignored code have their known costs"
expect_known 'calls 100' 1-5 '1000 600 100 100 0'
expect_known 'atomics 100' 1-4 '400 100 100 100'
expect_known 'walk 100 36864 4096' 3,7 '900 900'
expect_known 'ignored 100' 1-4 '0 0 0 0'
