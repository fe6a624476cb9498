# SPDX-License-Identifier: MIT
"""Prints the CPU time of a Python region beside that of two bare ctypes calls."""

import ctypes
import os
import time
import timeit

import hwtally

library = ctypes.CDLL(os.environ["HWTALLY_LIBRARY"])
names = {"hwtally": hwtally, "begin": library.hwt_region_begin, "end": library.hwt_region_end}
ways = ('begin(b"empty"); end(b"empty")', 'with hwtally.region("empty"): pass')
timers = [timeit.Timer(way, timer=time.thread_time_ns, globals=names) for way in ways]
rounds = [[timer.timeit(2000) / 2000 for timer in timers] for _ in range(100)]
bare, ours = map(min, zip(*rounds))
print(f"two ctypes calls {bare:.0f} ns, region {ours:.0f} ns, ratio {ours / bare:.2f}")
