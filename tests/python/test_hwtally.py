# SPDX-License-Identifier: MIT
"""The Python package in one process. tests/host/python.sh runs this."""

import mmap
import multiprocessing
import os
import pathlib
import pickle
import signal
import threading
import unittest

import hwtally
import pandas

SAMPLES = pathlib.Path(os.environ["TESTS"], "interface/samples")
FAULTS = "page-faults:u"
# No machine has this unit, whose name is a usual one.
ABSENT = "uncore_absent/event=1/"


def touch(count):
    with mmap.mmap(-1, count * mmap.PAGESIZE, mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        for offset in range(0, len(memory), mmap.PAGESIZE):
            memory[offset] = 1


class Count(unittest.TestCase):
    def test_a_missing_count_is_none_or_an_error(self):
        with hwtally.count([FAULTS, ABSENT], f"x=2*{FAULTS}", allow_missing=True) as result:
            touch(100)
        self.assertEqual((result[ABSENT].value, result[ABSENT].status), (None, "missing"))
        self.assertEqual(result["x"].value, 2 * result[FAULTS].value)
        with self.assertRaises(hwtally.Error) as caught, hwtally.count(ABSENT):
            self.fail("the block ran")
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).cause, result[ABSENT].cause)

    def test_an_error_has_its_cause_and_fix(self):
        with self.assertRaises(hwtally.Error) as caught, hwtally.count("page-fautls"):
            pass
        self.assertEqual(caught.exception.cause, "unknown-event")
        self.assertIn("page-faults", caught.exception.fix)

    def test_threads_that_exist_already_count_unless_left_out(self):
        for thread, least, most in ((False, 3000, 3500), (True, 0, 500)):
            go = threading.Event()
            worker = threading.Thread(target=lambda go=go: go.wait() and touch(3000))
            worker.start()
            with hwtally.count(FAULTS, thread=thread) as result:
                go.set()
                worker.join()
            self.assertTrue(least <= result[FAULTS].value <= most, result)

    def test_a_pool_that_exists_already_is_counted_or_warned_of(self):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            warns = self.assertWarnsRegex(RuntimeWarning, "children=True")
            with warns as caught, hwtally.count(FAULTS):
                pool.apply(touch, [3000])
            self.assertEqual(caught.filename, __file__)
            with hwtally.count(FAULTS, children=True) as result:
                pool.apply(touch, [3000])
        self.assertTrue(3000 <= result[FAULTS].value < 4000, result)

    def test_a_region_decorates_only_functions(self):
        for wrong in (dict, staticmethod(touch), classmethod(touch), property(touch)):
            self.assertRaises(TypeError, hwtally.region("x"), wrong)

    def test_an_exception_passes_and_leaves_the_counts_and_no_descriptor(self):
        before = os.listdir("/proc/self/fd")
        with self.assertRaises(KeyError), hwtally.count(FAULTS) as result:
            self.assertRaises(hwtally.Error, lambda: result[FAULTS])
            touch(1000)
            raise KeyError
        self.assertGreaterEqual(result[FAULTS].value, 1000)
        self.assertEqual(os.listdir("/proc/self/fd"), before)

    def test_a_forked_child_has_no_counts_and_stops_nothing(self):
        with hwtally.count(FAULTS) as result:
            child = os.fork()
            if child:
                self.assertEqual(os.waitpid(child, 0)[1], 0)
                touch(5000)
        if not child:
            try:
                result[FAULTS]
            except hwtally.Error:
                os._exit(0)
            os._exit(1)
        self.assertGreaterEqual(result[FAULTS].value, 5000)

    def test_wrong_types_and_nuls_are_refused(self):
        async def coroutine():
            pass

        def generator():
            yield

        for error, mistake in (
            (TypeError, lambda: hwtally.count(5).__enter__()),
            (TypeError, lambda: hwtally.count([b"cycles"]).__enter__()),
            (ValueError, lambda: hwtally.count("page-faults\0,x").__enter__()),
            (TypeError, lambda: hwtally.region(b"load")),
            (TypeError, lambda: hwtally.region(touch)),
            (ValueError, lambda: hwtally.region("a\0b")),
            (TypeError, lambda: hwtally.region("a")(coroutine)),
            (TypeError, lambda: hwtally.region("a")(generator)),
            (TypeError, lambda: hwtally.run("true")),
            (TypeError, lambda: hwtally.run(["sleep", 1])),
            (ValueError, lambda: hwtally.run(["true"], repeats=-1)),
            (TypeError, lambda: hwtally.read(None)),
        ):
            self.assertRaises(error, mistake)


class Run(unittest.TestCase):
    def test_repeats(self):
        result = hwtally.run(["touch-pages", "5000"], FAULTS, repeats=3)
        self.assertTrue(5000 <= result[FAULTS].value < 5300, result)
        self.assertEqual(len(result[FAULTS].data["runs"]), 3)

    def test_a_failure_is_an_error_unless_allowed(self):
        self.assertRaisesRegex(hwtally.Error, "command-failed", hwtally.run, ["false"], FAULTS)
        self.assertRaisesRegex(hwtally.Error, "exec-failed", hwtally.run, ["/absent"], FAULTS)
        self.assertEqual(hwtally.run(["false"], FAULTS, check=False).exit_status, 1)

    def test_the_command_does_not_ignore_sigpipe_as_python_does(self):
        result = hwtally.run(["sh", "-c", "kill -PIPE $$"], FAULTS, check=False)
        self.assertEqual(result.exit_status, 128 + signal.SIGPIPE)
        self.assertEqual(signal.getsignal(signal.SIGPIPE), signal.SIG_IGN)

    def test_an_interrupt_ends_the_command(self):
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)
        with self.assertRaises(KeyboardInterrupt):
            hwtally.run(["sh", "-c", "while kill -INT $PPID; do sleep 0.1; done"], FAULTS)

    def test_regions(self):
        result = hwtally.run(["cpp-work", "pages", "cs:u"], FAULTS, regions=True)
        self.assertTrue(5000 <= result.region("first")[FAULTS].value < 5020, result)


class Read(unittest.TestCase):
    def test_a_series_becomes_a_data_frame(self):
        series = hwtally.read(SAMPLES / "result-series-1.jsonl")
        frame = pandas.DataFrame(series.rows())
        self.assertEqual(list(frame["time"].unique()), [r.data["time_ns"] / 1e9 for r in series])
        self.assertEqual(len(series), 2)

    def test_perfs_file_keeps_a_gap_a_gap_and_text_text(self):
        pathlib.Path("perf.csv").write_text("<not counted>,,<b>,0,0.00\n7,,cs,1,100.00\n")
        result = hwtally.read("perf.csv")
        self.assertEqual(list(pandas.DataFrame(result.rows())["value"].isna()), [True, False])
        self.assertIsNone(result.seconds)
        self.assertIn("<td>&lt;b&gt;</td><td>-</td>", result._repr_html_())
        self.assertNotIn("<b>", result._repr_html_())

    def test_a_name_with_several_values_is_not_one_of_them(self):
        pathlib.Path("perf.csv").write_text("CPU0,1,,cs,1,100.00\nCPU1,2,,cs,1,100.00\n")
        result = hwtally.read("perf.csv")
        self.assertRaises(hwtally.Error, lambda: result["cs"])
        self.assertEqual([(row["cpu"], row["value"]) for row in result.rows()], [(0, 1), (1, 2)])

    def test_a_bad_file(self):
        self.assertRaisesRegex(hwtally.Error, "bad-file", hwtally.read, os.devnull)


class Doctor(unittest.TestCase):
    def test_its_answer_agrees_with_counting(self):
        with hwtally.count("instructions:u", allow_missing=True) as result:
            pass
        counts = result["instructions:u"].status != "missing"
        self.assertEqual(hwtally.doctor().answers["program"].verdict, "yes" if counts else "no")


if __name__ == "__main__":
    unittest.main()
