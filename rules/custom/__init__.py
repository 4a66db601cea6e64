"""Rules of your own, with no Python: a condition, and a problem, a note or a label while it holds."""

from collections.abc import Collection, Mapping

from bot.api import (
    Context,
    Evidence,
    Issue,
    Label,
    Note,
    Outcomes,
    Passed,
    Problem,
    PullRequest,
    Skipped,
    code,
    listed,
    rule,
)

from .options import Custom, Entry, givers_first


@rule(comments="author")
async def on_issue(issue: Issue, options: Custom, ctx: Context) -> Outcomes:
    async for outcome in _apply(issue, options, ctx):
        yield outcome


@rule
async def on_pull_request(pr: PullRequest, options: Custom, ctx: Context) -> Outcomes:
    async for outcome in _apply(pr, options, ctx):
        yield outcome


async def _apply(subject: Issue | PullRequest, options: Custom, ctx: Context) -> Outcomes:
    entries = options.entries(subject.kind)
    truths = await _decide(subject, entries, Evidence(subject, ctx, options.facts), ctx)
    holding = [name for name in entries if truths[name]]
    for name in holding:
        entry = entries[name]
        if entry.summary:
            yield (Problem if entry.problem else Note)(entry.summary, entry.help.strip())
        else:
            yield Passed(f"{code(name)} calls for {listed(list(map(code, entry.label)))}.")
        for label in entry.label:
            yield Label(label)
    if unknown := [code(name) for name in entries if truths[name] is None]:
        yield Skipped(f"Too little is known to decide {listed(unknown)}.")
    if entries and not (holding or unknown):
        yield Passed("None of the project's own rules applies.")


async def _decide(
    subject: Issue | PullRequest, entries: Mapping[str, Entry], evidence: Evidence, ctx: Context
) -> dict[str, bool | None]:
    """No entry sees what Usher did last time, so none can undo itself, and one look settles them all."""
    own = {label.casefold() for entry in entries.values() for label in entry.label}
    present = {label.casefold() for label in subject.labels}
    given: set[str] = set()
    truths = {}
    for name in givers_first(entries):
        entry = entries[name]
        labels = present - own
        if in_question := entry.when.asked_among((present & own) | given):
            choices = await _peoples_choices(subject, in_question, ctx)
            labels |= {each for each in in_question if choices.get(each, each in given)}
        truths[name] = await entry.when.decide(evidence, labels)
        given |= {label.casefold() for label in entry.label if truths[name]}
    return truths


async def _peoples_choices(
    subject: Issue | PullRequest, labels: Collection[str], ctx: Context
) -> dict[str, bool]:
    """Whether each is on, for the labels on which a person had the last word."""
    last = {change.label.casefold(): change for change in await ctx.label_changes(subject)}
    return {name: subject.has_label(name) for name in labels if name in last and not last[name].by_usher}
