"""The registry of flaky tests, worked out from recorded facts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from bot.model.details import Fact
from bot.model.outcomes import Record
from bot.reading.identity import lookup_key

REGISTRY = "flaky.test"
"""The kind of the registry's facts. Their topic is the test's `lookup_key`."""

WHOLE_REPORT = ""
"""Stands in for a test in what a maintainer says of a report as such."""

Change = Literal["named", "unnamed", "confirmed", "withdrawn", "closed", "reopened"]
State = Literal["suspected", "confirmed", "fixed", "withdrawn"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One test in one report."""

    issue: int
    test: str
    is_named: bool = False
    """By the report's present text."""
    edited_in_at: datetime | None = None
    """When its name came into the report, unless it was there from the start."""
    reporting_maintainer: str = ""
    confirmed_by: str = ""
    is_withdrawn: bool = False
    closed_as: str = ""
    errors: tuple[str, ...] = ()
    """Signatures of the ways in which it is known to fail. None known means that any way counts."""

    @property
    def vouched_by(self) -> str:
        return self.confirmed_by or (self.reporting_maintainer if self.is_named else "")

    @property
    def state(self) -> State:
        if self.is_withdrawn or not (self.is_named or self.confirmed_by):
            return "withdrawn"
        if self.closed_as == "completed":
            return "fixed"
        return "confirmed" if self.vouched_by else "suspected"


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
) -> Record:
    """`cause` makes it unique. `detail` is the maintainer behind it, or the reason for closing."""
    data = {
        "change": what,
        "issue": issue,
        "test": test,
        "cause": cause,
        "detail": detail,
        "errors": list(errors),
        "edited_at": edited_at and edited_at.isoformat(),
    }
    return Record(REGISTRY, f"{issue}:{cause}:{what}:{test}", data, topic=lookup_key(test), at=at)


def registry_entries(facts: Iterable[Fact | Record]) -> list[Entry]:
    """Facts of the same moment count in the order given."""
    entries: dict[tuple[int, str], Entry] = {}
    for fact in sorted(facts, key=lambda fact: fact.at.timestamp() if fact.at else 0):
        key = issue, test = fact.data["issue"], fact.data["test"]
        entries[key] = _apply(entries.get(key) or Entry(issue=issue, test=test), fact)
    return list(entries.values())


def _apply(entry: Entry, fact: Fact | Record) -> Entry:
    detail, errors = fact.data["detail"], tuple(fact.data["errors"])
    match fact.data["change"]:
        case "named":
            edited = fact.data["edited_at"] and datetime.fromisoformat(fact.data["edited_at"])
            named = replace(entry, is_named=True, edited_in_at=edited, reporting_maintainer=detail)
            return replace(named, errors=errors or entry.errors)
        case "unnamed":
            return replace(entry, is_named=False)
        case "confirmed":
            return replace(entry, confirmed_by=detail, is_withdrawn=False, errors=errors or entry.errors)
        case "withdrawn":
            return replace(entry, confirmed_by="", is_withdrawn=True)
        case "closed":
            return replace(entry, closed_as=detail)
        case "reopened":
            return replace(entry, closed_as="")
    return entry
