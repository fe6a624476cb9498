# SPDX-License-Identifier: MIT
"""Marks for `hwtally stat --regions`."""

from __future__ import annotations

import ctypes
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ._library import PATH, encode

Function = TypeVar("Function", bound=Callable[..., Any])
Pattern = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)

# These calls keep the interpreter's lock, which is quicker, and lets no other thread delay a mark.
marks = ctypes.PyDLL(PATH)
begin, end, suspended = marks.hwt_binding_begin, marks.hwt_binding_end, marks.hwt_binding_suspended
begin.restype = end.restype = suspended.restype = None

# For each event loop, the open regions that have begun since it last ran loop_turned().
watches: dict[Any, list[bytes]] = {}
modules = sys.modules


def loop_turned(loop: object) -> None:
    for name in watches.pop(loop, ()):
        suspended(name)


class Mark:
    """A region of a program that is not being measured."""

    __slots__ = ("name",)

    def __init__(self, name: bytes) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        pass

    def __call__(self, function: Function) -> Function:
        if not callable(function) or isinstance(function, (type, staticmethod)):
            raise TypeError("region decorates a function: put it directly above the def")
        if (
            inspect.iscoroutinefunction(function)
            or inspect.isgeneratorfunction(function)
            or inspect.isasyncgenfunction(function)
        ):
            raise TypeError(
                f"{function.__name__} returns before it does its work: "
                "put `with hwtally.region(...)` around the parts between its awaits or yields"
            )

        @functools.wraps(function)
        def marked(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(Function, marked)


class MeasuredMark(Mark):
    __slots__ = ()

    def __enter__(self) -> None:
        if "asyncio" in modules and (loop := modules["asyncio"]._get_running_loop()):
            if loop not in watches:
                loop.call_soon(loop_turned, loop)
            watches.setdefault(loop, []).append(self.name)
        begin(self.name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        end(self.name)
        if watches and (names := watches.get(modules["asyncio"]._get_running_loop())):
            names.pop()


@functools.lru_cache(maxsize=4096)
def region(name: str) -> Mark:
    """Marks a part of the program, as `with region("solve"):` or as the decorator of a function."""
    if not isinstance(name, str):
        raise TypeError(f'a region needs a name, as in region("solve"), not {type(name).__name__}')
    return kind(encode(name, "a region's name"))


def empty_regions(outer: bytes, inner: bytes) -> None:
    first, second = outer.decode(), inner.decode()
    with region(first), region(second):
        pass


kind: type[Mark] = MeasuredMark
if not marks.hwt_binding_calibrate(Pattern(empty_regions)):
    kind = Mark
