"""A report that is closed as a duplicate is not fixed: its evidence moves to the original."""

from collections.abc import Iterator, Sequence

from bot.api import Context, Issue, Record, Wake, duplicated_issue, flaky

from .ledger import Ledger

_MOVES = "flaky.duplicate"
"""Its topic is the original's number."""


async def original_of(issue: Issue, related: Sequence[flaky.Entry], ctx: Context) -> int | None:
    """What a closed report duplicates: the one that a comment names, or else the first of the same test."""
    if issue.is_open:
        return None
    for comment in reversed(await ctx.comments(issue)):
        number = duplicated_issue(comment.body, issue.repository.full_name)
        may_say = number and (comment.author == issue.author or await ctx.is_maintainer(comment.author))
        if may_say and number and number != issue.number and await _is_report(issue, number, ctx):
            return number
    others = {entry.issue for entry in related if entry.is_live} - {issue.number, flaky.NO_REPORT}
    return min(others, default=None) if _is_marked(issue) else None


def closed_as(issue: Issue, original: int | None) -> str:
    if issue.is_open:
        return ""
    return "moved" if original else "duplicate" if _is_marked(issue) else issue.close_reason or ""


def _is_marked(issue: Issue) -> bool:
    return issue.close_reason == "duplicate" or issue.has_label("duplicate")


async def _is_report(issue: Issue, number: int, ctx: Context) -> bool:
    facts = await ctx.facts(flaky.REGISTRY, subject=issue.repository.issue_key(number))
    return any(entry.is_live for entry in flaky.registry_entries(facts))


def hand_over(ledger: Ledger, original: int) -> Iterator[Record | Wake]:
    issue = ledger.issue
    confirmed = [
        {"test": each.test, "by": each.vouched_by, "errors": each.errors}
        for each in ledger.entries().values()
        if each.is_live and each.vouched_by
    ]
    data = {"issue": issue.number, "confirmed": confirmed}
    yield Record(_MOVES, f"{issue.number}:{original}", data, topic=str(original), at=issue.closed_at)
    yield Wake(issue.repository.issue_key(original))


async def absorb(ledger: Ledger, ctx: Context) -> list[int]:
    """Take over what maintainers had confirmed in this report's duplicates, and return their numbers."""
    moves = await ctx.facts(_MOVES, topics=[str(ledger.issue.number)])
    for move in moves:
        cause = f"duplicate-{move.data['issue']}"
        for each in () if ledger.has_seen(cause) else move.data["confirmed"]:
            ledger.enter("confirmed", [each["test"]], cause, move.at, each["by"], each["errors"])
    return [move.data["issue"] for move in moves]
