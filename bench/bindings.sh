#!/bin/sh
# A region in C++ beside the macros, and in Python beside two bare ctypes calls.
set -eu

export PYTHONPATH="$SOURCE/bindings/python" HWTALLY_LIBRARY="$BUILD/libhwtally.so.0" PYTHONDONTWRITEBYTECODE=1

instructions() {
	hwtally stat --estimate --format json -e instructions "$@" 2>&1 | jq '.counts[0].value'
}

# The simulator leaves out the library's part of a mark, which is the same for both.
echo "C++: instructions at the site of a region (goal: the same)"
floor=$(instructions -- scope-cost none)
for way in macros scope; do
	echo "$way $((($(instructions -- scope-cost $way) - floor + 500000) / 1000000)) when off," \
		"$((($(instructions --regions -- scope-cost $way) - floor + 100000) / 1000000)) when measured"
done

echo
echo "Python (goal: a ratio of at most 1.5)"
printf 'off: '
/usr/bin/python3 bench/region-cost.py
printf 'measured: '
HWTALLY_OUTPUT=/dev/null HWTALLY_EVENTS=page-faults:u /usr/bin/python3 bench/region-cost.py
