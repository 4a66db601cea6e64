"""The queue for one process: a row per subject, written in the same transaction as its signals."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import structlog
from sqlalchemy import Connection, case, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from bot.errors import Postponed, ServiceError
from bot.model.signals import Delivery, Signal, now
from bot.model.subjects import SubjectKey
from bot.store import inbox
from bot.store.database import Database
from bot.store.queue import Backlog, Handler, Pacing, Queue
from bot.store.tables import jobs

log = structlog.get_logger()

# The command line writes to the same file and cannot nudge this process.
_POLL_SECONDS = 1.0

_URGENT, _PEOPLE, _BACKGROUND = 0, 1, 2
_IDLE = jobs.c.running.is_(False)
_STARTS_AT = case((jobs.c.rests_until > jobs.c.due_at, jobs.c.rests_until), else_=jobs.c.due_at)


@dataclass(frozen=True)
class _Job:
    subject: SubjectKey
    priority: int
    failures: int
    started_at: datetime


class SqliteQueue(Queue):
    def __init__(self, database: Database, pacing: Pacing) -> None:
        self._database = database
        self._pacing = pacing
        self._nudge = asyncio.Event()

    async def accept(self, delivery: Delivery) -> bool:
        is_new = await self._database.write(_accept, delivery)
        self._nudge.set()
        return is_new

    async def commit(self, work: Callable[[Connection], Sequence[Signal]]) -> None:
        await self._database.write(_commit, work)
        self._nudge.set()

    async def backlog(self) -> Backlog:
        return await self._database.read(_backlog)

    async def work(self, handler: Handler, slots: int) -> None:
        await self._database.write(_requeue_interrupted)
        running: dict[asyncio.Task[None], _Job] = {}
        try:
            while True:
                self._nudge.clear()
                running = {task: job for task, job in running.items() if not task.done()}
                claimed, wait = await self._claim(list(running.values()), slots)
                for job in claimed:
                    task = asyncio.create_task(self._run(job, handler))
                    task.add_done_callback(lambda _: self._nudge.set())
                    running[task] = job
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._nudge.wait()
        finally:
            await self._wind_down(set(running))

    async def _claim(self, running: list[_Job], slots: int) -> tuple[list[_Job], float]:
        # Reading a log can take minutes, so such jobs never fill more than half of the slots.
        background = sum(job.priority == _BACKGROUND for job in running)
        room = {_URGENT: slots, _PEOPLE: slots - len(running), _BACKGROUND: max(1, slots // 2) - background}
        try:
            claimed, next_start = await self._database.write(_claim, room)
        except DBAPIError:
            log.exception("The queue cannot reach the database")
            return [], _POLL_SECONDS
        wait = (next_start - now()).total_seconds() if next_start else _POLL_SECONDS
        return claimed, min(wait, _POLL_SECONDS)

    async def _run(self, job: _Job, handler: Handler) -> None:
        again: datetime | None = None
        failures, reason = 0, None
        try:
            await handler(job.subject)
        except Postponed as postponed:
            again, failures, reason = postponed.until, job.failures, str(postponed)
            log.info("Job postponed", subject=str(job.subject), reason=reason, until=again.isoformat())
        except Exception as error:
            failures, reason = job.failures + 1, f"{type(error).__name__}: {error}"
            if failures < self._pacing.most_failures:
                again = now() + self._pacing.back_off(failures)
            unforeseen = not isinstance(error, ServiceError)
            log.warning(
                "Job failed", subject=str(job.subject), error=reason, tries=failures, exc_info=unforeseen
            )
        while True:
            try:
                rests_until = job.started_at + self._pacing.rest
                return await self._database.write(_finish, job, again, rests_until, failures, reason)
            except DBAPIError:
                # Giving up would leave the subject marked as running until a restart.
                log.exception("The queue cannot reach the database")
                await asyncio.sleep(_POLL_SECONDS)

    async def _wind_down(self, tasks: set[asyncio.Task[None]]) -> None:
        if tasks:
            _, late = await asyncio.wait(tasks, timeout=self._pacing.grace.total_seconds())
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


_NEW = insert(jobs)
_ENQUEUE = _NEW.on_conflict_do_update(
    index_elements=[jobs.c.subject],
    set_={
        "due_at": func.min(func.coalesce(jobs.c.due_at, _NEW.excluded.due_at), _NEW.excluded.due_at),
        "priority": func.min(jobs.c.priority, _NEW.excluded.priority),
    },
)


def _enqueue(connection: Connection, subject: SubjectKey, due_at: datetime, priority: int) -> None:
    row = {"subject": str(subject), "priority": priority, "due_at": due_at, "running": False, "failures": 0}
    connection.execute(_ENQUEUE, row)


def _announce(connection: Connection, signal: Signal) -> None:
    priority = _URGENT if signal.urgent else _BACKGROUND if signal.is_background else _PEOPLE
    _enqueue(connection, signal.subject, signal.due_at, priority)


def _accept(connection: Connection, delivery: Delivery) -> bool:
    signal = delivery.signal
    if is_new := inbox.receive(connection, delivery):
        _announce(connection, signal)
    return is_new


def _commit(connection: Connection, work: Callable[[Connection], Sequence[Signal]]) -> None:
    for signal in work(connection):
        if inbox.add(connection, signal):
            _announce(connection, signal)


def _claim(connection: Connection, room: dict[int, int]) -> tuple[list[_Job], datetime | None]:
    moment = now()
    claimed: list[_Job] = []
    for priority, most in room.items():
        limit = most if priority == _URGENT else min(most, room[_PEOPLE] - len(claimed))
        if limit <= 0:
            continue
        ready = select(jobs).where(_IDLE, jobs.c.priority == priority, jobs.c.due_at <= moment)
        if priority != _URGENT:
            ready = ready.where(moment >= _STARTS_AT)
        rows = connection.execute(ready.order_by(jobs.c.due_at).limit(limit))
        claimed += [_Job(SubjectKey.parse(row.subject), priority, row.failures, moment) for row in rows]
    for job in claimed:
        started = {"running": True, "due_at": None, "priority": _BACKGROUND}
        connection.execute(update(jobs).where(jobs.c.subject == str(job.subject)).values(started))
    next_start = select(func.min(_STARTS_AT)).where(_IDLE, jobs.c.due_at.is_not(None), moment < _STARTS_AT)
    return claimed, connection.scalar(next_start)


def _finish(
    connection: Connection,
    job: _Job,
    again: datetime | None,
    rests_until: datetime,
    failures: int,
    reason: str | None,
) -> None:
    ended = {"running": False, "rests_until": rests_until, "failures": failures, "last_error": reason}
    connection.execute(update(jobs).where(jobs.c.subject == str(job.subject)).values(ended))
    for due_at in (again, inbox.next_due(connection, job.subject, after=job.started_at)):
        if due_at:
            _enqueue(connection, job.subject, due_at, max(job.priority, _PEOPLE))
    finished = (_IDLE, jobs.c.due_at.is_(None), jobs.c.failures == 0)
    connection.execute(delete(jobs).where(*finished, jobs.c.rests_until < now()))


def _requeue_interrupted(connection: Connection) -> None:
    connection.execute(update(jobs).where(jobs.c.running).values(running=False, due_at=now()))


def _backlog(connection: Connection) -> Backlog:
    moment = now()
    count = func.count()
    waiting_now, waiting_later = jobs.c.due_at <= moment, jobs.c.due_at > moment
    query = select(
        count.filter(jobs.c.running),
        count.filter(waiting_now),
        count.filter(waiting_later),
        func.min(jobs.c.due_at),
    )
    return Backlog(*connection.execute(query).one())
