"""Signals, from their arrival until a job has dealt with them. A repeated id is dropped."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from functools import cache
from itertools import compress

from sqlalchemy import Connection, Executable, Subquery, bindparam, delete, func, select, update

from bot.model.signals import Delivery, Signal
from bot.model.subjects import Repository, SubjectKey
from bot.store import repositories, tables
from bot.store.sql import from_json, insert_for, to_json
from bot.store.tables import signals
from bot.store.text import short_key

_IDS_AT_ONCE = 900
_WAITING = signals.c.handled.is_(False)
_DESCRIPTION = [field.name for field in fields(Repository)]
_KNOWN = select(*(tables.repositories.c[name] for name in ("installation_id", *_DESCRIPTION))).where(
    tables.repositories.c.id.in_(bindparam("ids", expanding=True))
)


def receive(connection: Connection, delivery: Delivery) -> bool:
    return receive_all(connection, [delivery])[0]


def receive_all(connection: Connection, deliveries: Sequence[Delivery]) -> list[bool]:
    """Say of each whether it is new. Webhooks wait for this, so it is two statements for any number."""
    are_new = add_all(connection, [delivery.signal for delivery in deliveries])
    new = list(compress(deliveries, are_new))
    _remember_repositories(connection, {delivery.repository.id: delivery for delivery in new})
    # Before the 202, so that whatever arrives next is judged by the new files.
    for repository_id in {each.repository.id for each in new if each.signal.outdates_files}:
        repositories.mark_files_changed(connection, repository_id)
    return are_new


def _remember_repositories(connection: Connection, latest: dict[int, Delivery]) -> None:
    stored = {row.id: tuple(row) for row in connection.execute(_KNOWN, {"ids": list(latest)})}
    for repository_id, delivery in latest.items():
        heard = (delivery.installation_id, *(getattr(delivery.repository, name) for name in _DESCRIPTION))
        if stored.get(repository_id) != heard:
            repositories.remember(connection, delivery.repository, delivery.installation_id)


def add(connection: Connection, signal: Signal) -> bool:
    return add_all(connection, [signal])[0]


def add_all(connection: Connection, arrived: Sequence[Signal]) -> list[bool]:
    if not arrived:
        return []
    rows = [
        {
            "id": signal.id,
            "subject": str(signal.subject),
            "due_at": signal.due_at,
            "handled": False,
            # A sweep can find a command's comment again at any age, and this row keeps it from running twice.
            "lasting": signal.commands is not None,
            "data": to_json(signal),
        }
        for signal in arrived
    ]
    added = dict.fromkeys(connection.scalars(_add_new(connection.dialect.name), rows), True)
    # Of two with one id, only the first is new.
    return [added.pop(short_key(signal.id), False) for signal in arrived]


@cache
def _add_new(dialect: str) -> Executable:
    return insert_for(dialect, signals).on_conflict_do_nothing().returning(signals.c.id)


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


def waiting() -> Subquery:
    """Each subject that has unhandled signals, and when the first of them is due."""
    first = func.min(signals.c.due_at).label("due_at")
    return select(signals.c.subject, first).where(_WAITING).group_by(signals.c.subject).subquery()


def mark_handled(connection: Connection, handled: Sequence[Signal]) -> None:
    # Webhooks wait for this transaction, so it is a few statements however many signals there are.
    for start in range(0, len(handled), _IDS_AT_ONCE):
        ids = [signal.id for signal in handled[start : start + _IDS_AT_ONCE]]
        connection.execute(update(signals).where(signals.c.id.in_(ids)).values(handled=True))


def rewrite(connection: Connection, signal: Signal) -> None:
    connection.execute(update(signals).where(signals.c.id == signal.id).values(data=to_json(signal)))
