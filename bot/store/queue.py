"""The queue's contract.

A job names a subject and nothing else; what happened to the subject is in the inbox. So:

- one subject never has two jobs running, and any number of waiting ones are one;
- a signal that arrives during a run causes exactly one more;
- a job that waits (a timer, a back-off) never holds back a fresh signal for its subject;
- a job that was running when the process died runs again.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from sqlalchemy import Connection

from bot.model.signals import Delivery, Signal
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
    """About a day of tries. After them the job waits for the subject's next signal."""
    settle: timedelta = timedelta(seconds=30)
    """How long a write whose answer was lost may still take to show."""
    rule_deadline: timedelta = timedelta(minutes=1)
    ci_rule_deadline: timedelta = timedelta(minutes=15)
    """Longer, for the logs."""
    grace: timedelta = timedelta(seconds=8)
    """How long running jobs get to finish at shutdown."""

    def back_off(self, failures: int) -> timedelta:
        return min(self.first_back_off * (1 << min(failures - 1, 20)), self.longest_back_off)


@dataclass(frozen=True)
class Backlog:
    running: int
    due: int
    later: int
    next_due_at: datetime | None = field(default=None, compare=False)


class Queue(Protocol):
    async def accept(self, delivery: Delivery) -> bool:
        """Store a delivery durably and queue its subject. False for a repeat."""

    async def commit(self, work: Callable[[Connection], Sequence[Signal]]) -> None:
        """Run `work` and store the signals that it returns, in one transaction; then queue their subjects."""

    async def send(self, signals: Sequence[Signal]) -> None:
        await self.commit(lambda connection: signals)

    async def work(self, handler: Handler, slots: int) -> None:
        """Run jobs until cancelled, then give the running ones their grace."""

    async def backlog(self) -> Backlog: ...
