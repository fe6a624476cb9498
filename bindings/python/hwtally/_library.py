# SPDX-License-Identifier: MIT
"""The C library, its errors, and the text that goes to it and comes back."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_char_p, c_int, c_size_t
from dataclasses import dataclass
from typing import Any

PATH = os.environ.get("HWTALLY_LIBRARY") or "libhwtally.so.0"

try:
    library = ctypes.CDLL(PATH)
    library.hwt_binding_begin  # noqa: B018 - An older library lacks it.
except (OSError, AttributeError) as error:
    raise ImportError(
        f"hwtally needs its C library: {error}. Install the package libhwtally0, "
        "or set HWTALLY_LIBRARY to the path of libhwtally.so."
    ) from None


@dataclass(frozen=True)
class Finding:
    """An error, warning or note. Its cause is a stable word for programs to test."""

    cause: str
    severity: str
    message: str
    fix: str | None = None
    evidence: str | None = None

    def __str__(self) -> str:
        fix = f"\n  fix: {self.fix}" if self.fix else ""
        return f"{self.severity}: {self.cause}: {self.message}{fix}"


class Error(Exception):
    """A failure, with its cause and its fix."""

    def __init__(self, cause: str, message: str, fix: str | None = None) -> None:
        super().__init__(cause, message, fix)
        self.cause, self.message, self.fix = cause, message, fix

    def __str__(self) -> str:
        return f"{self.cause}: {self.message}" + (f"\n  fix: {self.fix}" if self.fix else "")


class CFinding(ctypes.Structure):
    _fields_ = (
        ("cause", c_char_p),
        ("severity", c_int),
        ("message", c_char_p),
        ("fix", c_char_p),
        ("evidence", c_char_p),
    )

    def copy(self) -> Finding:
        return Finding(
            self.cause.decode(),
            ("note", "warning", "error")[self.severity],
            decode(self.message) or "",
            decode(self.fix),
            decode(self.evidence),
        )


class CFindings(ctypes.Structure):
    _fields_ = (("items", POINTER(POINTER(CFinding))), ("count", c_size_t))

    def copy(self) -> list[Finding]:
        return [self.items[i].contents.copy() for i in range(self.count)]


library.hwt_last_finding.restype = POINTER(CFinding)


def decode(text: bytes | None) -> str | None:
    return None if text is None else text.decode(errors="replace")


def encode(text: object, what: str) -> bytes:
    """Gives a string or a path as C needs it. C would end it at a NUL without a word."""
    if not isinstance(text, (str, os.PathLike)):
        raise TypeError(f"{what} must be a string, not {type(text).__name__}")
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{what} must not hold a NUL character")
    return encoded


def last_error() -> Error:
    finding = library.hwt_last_finding().contents.copy()
    return Error(finding.cause, finding.message, finding.fix)


def call(function: str, *arguments: Any) -> None:
    if getattr(library, function)(*arguments) < 0:
        raise last_error()
