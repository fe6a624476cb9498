# SPDX-License-Identifier: MIT
"""CPU performance counters that never give a silent zero.

with hwtally.count("instructions:u,page-faults", allow_missing=True) as result:
    work()
print(result["page-faults"].value)
"""

from ._doctor import Answer, Diagnosis, doctor
from ._library import Error, Finding
from ._measure import count, read, run
from ._region import region
from ._result import Region, Result, Series, Value

__all__ = [
    "Answer",
    "Diagnosis",
    "Error",
    "Finding",
    "Region",
    "Result",
    "Series",
    "Value",
    "count",
    "doctor",
    "read",
    "region",
    "run",
]
