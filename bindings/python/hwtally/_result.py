# SPDX-License-Identifier: MIT
"""Results, as the library writes them in JSON."""

from __future__ import annotations

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._library import Error, Finding

Row = dict[str, Any]

# The keys that tell apart the counts of one event.
PLACES = ("node", "socket", "die", "core", "cpu", "box", "cgroup", "pid", "tid", "comm")
SHOWN_ROWS = 60


@dataclass(frozen=True)
class Value:
    """A count or a metric. Its value is None if its status is "missing", and its cause says why."""

    name: str
    value: float | None
    status: str
    cause: str | None
    unit: str | None
    data: Row = field(repr=False)


def cell(value: object) -> str:
    if isinstance(value, (int, float)):
        return f"{value:,}" if isinstance(value, int) or abs(value) >= 1e3 else f"{value:.6g}"
    text = "-" if value is None else str(value)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class Table:
    """What has rows and findings, and shows them in a terminal or a notebook."""

    findings: list[Finding]

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def _lines(self) -> tuple[list[list[str]], list[str]]:
        rows = self.rows()
        keys = dict.fromkeys(key for row in rows for key in row)
        columns = [k for k in keys if k == "value" or any(r.get(k) is not None for r in rows)]
        lines = [[cell(row.get(key)) for key in columns] for row in rows[:SHOWN_ROWS]]
        more = [f"... and {len(rows) - SHOWN_ROWS:,} more rows"] if len(rows) > SHOWN_ROWS else []
        return [columns, *lines], more + [str(finding) for finding in self.findings]

    def __repr__(self) -> str:
        lines, notes = self._lines()
        widths = [max(map(len, column)) for column in zip(*lines)]
        padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([*padded, *notes])

    def _repr_html_(self) -> str:
        (columns, *lines), notes = self._lines()
        head = "".join(f"<th>{html.escape(name)}</th>" for name in columns)
        body = ("".join(f"<td>{html.escape(text)}</td>" for text in line) for line in lines)
        table = "".join(f"<tr>{row}</tr>" for row in (head, *body))
        return f"<table>{table}</table>" + "".join(f"<pre>{html.escape(n)}</pre>" for n in notes)


class Values(Table, Mapping[str, Value]):
    """Counts and metrics by name. `data` is the whole JSON."""

    def __init__(self, data: Row | None = None) -> None:
        self._data = data
        self._lacking = Error("still-running", "there are no counts until the with block has ended")

    @property
    def data(self) -> Row:
        if self._data is None:
            raise self._lacking
        return self._data

    def _values(self) -> Iterator[tuple[str, Value]]:
        for kind, key in (("count", "event"), ("metric", "name")):
            for item in self.data[kind + "s"]:
                cause, unit = item.get("cause"), item.get("unit") or None
                yield kind, Value(item[key], item["value"], item["status"], cause, unit, item)

    def __getitem__(self, name: str) -> Value:
        found = [value for _, value in self._values() if value.name == name]
        if not found:
            raise KeyError(f"there is no {name!r}, only {', '.join(self)}")
        if len(found) > 1:
            raise Error("bad-input", f"{name} has {len(found)} values", "take them from rows()")
        return found[0]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(value.name for _, value in self._values()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def rows(self) -> list[Row]:
        """Gives a dictionary for each count and metric, as pandas.DataFrame() takes them."""
        return [
            {key: v.data[key] for key in PLACES if key in v.data}
            | {"kind": kind, "name": v.name, "value": v.value, "unit": v.unit}
            | {"status": v.status, "cause": v.cause}
            for kind, v in self._values()
        ]


class Region(Values):
    """A marked part of a program. Its path, such as "solve/step", names those around it too."""

    def __init__(self, data: Row, path: str) -> None:
        super().__init__(data)
        self.path = path
        self.calls: int = data["calls"]
        self.seconds: float = data["time_ns"] / 1e9
        self.findings = []

    def rows(self) -> list[Row]:
        whose = {key: self.data[key] for key in ("pid", "tid") if key in self.data}
        return [{"region": self.path, "calls": self.calls} | whose | row for row in super().rows()]


class Result(Values):
    """What one run, or one interval of a series, measured."""

    @property
    def findings(self) -> list[Finding]:  # type: ignore[override]
        keys = ("cause", "severity", "message", "fix", "evidence")
        return [Finding(*map(item.get, keys)) for item in self.data["findings"]]

    @property
    def seconds(self) -> float | None:
        """The elapsed time, which files from perf lack."""
        return self.data["elapsed_ns"] / 1e9 or None

    @property
    def exit_status(self) -> int | None:
        return self.data.get("exit_status")

    @property
    def regions(self) -> list[Region]:
        path: list[str] = []
        regions = []
        for item in self.data.get("regions", ()):
            path[item["depth"] :] = [item["name"]]
            regions.append(Region(item, "/".join(path)))
        return regions

    def region(self, path: str) -> Region:
        found = [region for region in self.regions if region.path == path]
        if len(found) != 1:
            raise KeyError(f"{len(found)} regions have the path {path!r}")
        return found[0]

    def rows(self) -> list[Row]:
        when = {"time": self.data["time_ns"] / 1e9} if "time_ns" in self.data else {}
        rows = super().rows() + [row for region in self.regions for row in region.rows()]
        return [when | row for row in rows]

    def __repr__(self) -> str:
        return f"<no result: {self._lacking.message}>" if self._data is None else super().__repr__()


class Series(Table, Sequence[Result]):
    """The intervals of a series, or the several results of one file."""

    def __init__(self, results: list[Result], findings: list[Finding]) -> None:
        self._results = results
        self.findings = list(dict.fromkeys([f for r in results for f in r.findings] + findings))

    def __getitem__(self, index: Any) -> Any:
        return self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    def rows(self) -> list[Row]:
        """Gives the rows of all results. An interval's rows have its end, in seconds, as "time"."""
        return [
            row if "time" in row else {"result": index} | row
            for index, result in enumerate(self._results)
            for row in result.rows()
        ]
