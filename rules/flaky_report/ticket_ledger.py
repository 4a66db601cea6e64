"""The Jira tickets' part of the registry."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from bot.api import Context, Fact, Outcome, Refused, Repository, Ticket, Unavailable, Wake, flaky, lookup_key

from . import tickets
from .ledger import NEWS, report_wakes, runs_that_failed_on
from .options import FlakyReport

_MOST_LOOKUPS = 20
_SECONDS_TO_LOOK_UP = 10
_WATCH = timedelta(days=90)


def digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()[:12]


class TicketLedger:
    """The tickets by key, as they were and as this import leaves them."""

    def __init__(self, facts: Sequence[Fact], repository: Repository, ctx: Context) -> None:
        self.repository = repository
        self._ctx = ctx
        self._facts = facts
        self._entries = flaky.registry_entries(facts)
        before: dict[str, dict[str, flaky.TicketReport]] = defaultdict(dict)
        for entry in self._entries:
            if entry.imported:
                before[entry.imported.link.key][entry.test] = entry.imported
        self._before = dict(before)
        self._after: dict[str, tickets.Reports] = dict(before)
        self._found: dict[str, Ticket] = {}

    def _others(self) -> dict[str, flaky.TicketReport]:
        return {key: each[flaky.WHOLE_REPORT] for key, each in self._after.items() if key not in self._found}

    def listed_by(self, query: str) -> int:
        return sum(each.query == query and not each.left_at for each in self._others().values())

    def take(self, found: Sequence[Ticket], query: str, is_trusted: bool) -> None:
        for ticket in found:
            before = self._before.get(ticket.key, {})
            self._after[ticket.key] = tickets.when_found(before, ticket, query, is_trusted, self._ctx.now)
            self._found[ticket.key] = ticket

    async def look_up_the_others(self) -> None:
        """Resolving a ticket takes it out of most queries. Those that have just left go first."""
        now, others = self._ctx.now, self._others()
        watched = [
            key
            for key, each in others.items()
            if len(self._after[key]) > 1 and not each.closed_as and (each.left_at or now) > now - _WATCH
        ]
        watched.sort(key=lambda key: (others[key].left_at is not None, digest(key, now)))
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_LOOK_UP):
                for key in watched[:_MOST_LOOKUPS]:
                    with suppress(Unavailable):
                        self._after[key] = tickets.when_looked_up(
                            self._after[key], await self._ticket(key), now
                        )

    async def _ticket(self, key: str) -> Ticket | None:
        with suppress(Refused):
            return await self._ctx.ticket(key)
        return None

    def drop_the_others(self, *, but_of: str | None = None) -> None:
        for key, whole in self._others().items():
            if whole.query != but_of:
                self._after[key] = tickets.when_left(self._after[key], self._ctx.now)
            if not self.repository.private:
                self._after[key] = tickets.out_of_sight(self._after[key])

    def drop_all(self, *verdicts: Outcome) -> list[Outcome]:
        """Usher would no longer hear of their fixes."""
        self.drop_the_others()
        return list(verdicts)

    def distrust(self) -> None:
        self._after = {key: tickets.without_trust(reports) for key, reports in self._after.items()}

    async def news(self, options: FlakyReport) -> list[Outcome]:
        now = self._ctx.now
        changed = [
            (
                key,
                flaky.change(
                    "imported",
                    flaky.NO_REPORT,
                    test,
                    cause=f"{key}-{len(self._facts)}",
                    at=now,
                    imported=report,
                ),
            )
            for key, reports in self._after.items()
            for test, report in reports.items()
            if report != self._before.get(key, {}).get(test)
        ]
        topics = {record.topic for _, record in changed}
        related = [each for each in self._entries if lookup_key(each.test) in topics]
        fresh = {key for key, each in self._found.items() if each.updated_at and each.updated_at > now - NEWS}
        confirmed = [
            record.topic
            for key, record in changed
            if key in fresh and record.topic and flaky.registry_entries([record])[0].state == "confirmed"
        ]
        return [
            *(record for _, record in changed),
            *report_wakes(self.repository, related, self._ctx),
            *await runs_that_failed_on(confirmed, self._ctx),
            *[Wake(self.repository.key)] * bool(changed and options.tracking_issue),
        ]
