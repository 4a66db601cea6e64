"""A ticket is procrastinate's row for a job that stands in line or runs. It carries only the subject.

Tickets are written in the transaction that changes the schedule, so the two never disagree. That takes
SQL on procrastinate's table, which is why its version is pinned.
"""

from collections.abc import Collection

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    column,
    delete,
    exists,
    select,
    table,
    text,
    update,
)

from bot.store import jobs, tables
from bot.store.jobs import Place
from bot.store.text import Key

TASK = "usher.job"

# procrastinate orders by one 32-bit number, the greatest first.
_TURNS = 1 << 29

_tickets = table("procrastinate_jobs", column("id"), column("lock"), column("status"))
_ISSUE = text(f"""
    INSERT INTO procrastinate_jobs (task_name, queue_name, priority, lock, queueing_lock)
    VALUES ('{TASK}', :queue, :rank, :subject, :subject)
    ON CONFLICT (queueing_lock) WHERE status = 'todo'
    DO UPDATE SET queue_name = excluded.queue_name, priority = excluded.priority
""").bindparams(bindparam("subject", type_=Key))
_SUBJECT = text("SELECT lock FROM procrastinate_jobs WHERE id = :id").columns(lock=Key)


def issue(connection: Connection) -> list[Place]:
    """Line up the jobs that are ready. Timers stay in the schedule until then, so they hold no lock."""
    places = jobs.line_up(connection)
    rows = [
        {"subject": subject, "queue": priority.name, "rank": -(priority * _TURNS + min(turn, _TURNS - 1))}
        for subject, priority, turn in places
    ]
    if rows:
        connection.execute(_ISSUE, rows)
    return places


def subject_of(connection: Connection, ticket: int) -> str | None:
    """None once the ticket has been given back or taken away."""
    found: str | None = connection.scalar(_SUBJECT, {"id": ticket})
    return found


def remove(connection: Connection, tickets: Collection[int]) -> int:
    return connection.execute(delete(_tickets).where(_tickets.c.id.in_(tickets))).rowcount


def recover(connection: Connection, stalled: Collection[int], most_failures: int) -> int:
    """Take these tickets away, and issue new ones to all the jobs that should have one."""
    remove(connection, stalled)
    connection.execute(
        update(tables.jobs).where(jobs.IN_LINE, ~_has_ticket("todo"), ~_has_ticket("doing")).values(turn=None)
    )
    interrupted = jobs.interrupt(connection, most_failures, ~_has_ticket("doing"))
    issue(connection)
    return interrupted


def _has_ticket(status: str) -> ColumnElement[bool]:
    return exists(
        select(_tickets.c.id).where(_tickets.c.lock == tables.jobs.c.subject, text(f"status = '{status}'"))
    )
