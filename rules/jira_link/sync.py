"""Keep Jira in step: a link for each pull request, and a transition after the last merge."""

from collections.abc import Mapping
from datetime import timedelta

from bot.api import (
    Context,
    LinkState,
    LinkTicket,
    MoveTicket,
    Outcomes,
    PullRequest,
    Record,
    Wake,
    is_revert,
    rule,
)

from .finding import named_tickets
from .options import JiraLink
from .tickets import can_look_up, matches

_NAMED = "jira.named"
"""A pull request has named a ticket at some time."""
_MERGED = "jira.merged"
_ENDED = "jira.ended"
"""Whether a pull request was its ticket's last. Settled once: a ticket that people reopen stays open."""

_HISTORY_LAG = timedelta(minutes=1)
_STALE_AFTER = timedelta(days=3)


@rule
async def keep_jira_in_step(pr: PullRequest, options: JiraLink, ctx: Context) -> Outcomes:
    sync = options.sync
    if not (sync.link or sync.transition):
        return
    tickets = await _present_keys(pr, options, ctx)
    earlier = {fact.topic for fact in await ctx.facts(_NAMED, subject=pr.key)}
    for key in sorted(earlier - set(tickets.values())) if sync.link else ():
        yield LinkTicket(key, None)
    if not tickets:
        return

    state: LinkState = "open" if pr.is_open else "merged" if await ctx.is_merged(pr) else "closed"
    if state == "closed" and pr.closed_at and ctx.now < pr.closed_at + _HISTORY_LAG:
        # The commit that closed it may not show yet.
        yield Wake(pr.key, at=pr.closed_at + _HISTORY_LAG)
    for written, key in tickets.items():
        yield Record(_NAMED, f"{pr.number}:{key}", topic=key)
        if sync.link:
            yield LinkTicket(key, state)
        if state != "open":
            async for outcome in _after_closing(pr, state, key, {written, key}, options, ctx):
                yield outcome


async def _present_keys(pr: PullRequest, options: JiraLink, ctx: Context) -> Mapping[str, str]:
    """Of the tickets that exist, by the key as it is written."""
    named = await named_tickets(pr, options, ctx)
    tickets = {
        key: await ctx.ticket(key) for key in (named.keys if named else ()) if can_look_up(key, options, ctx)
    }
    return {key: ticket.key for key, ticket in tickets.items() if ticket}


async def _after_closing(
    pr: PullRequest, state: LinkState, key: str, spellings: set[str], options: JiraLink, ctx: Context
) -> Outcomes:
    sync = options.sync
    if not sync.transition or pr.closed_at is None or ctx.now - pr.closed_at > _STALE_AFTER:
        return
    merge = None
    if state == "merged" and (is_revert(pr.title) or matches(pr.base_branch, sync.transition_branches)):
        data = {"revert": is_revert(pr.title)}
        merge = Record(_MERGED, f"{pr.number}:{key}", data, topic=key, at=pr.closed_at)
        yield merge
    ending = f"{pr.number}:{key}:{state}:{pr.closed_at.timestamp():.0f}"
    settled = [fact for fact in await ctx.facts(_ENDED, subject=pr.key) if fact.key == ending]
    if settled:
        is_last = settled[0].data["last"]
    else:
        is_last = await _is_delivered(pr, key, merge, ctx) and not await _others_are_open(
            pr, spellings, options, ctx
        )
        yield Record(_ENDED, ending, {"last": is_last}, topic=key)
    if is_last:
        yield MoveTicket(key, sync.transition, only_from=tuple(sync.transition_from))


async def _is_delivered(pr: PullRequest, key: str, merge: Record | None, ctx: Context) -> bool:
    """By this pull request, or by one that was merged while this was open, and had to wait for it."""
    if merge:
        return not merge.data["revert"]
    merges = await ctx.facts(_MERGED, topics=[key], since=pr.created_at)
    return bool(merges) and not max(reversed(merges), key=lambda each: each.at).data["revert"]


async def _others_are_open(pr: PullRequest, spellings: set[str], options: JiraLink, ctx: Context) -> bool:
    """Of one that Usher has never seen name the ticket, only what the listing shows is read."""
    known = {fact.subject for fact in await ctx.facts(_NAMED, topics=sorted(spellings))}
    at_hand = [place for place in options.look_in if place != "commits"]
    for other in await ctx.open_pull_requests():
        if other.number == pr.number:
            continue
        if other.key in known:
            keys = list((await _present_keys(other, options, ctx)).values())
        else:
            named = await named_tickets(other, options, ctx, at_hand)
            keys = list(named.keys) if named else []
        if spellings.intersection(keys):
            return True
    return False
