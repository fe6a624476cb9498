#!/bin/sh
# The module against the MSR device.
set -eu

echo "Eight counters on each of four CPUs; medians of 501 sweeps. EMULATED: QEMU, with no PMU"
tests/lab/guest x86-parallel --needs module:kmod -c 'modprobe hwtally && msr-sweep'
echo "goal: the module at least 5 times as fast"
