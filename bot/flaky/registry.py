"""The registry of flaky tests, worked out from recorded facts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from bot.model.details import Commit, Fact
from bot.model.outcomes import Record
from bot.reading.identity import lookup_key, same_test

REGISTRY = "flaky.test"
"""The kind of the registry's facts. Their topic is the test's `lookup_key`."""

WHOLE_REPORT = ""
"""Stands in for a test in what a maintainer says of a report as such."""
NO_REPORT = 0
"""Stands in for an issue in what CI has proved."""

Change = Literal[
    "named", "unnamed", "confirmed", "withdrawn", "closed", "reopened", "proved", "forbidden", "allowed"
]
State = Literal["suspected", "confirmed", "fixed", "withdrawn"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One test in one report, or as CI has proved it."""

    issue: int
    test: str
    is_named: bool = False
    """By the report's present text."""
    edited_in_at: datetime | None = None
    """When its name came into the report, unless it was there from the start."""
    reporting_maintainer: str = ""
    confirmed_by: str = ""
    proved_at: datetime | None = None
    """When it last failed and then passed on the same code."""
    withdrawn_at: datetime | None = None
    closed_as: str = ""
    """GitHub's reason, or `moved` for a duplicate whose evidence another report has taken over."""
    closed_at: datetime | None = None
    fix: Commit | None = None
    retry_ruling: tuple[datetime, bool] | None = None
    """When a maintainer last ruled on retries, and whether they forbade them."""
    errors: tuple[str, ...] = ()
    """Signatures of the ways in which it is known to fail."""

    @property
    def vouched_by(self) -> str:
        return (
            "CI"
            if self.proved_at
            else self.confirmed_by or (self.reporting_maintainer if self.is_named else "")
        )

    @property
    def state(self) -> State:
        if self.withdrawn_at or self.closed_as == "moved" or not (self.is_named or self.vouched_by):
            return "withdrawn"
        if self.closed_as == "completed":
            return "fixed"
        return "confirmed" if self.vouched_by else "suspected"

    @property
    def is_live(self) -> bool:
        return self.test != WHOLE_REPORT and self.state != "withdrawn"


@dataclass(frozen=True, kw_only=True)
class _Data:
    change: Change
    issue: int
    test: str
    cause: str
    detail: str = ""
    errors: tuple[str, ...] = ()
    edited_at: datetime | None = None
    fix: Commit | None = None


_DATA = TypeAdapter(_Data)


def change(
    what: Change,
    issue: int,
    test: str,
    *,
    cause: str,
    at: datetime,
    detail: str = "",
    errors: Iterable[str] = (),
    edited_at: datetime | None = None,
    fix: Commit | None = None,
) -> Record:
    """`cause` makes it unique. `detail` is the maintainer behind it, or the reason for closing."""
    data = _Data(
        change=what,
        issue=issue,
        test=test,
        cause=cause,
        detail=detail,
        errors=tuple(errors),
        edited_at=edited_at,
        fix=fix,
    )
    stored = _DATA.dump_python(data, mode="json", exclude_defaults=True)
    return Record(REGISTRY, f"{issue}:{cause}:{what}:{test}", stored, topic=lookup_key(test), at=at)


def registry_entries(facts: Iterable[Fact | Record]) -> list[Entry]:
    """Facts of the same moment count in the order given."""
    topics: dict[str, dict[tuple[int, str], Entry]] = defaultdict(dict)
    timed = [(fact.at, fact) for fact in facts if fact.at]
    for at, fact in sorted(timed, key=lambda pair: pair[0]):
        data, entries = _DATA.validate_python(fact.data), topics[fact.topic]
        key = data.issue, data.test
        entries[key] = _apply(entries.get(key) or Entry(issue=data.issue, test=data.test), data, at)
    return [
        _with_reports(entry, list(entries.values())) if entry.proved_at else entry
        for entries in topics.values()
        for entry in entries.values()
    ]


def is_retry_forbidden(test: str, entries: Iterable[Entry]) -> bool:
    """The latest ruling counts, on whichever report it was given."""
    rulings = (each.retry_ruling for each in entries if each.retry_ruling and same_test(each.test, test))
    latest = max(rulings, default=None)
    return latest is not None and latest[1]


def _apply(entry: Entry, data: _Data, at: datetime) -> Entry:
    errors = data.errors or entry.errors
    match data.change:
        case "named":
            return replace(
                entry,
                is_named=True,
                edited_in_at=data.edited_at,
                reporting_maintainer=data.detail,
                errors=errors,
            )
        case "unnamed":
            return replace(entry, is_named=False)
        case "confirmed":
            return replace(entry, confirmed_by=data.detail, withdrawn_at=None, errors=errors)
        case "withdrawn":
            return replace(entry, confirmed_by="", withdrawn_at=at)
        case "closed":
            return replace(entry, closed_as=data.detail, closed_at=at, fix=data.fix)
        case "reopened":
            return replace(entry, closed_as="", closed_at=None, fix=None)
        case "proved":
            return replace(entry, proved_at=at, errors=tuple(dict.fromkeys(entry.errors + data.errors)))
        case "forbidden" | "allowed":
            return replace(entry, retry_ruling=(at, data.change == "forbidden"))


def _with_reports(proof: Entry, entries: Sequence[Entry]) -> Entry:
    """A withdrawal or a fix cancels the proof that came before it.

    The proof keeps its own exact spelling: a stranger's report may name far more than CI has shown.
    """
    assert proof.proved_at
    reports = [each for each in entries if not each.proved_at and same_test(each.test, proof.test)]
    for report in reports:
        if report.withdrawn_at and report.withdrawn_at >= proof.proved_at:
            return replace(proof, withdrawn_at=report.withdrawn_at)
    live = sorted(
        (each for each in reports if each.is_live), key=lambda each: (each.state == "fixed", each.issue)
    )
    fixes = [(each.closed_at, each) for each in live if each.state == "fixed" and each.closed_at]
    if fixes and not any(each.state == "confirmed" for each in live):
        closed_at, last = max(fixes, key=lambda pair: pair[0])
        if closed_at >= proof.proved_at:
            return replace(
                proof, issue=last.issue, closed_as=last.closed_as, closed_at=closed_at, fix=last.fix
            )
    return replace(proof, issue=live[0].issue if live else NO_REPORT)
