"""Choose the queue that suits the database."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from bot.errors import UsageError
from bot.store import periodic
from bot.store.database import Database
from bot.store.queue import Pacing, Queue
from bot.store.sqlite_queue import SqliteQueue


def queue_for(database: Database, pacing: Pacing) -> Queue:
    """For sending signals beside a running server. To run jobs, use `open_queue`."""
    if not database.is_shared:
        return SqliteQueue(database, pacing)
    from bot.store.postgres.queue import PostgresQueue

    return PostgresQueue(database, pacing)


@asynccontextmanager
async def open_queue(database: Database, pacing: Pacing) -> AsyncIterator[Queue]:
    # A second server on one file would take the first one's running jobs for interrupted ones.
    refusal = f"USHER_DATABASE_URL: another Usher is already serving from {database.address}"
    with sole_user(database.path, refusal) if database.path else nullcontext():
        if not database.is_shared:
            await database.write(periodic.release_all)
        yield queue_for(database, pacing)


@contextmanager
def sole_user(file: Path, refusal: str) -> Iterator[None]:
    lock = FileLock(f"{file.resolve()}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(refusal) from None
    try:
        yield
    finally:
        lock.release()
