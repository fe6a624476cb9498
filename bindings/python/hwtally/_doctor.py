# SPDX-License-Identifier: MIT
"""What this machine can count, and why not the rest."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import asdict, dataclass

from ._library import CFindings, Finding, call, decode, library
from ._result import Row, Table


class CAnswer(ctypes.Structure):
    _fields_ = (
        ("key", c_char_p),
        ("question", c_char_p),
        ("verdict", c_int),
        ("causes", c_char_p),
        ("detail", c_char_p),
    )


class CDiagnosis(ctypes.Structure):
    _fields_ = (
        ("answers", POINTER(POINTER(CAnswer))),
        ("answer_count", c_size_t),
        ("settings", c_void_p),
        ("setting_count", c_size_t),
        ("rows", c_void_p),
        ("row_count", c_size_t),
        ("findings", CFindings),
    )


@dataclass(frozen=True)
class Answer:
    """The verdict is "yes", "no" or "unknown". A no has the causes of the findings behind it."""

    question: str
    verdict: str
    causes: str | None
    detail: str | None


class Diagnosis(Table):
    """The answers have keys such as "program", "kernel", "machine", "uncore" and "rdpmc"."""

    def __init__(self, answers: dict[str, Answer], findings: list[Finding]) -> None:
        self.answers, self.findings = answers, findings

    def rows(self) -> list[Row]:
        return [{"key": key} | asdict(answer) for key, answer in self.answers.items()]


def doctor(*, probe: bool = False) -> Diagnosis:
    """Examines this machine, as `hwtally doctor` does. `probe` also counts a known loop."""
    machine, made = c_void_p(), POINTER(CDiagnosis)()
    call("hwt_machine_open", byref(machine), None)
    try:
        call("hwt_doctor", byref(made), machine, int(bool(probe)))
        answers = {
            a.key.decode(): Answer(
                a.question.decode(),
                ("unknown", "no", "yes")[a.verdict],
                decode(a.causes),
                decode(a.detail),
            )
            for a in (made[0].answers[i][0] for i in range(made[0].answer_count))
        }
        return Diagnosis(answers, made[0].findings.copy())
    finally:
        if made:
            library.hwt_diagnosis_free(made)
        library.hwt_machine_close(machine)
