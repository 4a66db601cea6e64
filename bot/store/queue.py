"""The queue's contract.

A job names a subject and nothing else; what happened to the subject is in the inbox. So:

- one subject never has two jobs running, and any number of waiting ones are one;
- a signal that arrives during a run causes exactly one more;
- a job that waits (a timer, a back-off) never holds back a fresh signal for its subject;
- a job that was running when the process died runs again;
- urgent jobs start at once, and background jobs come last and fill at most half of the slots;
- within a priority, installations take turns;
- a job that keeps failing is parked, until its subject's next signal or `usher jobs retry`.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from sqlalchemy import Connection

from bot.model.signals import Delivery, Signal, now
from bot.model.subjects import SubjectKey

Handler = Callable[[SubjectKey], Awaitable[None]]
"""May raise `Postponed` to be run again at a given time; any other error gives a back-off."""


@dataclass(frozen=True, kw_only=True)
class Pacing:
    rest: timedelta = timedelta(seconds=2)
    """Between two starts for one subject, so that a burst of edits is one evaluation."""
    first_back_off: timedelta = timedelta(seconds=2)
    longest_back_off: timedelta = timedelta(hours=1)
    most_failures: int = 36
    """About a day of tries. After them the job is parked."""
    settle: timedelta = timedelta(seconds=30)
    """How long a write whose answer was lost may still take to show."""
    rule_deadline: timedelta = timedelta(minutes=1)
    ci_rule_deadline: timedelta = timedelta(minutes=15)
    """Longer, for the logs."""
    grace: timedelta = timedelta(seconds=8)
    """How long running jobs get to finish at shutdown."""
    jira_patience: timedelta = timedelta(seconds=2)
    """How long a rule waits for Jira before it gives "could not check"."""
    sweep_every: timedelta | None = timedelta(minutes=15)
    """Between two searches for what no webhook told of. None: never."""
    poll_every: timedelta = timedelta(minutes=1)
    """The same, where there are no webhooks."""
    write_window: timedelta = timedelta(minutes=1)
    """The minute of GitHub's limits on writes. Zero lifts them."""
    database_patience: timedelta = timedelta(seconds=8)
    """How long a webhook waits to be stored. GitHub hangs up after ten seconds."""
    heartbeat: timedelta = timedelta(seconds=2)
    silence: timedelta = timedelta(seconds=15)
    """A replica without a heartbeat for this long is taken for dead, and its jobs go to the others."""

    def back_off(self, failures: int) -> timedelta:
        return min(self.first_back_off * (1 << min(failures - 1, 20)), self.longest_back_off)


@dataclass(frozen=True)
class Backlog:
    running: int
    due: int
    later: int
    parked: int = 0
    next_due_at: datetime | None = field(default=None, compare=False)

    @property
    def oldest_due_age(self) -> timedelta:
        return max(now() - self.next_due_at, timedelta(0)) if self.next_due_at else timedelta(0)


class Queue(Protocol):
    async def accept(self, delivery: Delivery) -> bool:
        """Store it durably and queue its subject. False for a repeat. Raises `DatabaseUnavailable`."""

    async def commit(self, work: Callable[[Connection], Sequence[Signal]]) -> None:
        """Run `work` and store the signals that it returns, in one transaction; then queue their subjects."""

    async def send(self, signals: Sequence[Signal]) -> None:
        await self.commit(lambda connection: signals)

    async def work(self, handler: Handler, slots: int) -> None:
        """Run jobs until cancelled, then give the running ones their grace."""

    async def backlog(self) -> Backlog:
        """Raises `DatabaseUnavailable`."""
