"""Store what rules want remembered: their facts and wakes."""

from collections.abc import Sequence

from sqlalchemy import Connection

from bot.engine.results import RuleResult
from bot.engine.visit import Visit
from bot.model.outcomes import Record, Wake
from bot.model.signals import Signal
from bot.store import facts, subjects


def remember(visit: Visit, results: Sequence[RuleResult], connection: Connection) -> list[Signal]:
    subjects.save_state(connection, visit.key, visit.state)
    for result in results:
        for record in result.of(Record):
            facts.add(connection, record, result.rule, visit.key, visit.now)
    return wakes(visit, results)


def wakes(visit: Visit, results: Sequence[RuleResult]) -> list[Signal]:
    return [
        _signal(wake, result.rule)
        for result in results
        for wake in result.of(Wake)
        if wake.subject.repository_id == visit.key.repository_id
    ]


def _signal(wake: Wake, rule: str) -> Signal:
    if wake.at is None:
        return Signal(subject=wake.subject, event="wake", rule=rule)
    # Each evaluation asks for its timer again; the same id makes that one timer.
    timer_id = f"timer:{wake.subject}:{rule}:{wake.at.timestamp()}"
    return Signal(id=timer_id, subject=wake.subject, event="timer", rule=rule, due_at=wake.at)
