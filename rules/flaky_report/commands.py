"""What maintainers say of a report."""

import asyncio
import re
from collections.abc import Sequence

from bot.api import (
    Context,
    Issue,
    Note,
    Outcomes,
    Problem,
    Request,
    Wake,
    code,
    command,
    flaky,
    listed,
    lookup_key,
    read_flaky_report,
    same_test,
)

from .ledger import Ledger
from .options import FlakyReport


@command("flaky", usage="[test]")
async def confirm(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Confirm this report's tests, or the one named, as flaky, which lets CI be re-run for them."""
    named = [test.id for test in (await asyncio.to_thread(read_flaky_report, issue.title, issue.body)).tests]
    ledger = Ledger(issue, await ctx.facts(flaky.REGISTRY, subject=issue.key))
    if given := _given(request):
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
    async for outcome in _enter(ledger, "confirmed", [flaky.WHOLE_REPORT, *tests], request, options, ctx):
        yield outcome


@command("not-flaky", usage="[test]")
async def withdraw(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Take this report's tests, or the one named, out of the registry."""
    async for outcome in _rule_on("withdrawn", issue, options, ctx, request):
        yield outcome


@command("never-retry", usage="[test]")
async def forbid_retries(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Keep tracking this report's tests, or the one named, but never re-run CI for them."""
    async for outcome in _rule_on("forbidden", issue, options, ctx, request):
        yield outcome


@command("allow-retry", usage="[test]")
async def allow_retries(issue: Issue, options: FlakyReport, ctx: Context, request: Request) -> Outcomes:
    """Undo `never-retry`."""
    async for outcome in _rule_on("allowed", issue, options, ctx, request):
        yield outcome


async def _rule_on(
    what: flaky.Change, issue: Issue, options: FlakyReport, ctx: Context, request: Request
) -> Outcomes:
    ledger = Ledger(issue, await ctx.facts(flaky.REGISTRY, subject=issue.key))
    if given := _given(request):
        # A ruling holds for the test wherever it is tracked, so any issue will do.
        recorded = flaky.registry_entries(await ctx.facts(flaky.REGISTRY, topics=[lookup_key(given)]))
        configured = [
            each
            for each in flaky.configured_entries(ctx.options("flaky_retry"))
            if same_test(each.test, given)
        ]
        tests = [each.test for each in recorded + configured if each.test and same_test(each.test, given)]
        if not tests:
            yield Problem(f"{code(given)} is not in the registry.")
        elif configured and what == "withdrawn":
            yield Problem(f"{code(given)} is under `known` in `usher.yml`; take it out there first.")
    elif what == "withdrawn":
        tests = [flaky.WHOLE_REPORT, *ledger.entries()]
    elif not (tests := [test for test, entry in ledger.entries().items() if entry.is_live]):
        yield Problem("This report has no test in the registry.", f"Name one: `/usher {request.name} TEST`.")
    async for outcome in _enter(ledger, what, tests, request, options, ctx):
        yield outcome


async def _enter(
    ledger: Ledger,
    what: flaky.Change,
    tests: Sequence[str],
    request: Request,
    options: FlakyReport,
    ctx: Context,
) -> Outcomes:
    ledger.enter(what, tests, f"command-{request.id}", request.at, request.sender.login)
    for record in ledger.new:
        yield record
    for wake in await ledger.waiting_runs(ctx):
        yield wake
    if options.tracking_issue:
        yield Wake(ledger.issue.repository.key)


def _given(request: Request) -> str:
    return request.argument.strip("`'\" ")


def _as_spelled_in(named: Sequence[str], given: str) -> str:
    """The report's spelling if the maintainer's is just its ending; never a wider one."""
    fuller = [
        test for test in named if re.search(rf"(?<!\w){re.escape(given)}$", test) and same_test(test, given)
    ]
    return fuller[0] if len(fuller) == 1 else given
