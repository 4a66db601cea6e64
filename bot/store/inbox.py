"""Signals, from their arrival until a job has dealt with them. A repeated id is dropped."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, func, select, update

from bot.model.signals import Delivery, Signal
from bot.model.subjects import SubjectKey
from bot.store import repositories
from bot.store.sql import from_json, insert_new, to_json
from bot.store.tables import signals

_IDS_AT_ONCE = 900
_WAITING = signals.c.handled.is_(False)


def receive(connection: Connection, delivery: Delivery) -> bool:
    if not add(connection, delivery.signal):
        return False
    repositories.remember(connection, delivery.repository, delivery.installation_id)
    if delivery.signal.outdates_files:
        # Before the 202, so that whatever arrives next is judged by the new files.
        repositories.mark_files_changed(connection, delivery.repository.id)
    return True


def add(connection: Connection, signal: Signal) -> bool:
    subject, data = str(signal.subject), to_json(signal)
    return insert_new(
        connection, signals, id=signal.id, subject=subject, due_at=signal.due_at, handled=False, data=data
    )


def drop_timers(connection: Connection, subject: SubjectKey, prefix: str, after: datetime) -> None:
    timers = signals.c.id.startswith(prefix, autoescape=True) & (signals.c.due_at > after)
    connection.execute(delete(signals).where(_WAITING, signals.c.subject == str(subject), timers))


def due(connection: Connection, subject: SubjectKey, now: datetime) -> list[Signal]:
    query = select(signals.c.data).where(_WAITING, signals.c.subject == str(subject), signals.c.due_at <= now)
    return [from_json(Signal, data) for data in connection.scalars(query.order_by(signals.c.position))]


def next_due(connection: Connection, subject: SubjectKey, after: datetime) -> datetime | None:
    later = (_WAITING, signals.c.subject == str(subject), signals.c.due_at > after)
    found: datetime | None = connection.scalar(select(func.min(signals.c.due_at)).where(*later))
    return found


def mark_handled(connection: Connection, handled: Sequence[Signal]) -> None:
    # Webhooks wait for this transaction, so it is a few statements however many signals there are.
    for start in range(0, len(handled), _IDS_AT_ONCE):
        ids = [signal.id for signal in handled[start : start + _IDS_AT_ONCE]]
        connection.execute(update(signals).where(signals.c.id.in_(ids)).values(handled=True))


def rewrite(connection: Connection, signal: Signal) -> None:
    connection.execute(update(signals).where(signals.c.id == signal.id).values(data=to_json(signal)))
