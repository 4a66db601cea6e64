"""Keep the registry in step with the reports in Jira, which sends no webhook and is only read."""

import asyncio
import re
from datetime import datetime, timedelta

from bot.api import (
    Context,
    Fact,
    Note,
    Outcome,
    Outcomes,
    Passed,
    Problem,
    Record,
    Refused,
    Repository,
    Skipped,
    Unavailable,
    Wake,
    flaky,
    plain,
    rule,
)

from .options import FlakyReport, JiraReports
from .ticket_ledger import TicketLedger, digest

_SEARCHES = "flaky.jira_search"
"""A digest of the `settings` behind a search, and `empty_since`, if it suddenly finds nothing."""

MOST_TICKETS = 500
_TOO_MANY_TO_VANISH = 3
_DOUBT = timedelta(hours=1)
_AFTER_A_FAULT = timedelta(minutes=5)
# With the lookups that follow, within the time that a rule has.
_SECONDS_TO_SEARCH = 30


@rule
async def import_tickets(repository: Repository, options: FlakyReport, ctx: Context) -> Outcomes:
    """Jira's faults are not raised: they would hold up the rule's other work, and in the end its timer."""
    jira = options.jira
    last = await _last_search(repository, jira, ctx) if jira and ctx.jira_url else None
    if jira and last and ctx.now < (due := last.at + timedelta(minutes=jira.every_minutes)):
        yield Wake(repository.key, at=due)
        return
    if not jira:
        heads = await ctx.facts(flaky.REGISTRY, topics=[flaky.WHOLE_REPORT])
        if not any(each.ticket for each in flaky.registry_entries(heads)):
            return

    known = await asyncio.to_thread(TicketLedger, await ctx.facts(flaky.REGISTRY), repository, ctx)
    for outcome in await _import(known, jira, last, ctx) if jira else known.drop_all():
        yield outcome
    if not (jira and jira.trusted):
        known.distrust()
    for outcome in await known.news(options):
        yield outcome
    if jira:
        yield Wake(repository.key, at=ctx.now + timedelta(minutes=jira.every_minutes))


async def _last_search(repository: Repository, jira: JiraReports, ctx: Context) -> Fact | None:
    recent = await ctx.facts(_SEARCHES, since=ctx.now - 2 * timedelta(minutes=jira.every_minutes) - _DOUBT)
    return recent[-1] if recent and recent[-1].data["settings"] == _settings(repository, jira) else None


def _settings(repository: Repository, jira: JiraReports) -> str:
    return digest(jira.query, jira.trusted, repository.private)


async def _import(known: TicketLedger, jira: JiraReports, last: Fact | None, ctx: Context) -> list[Outcome]:
    if not ctx.jira_url:
        return known.drop_all(Skipped("No reports are imported, since Usher's operator has set no Jira."))
    # If the list is cut off, what has just changed matters most.
    order = "" if re.search(r"\border\s+by\b", jira.query, re.IGNORECASE) else " ORDER BY updated DESC"
    try:
        async with asyncio.timeout(_SECONDS_TO_SEARCH):
            found = await ctx.search_tickets(jira.query + order, MOST_TICKETS + 1)
    except Refused as refusal:
        return known.drop_all(
            Problem("No reports can be imported from Jira.", f"The reason: {plain(str(refusal))}.")
        )
    except (Unavailable, TimeoutError) as error:
        reason = plain(str(error) or "Jira did not answer in time")
        again = Wake(known.repository.key, at=ctx.now + _AFTER_A_FAULT)
        return [Skipped(f"Could not import reports: {reason}. Those imported earlier stand."), again]

    query, is_cut_off = digest(jira.query), len(found) > MOST_TICKETS
    empty_since = None
    if not found and known.listed_by(query) >= _TOO_MANY_TO_VANISH:
        earlier = last.data["empty_since"] if last else None
        empty_since = datetime.fromisoformat(earlier) if earlier else ctx.now
    is_doubted = empty_since is not None and ctx.now < empty_since + _DOUBT
    await asyncio.to_thread(known.take, found[:MOST_TICKETS], query, jira.trusted)
    await known.look_up_the_others()
    known.drop_the_others(but_of=query if is_cut_off or is_doubted else None)

    verdict: Outcome = Passed(
        f"The Jira query finds {len(found)} {'ticket' if len(found) == 1 else 'tickets'}."
    )
    if is_cut_off:
        verdict = Note(
            f"The Jira query finds over {MOST_TICKETS} tickets.", "Narrow it: the rest are left out."
        )
    elif is_doubted:
        verdict = Note("The Jira query suddenly finds nothing.", "The earlier reports stand for an hour.")
    data = {
        "settings": _settings(known.repository, jira),
        "empty_since": empty_since and empty_since.isoformat(),
    }
    return [verdict, Record(_SEARCHES, ctx.now.isoformat(), data, at=ctx.now)]
