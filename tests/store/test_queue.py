"""The queue's contract."""

import asyncio
import contextlib
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.errors import Postponed
from bot.model.signals import Signal, now
from bot.model.subjects import SubjectKey
from bot.store import inbox
from bot.store.database import Database
from bot.store.queue import Backlog, Pacing
from bot.store.sqlite_queue import SqliteQueue
from bot.testing.stage import BRISK
from tests.support import until

ONE, TWO = (SubjectKey(1, "issue", number) for number in "12")


@pytest.fixture
async def database(tmp_path):
    database = await Database.open(f"sqlite:///{tmp_path}/usher.db")
    yield database
    await database.close()


@pytest.fixture
def queue(database):
    return SqliteQueue(database, BRISK)


@contextlib.asynccontextmanager
async def working(queue, handler, slots=4):
    task = asyncio.create_task(queue.work(handler, slots))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def wake(queue, *subjects, **details):
    await queue.send([Signal(subject=subject, event="test", **details) for subject in subjects])


async def reaches(queue, backlog=Backlog(0, 0, 0)):  # noqa: B008
    async with asyncio.timeout(10):
        while await queue.backlog() != backlog:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def recorder(runs, gate=None, error=None):
    async def handler(subject):
        runs.append((subject, now()))
        if gate:
            await gate.wait()
        if error:
            raise error

    return handler


async def test_waiting_jobs_merge_and_wakes_during_a_run_cause_one_more(queue):
    runs, gate = [], asyncio.Event()
    await wake(queue, ONE, ONE, ONE)
    async with working(queue, recorder(runs, gate)):
        await until(lambda: runs)
        await wake(queue, ONE, ONE, ONE, TWO)
        await until(lambda: len(runs) == 2)
        assert [subject for subject, _ in runs] == [ONE, TWO]
        gate.set()
        await reaches(queue)

    assert [subject for subject, _ in runs] == [ONE, TWO, ONE]


async def test_a_subject_rests_between_runs_unless_the_signal_is_urgent(database):
    queue, runs = SqliteQueue(database, replace(BRISK, rest=timedelta(hours=1))), []
    async with working(queue, recorder(runs)):
        await wake(queue, ONE)
        await reaches(queue)
        await wake(queue, ONE, TWO)
        await reaches(queue, Backlog(0, 1, 0))
        assert [subject for subject, _ in runs] == [ONE, TWO]

        await wake(queue, ONE, urgent=True)
        await reaches(queue)
    assert len(runs) == 3


async def test_failures_back_off_and_end_until_the_next_signal(database):
    pacing = replace(BRISK, most_failures=3)
    queue, runs = SqliteQueue(database, pacing), []
    async with working(queue, recorder(runs, error=RuntimeError())):
        await wake(queue, ONE)
        await reaches(queue)
        first, second, third = (at for _, at in runs)
        assert second - first >= pacing.back_off(1)
        assert third - second >= pacing.back_off(2)

        await wake(queue, ONE)
        await until(lambda: len(runs) == 4)


def test_the_back_off_doubles_up_to_an_hour():
    assert [Pacing().back_off(n).total_seconds() for n in (1, 2, 3, 500)] == [2, 4, 8, 3600]


async def test_a_postponed_job_does_not_hold_back_a_fresh_signal(queue):
    runs = []
    async with working(queue, recorder(runs, error=Postponed("limit", now() + timedelta(hours=1)))):
        await wake(queue, ONE)
        await reaches(queue, Backlog(0, 0, 1))
        await wake(queue, ONE)
        await until(lambda: len(runs) == 2)


async def test_a_timer_outlives_an_earlier_run(queue, database):
    async def handler(subject):
        await database.write(inbox.mark_handled, await database.read(inbox.due, subject, now()))

    await wake(queue, ONE, due_at=now() + timedelta(hours=1))
    await wake(queue, ONE)
    async with working(queue, handler):
        await reaches(queue, Backlog(0, 0, 1))

    assert await database.read(inbox.due, ONE, now()) == []


async def test_ci_runs_give_way_and_never_fill_the_slots(queue):
    runs, gate = [], asyncio.Event()
    await wake(queue, *(SubjectKey(1, "ci_run", f"actions:{n}") for n in range(9)), ONE)
    async with working(queue, recorder(runs, gate)):
        await until(lambda: len(runs) == 3)
        await wake(queue, TWO)
        await until(lambda: len(runs) == 4)
        assert [subject.kind for subject, _ in runs] == ["issue", "ci_run", "ci_run", "issue"]
        gate.set()
        await reaches(queue)
    assert len(runs) == 11


async def test_a_job_that_outlasts_the_grace_runs_again_after_a_restart(database):
    queue, runs = SqliteQueue(database, replace(BRISK, grace=timedelta(0))), []
    await wake(queue, ONE)
    async with working(queue, recorder(runs, asyncio.Event())):
        await until(lambda: runs)

    async with working(SqliteQueue(database, BRISK), recorder(runs)):
        await reaches(queue)
    assert len(runs) == 2
