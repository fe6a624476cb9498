# SPDX-License-Identifier: MIT
"""Counting a block or a command with the library's hwt_measurement, and reading saved results."""

from __future__ import annotations

import ctypes
import json
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import replace
from typing import Any, Union

from ._library import CFindings, Error, call, encode, last_error, library
from ._result import Result, Row, Series

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Sequence[str], None]

INHERIT, ALLOW_MISSING, CHILDREN, REGIONS = 1 << 0, 1 << 2, 1 << 6, 1 << 16
CONTINUE, STOP = 0, 2

Take = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
Wake = ctypes.CFUNCTYPE(c_int, c_int64, c_void_p)

libc = ctypes.CDLL(None)
libc.open_memstream.restype = c_void_p


class Options(ctypes.Structure):
    """The start of struct hwt_measurement_options. The library gives the rest its defaults."""

    _fields_ = (
        ("size", c_size_t),
        ("flags", c_uint64),
        ("events", c_char_p),
        ("metrics", c_char_p),
        ("metrics_files", c_void_p),
        ("metrics_file_count", c_size_t),
        ("command", POINTER(c_char_p)),
        ("pin", c_char_p),
        ("pid", c_int64),
        ("cpus", c_char_p),
        ("cgroup", c_char_p),
        ("backend", c_char_p),
        ("catalog", c_char_p),
        ("machine", c_void_p),
        ("per", c_int),
        ("wake_fd", c_int),
        ("repeats", c_uint64),
        ("interval_ns", c_uint64),
        ("interval_batch", c_size_t),
        ("on_interval", c_void_p),
        ("on_run", c_void_p),
        ("on_wake", Wake),
        ("context", c_void_p),
    )


def join(names: Names, what: str) -> bytes | None:
    if isinstance(names, (list, tuple)):
        return b",".join(encode(name, what) for name in names)
    return None if names is None else encode(names, what)


def options_for(events: Names, metrics: Names, allow_missing: bool) -> Options:
    flags = ALLOW_MISSING if allow_missing else 0
    return Options(ctypes.sizeof(Options), flags, join(events, "events"), join(metrics, "metrics"))


def take_json(result: c_void_p) -> Row:
    """Frees the result."""
    text, size = c_char_p(), c_size_t()
    stream = c_void_p(libc.open_memstream(byref(text), byref(size)))
    failed = not stream or library.hwt_result_write(result, stream) < 0
    library.hwt_result_free(result)
    try:
        if (stream and libc.fclose(stream)) or failed:
            raise MemoryError
        data: Row = json.loads(text.value or b"")
        return data
    finally:
        libc.free(text)


def warn(result: Result, stacklevel: int) -> None:
    """A program that only takes a value would never see what is wrong with it."""
    for finding in result.findings if result._data else ():
        if finding.cause == "children-not-counted":
            finding = replace(finding, fix="pass children=True, or start them inside the block")
        if finding.severity == "warning":
            warnings.warn(str(finding).removeprefix("warning: "), RuntimeWarning, stacklevel)


@contextmanager
def opened(options: Options) -> Iterator[c_void_p]:
    measurement, owner = c_void_p(), os.getpid()
    call("hwt_measurement_open", byref(measurement), byref(options))
    try:
        yield measurement
    finally:
        # A forked child shares the counters, and would stop its parent's.
        if os.getpid() == owner:
            call("hwt_measurement_close", measurement)


@contextmanager
def count(
    events: Names = None,
    metrics: Names = None,
    *,
    allow_missing: bool = False,
    thread: bool = False,
    children: bool = False,
) -> Iterator[Result]:
    """Counts a with block, and gives a result that is filled in when the block ends.

    It counts every thread of this process, and the processes that they start. With `thread` it
    leaves out the other threads that exist already, and with `children` it adds the processes that
    do. An event that cannot be counted raises Error, unless `allow_missing` is set or no event or
    metric was named.
    """
    if thread and children:
        raise ValueError("children=True counts the whole process, so it excludes thread=True")
    options = options_for(events, metrics, allow_missing)
    result, made, owner = Result(), c_void_p(), os.getpid()
    options.flags |= INHERIT | (CHILDREN if children else 0)
    options.pid = 0 if thread else owner
    stop, where = library.hwt_measurement_stop, byref(made)
    with opened(options) as measurement:
        call("hwt_measurement_start", measurement)
        try:
            yield result
        finally:
            if os.getpid() != owner:
                result._lacking = Error("no-process", "only the parent of a fork has the counts")
            elif stop(measurement, where) < 0:
                result._lacking = last_error()
                raise result._lacking
            else:
                result._data = take_json(made)
    warn(result, 4)


@contextmanager
def signals_for_command(options: Options) -> Iterator[None]:
    """Lets Ctrl-C end the run, and keeps the signals that Python ignores from the command."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupts: list[int] = []
    # Unlike an ignored signal, a handled one returns to its default in a new program.
    handlers: dict[int, Any] = {
        number: lambda *_: None
        for number in (signal.SIGPIPE, signal.SIGXFSZ)
        if signal.getsignal(number) == signal.SIG_IGN
    }
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        handlers[signal.SIGINT] = lambda number, _: interrupts.append(number)
    options.on_wake = Wake(lambda *_: STOP if interrupts else CONTINUE)
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if interrupts:
            raise KeyboardInterrupt from None


def run(
    command: Sequence[Path],
    events: Names = None,
    metrics: Names = None,
    *,
    allow_missing: bool = False,
    estimate: bool = False,
    regions: bool = False,
    repeats: int = 1,
    pin: str | None = None,
    check: bool = True,
) -> Result:
    """Runs a command and counts it, as `hwtally stat` does with the options of the same names.

    A command that fails raises Error, unless `check` is false.
    """
    if isinstance(command, (str, bytes)) or not command:
        raise TypeError('command must be a list of words, such as ["gzip", "-k", "file"]')
    if not 0 < repeats < 1 << 32:
        raise ValueError("repeats must be a positive number")
    words = [encode(word, "a word of the command") for word in command]
    options, made = options_for(events, metrics, allow_missing), c_void_p()
    options.command = (c_char_p * (len(words) + 1))(*words)
    options.flags |= REGIONS if regions else 0
    options.backend = b"estimate" if estimate else None
    options.pin = None if pin is None else encode(pin, "pin")
    options.repeats = repeats
    with signals_for_command(options), opened(options) as measurement:
        call("hwt_measurement_run", measurement, byref(made))
        result = Result(take_json(made))
    if check and result.exit_status:
        message = f"{os.fsdecode(words[0])} ended with status {result.exit_status}"
        raise Error("command-failed", message, "pass check=False to get its counts anyway")
    warn(result, 3)
    return result


def read(path: Path) -> Result | Series:
    """Reads a file that `hwtally report` can show. Intervals or several results give a Series."""
    made: list[int] = []
    findings = CFindings()

    def take(result: int, _: object) -> int:
        made.append(result)
        return 0

    try:
        call("hwt_result_read", encode(path, "path"), Take(take), None, byref(findings))
        results = []
        while made:
            results.append(Result(take_json(c_void_p(made.pop()))))
        if len(results) == 1 and "time_ns" not in results[0].data and not findings.count:
            return results[0]
        return Series(results[::-1], findings.copy())
    finally:
        library.hwt_findings_clear(byref(findings))
        for result in made:
            library.hwt_result_free(c_void_p(result))
