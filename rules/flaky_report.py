"""Label reports of flaky tests, and enter their tests in the registry.

Anyone's report makes a test suspected. Only a maintainer confirms it, and only for the tests
that the report named at that moment, so that nobody can talk a real failure into being retried.
"""

import asyncio
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.api import (
    Context,
    Fact,
    Field,
    Issue,
    Label,
    LabelChange,
    LabelName,
    Note,
    Options,
    Outcomes,
    Passed,
    Problem,
    Record,
    Request,
    Skipped,
    Wake,
    code,
    command,
    flaky,
    listed,
    lookup_key,
    read_flaky_report,
    rule,
    same_test,
)

# How long a maintainer may have had the page open.
_PAGE_AGE = timedelta(minutes=15)
_HISTORY_LAG = timedelta(seconds=30)
_STATES = {
    "suspected": "suspected",
    "confirmed": "confirmed by {by}",
    "fixed": "fixed, since this report is closed as completed",
}


class FlakyReport(Options):
    label: LabelName = Field(
        "flaky-test", description="Marks flaky-test reports. A maintainer who adds it confirms one."
    )


@rule
async def flaky_report(issue: Issue, options: FlakyReport, ctx: Context) -> Outcomes:
    """Recognise a report, and keep its registry entries in step with its text, label and state."""
    reading = await asyncio.to_thread(read_flaky_report, issue.title, issue.body)
    facts = await ctx.facts(flaky.REGISTRY, subject=issue.key)
    if not (reading.flaky or facts or issue.has_label(options.label)):
        yield Skipped("This does not read as a flaky-test report.")
        return

    ledger = _Ledger(issue, facts)
    history = [
        each for each in await ctx.label_changes(issue) if each.label.casefold() == options.label.casefold()
    ]
    if issue.has_label(options.label) != bool(history and history[-1].added):
        # GitHub's history has not caught up with the label yet.
        yield Wake(issue.key, at=issue.updated_at + _HISTORY_LAG)
    last = next((each for each in reversed(history) if not each.by_usher), None)
    named = [test.id for test in reading.tests]
    if last and not ledger.has_seen(f"label-{last.id}"):
        await _heed_label(ledger, last, named, ctx)

    word = ledger.entries().get(flaky.WHOLE_REPORT)
    is_report = not word.is_withdrawn if word else reading.flaky or bool(last and last.added)
    reporter = issue.author.login if is_report and await ctx.is_maintainer(issue.author) else ""
    ledger.follow_text(named if is_report else [], reporter)
    ledger.follow_state()
    for record in ledger.new:
        yield record

    if not is_report:
        yield Skipped("This is not a flaky-test report, or no longer one.")
        return
    yield Label(options.label, color="c5def5", description="A test that fails now and then")
    entries = [each for each in ledger.entries().values() if each.test and each.state != "withdrawn"]
    yield (
        _note(entries)
        if entries
        else Passed("This is a flaky-test report, but names no test that Usher can read.")
    )


async def _heed_label(ledger: "_Ledger", change: LabelChange, named: list[str], ctx: Context) -> None:
    cause = f"label-{change.id}"
    if not change.added:
        ledger.withdraw(list(ledger.entries()), cause, change.at)
    elif await ctx.is_maintainer(change.actor):
        ledger.confirm(ledger.seen_by(change.at, named), cause, change.at, change.actor.login)


@command("flaky", usage="[test]")
async def confirm(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Confirm this report's tests, or the one named, as flaky, which lets CI be re-run for them."""
    named = [test.id for test in (await asyncio.to_thread(read_flaky_report, issue.title, issue.body)).tests]
    ledger = _Ledger(issue, await ctx.facts(flaky.REGISTRY, subject=issue.key))
    if given := request.argument.strip("`'\" "):
        tests = [_as_spelled_in(named, given)]
        if not lookup_key(given):
            yield Problem(f"{code(given)} is not a test's name.")
    elif not named:
        yield Problem("This report names no test that Usher can read.", "Name it: `/usher flaky TEST`.")
        return
    elif (tests := ledger.seen_by(request.at, named)) != named:
        recent = listed([code(test) for test in named if test not in tests])
        answer = Note if tests else Problem
        yield answer(f"An edit has just brought in {recent}.", "Confirm by name: `/usher flaky TEST`.")
    ledger.confirm(tests, f"command-{request.id}", request.at, request.sender.login)
    for record in ledger.new:
        yield record


@command("not-flaky", usage="[test]")
async def withdraw(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Take this report's tests, or the one named, out of the registry."""
    ledger = _Ledger(issue, await ctx.facts(flaky.REGISTRY, subject=issue.key))
    if given := request.argument.strip("`'\" "):
        tests = [test for test in ledger.entries() if test and same_test(test, given)]
        if not tests:
            yield Problem(f"This report does not name {code(given)}.")
        ledger.withdraw(tests, f"command-{request.id}", request.at, whole_report=False)
    else:
        ledger.withdraw(list(ledger.entries()), f"command-{request.id}", request.at)
    for record in ledger.new:
        yield record


def _as_spelled_in(named: Sequence[str], given: str) -> str:
    """The report's spelling if the maintainer's is just its ending; never a wider one."""
    fuller = [
        test for test in named if re.search(rf"(?<!\w){re.escape(given)}$", test) and same_test(test, given)
    ]
    return fuller[0] if len(fuller) == 1 else given


class _Ledger:
    """One report's facts, and those that this evaluation adds to them."""

    def __init__(self, issue: Issue, facts: Sequence[Fact]) -> None:
        self.issue = issue
        self.new: list[Record] = []
        self._facts = facts

    def entries(self) -> dict[str, flaky.Entry]:
        return {entry.test: entry for entry in flaky.registry_entries([*self._facts, *self.new])}

    def has_seen(self, cause: str) -> bool:
        return any(fact.data["cause"] == cause for fact in self._facts)

    def seen_by(self, at: datetime, named: Sequence[str]) -> list[str]:
        """The names that a maintainer who acted at that time must have had before them."""
        edits = {test: entry.edited_in_at for test, entry in self.entries().items() if entry.is_named}
        times = {test: edits.get(test, self.issue.edited_at) for test in named}
        return [test for test, edited in times.items() if edited is None or edited <= at - _PAGE_AGE]

    def confirm(self, tests: Sequence[str], cause: str, at: datetime, by: str) -> None:
        for test in (flaky.WHOLE_REPORT, *tests):
            self.new.append(flaky.change("confirmed", self.issue.number, test, cause=cause, at=at, detail=by))

    def withdraw(self, tests: Sequence[str], cause: str, at: datetime, *, whole_report: bool = True) -> None:
        for test in dict.fromkeys([*tests, *[flaky.WHOLE_REPORT] * whole_report]):
            self.new.append(flaky.change("withdrawn", self.issue.number, test, cause=cause, at=at))

    def follow_text(self, named: Sequence[str], maintainer: str) -> None:
        entries = self.entries()
        for test in named:
            errors = flaky.pasted_errors(self.issue.body, test) if maintainer else []
            entry = entries.get(test)
            if not (entry and entry.is_named) or (errors and tuple(errors) != entry.errors):
                self._observe("named", test, maintainer, errors)
        for test, entry in entries.items():
            if entry.is_named and test not in named:
                self._observe("unnamed", test)

    def follow_state(self) -> None:
        reason = self.issue.close_reason or ""
        for test, entry in self.entries().items():
            if test and entry.closed_as != reason:
                self._observe("closed" if reason else "reopened", test, reason)

    def _observe(self, what: flaky.Change, test: str, detail: str = "", errors: Sequence[str] = ()) -> None:
        # The same thing can happen again, even within a second; the count of earlier facts tells them apart.
        cause, issue = f"snapshot-{len(self._facts)}", self.issue
        self.new.append(
            flaky.change(
                what,
                issue.number,
                test,
                cause=cause,
                at=issue.updated_at,
                detail=detail,
                errors=errors,
                edited_at=issue.edited_at,
            )
        )


def _note(entries: Sequence[flaky.Entry]) -> Note:
    lines = [
        f"- {code(each.test)}: {_STATES[each.state].format(by=code(each.vouched_by))}" for each in entries
    ]
    details = "\n".join(lines)
    if any(each.state == "suspected" for each in entries):
        details += (
            "\n\nCI is re-run only for confirmed tests. A maintainer can confirm with `/usher flaky [test]`."
        )
    return Note("Tracked as a flaky test." if len(entries) == 1 else "Tracked as flaky tests.", details)
