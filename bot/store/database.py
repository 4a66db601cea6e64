"""Run the store's functions off the event loop; writes that wait together share one commit."""

import asyncio
import json
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection, Engine, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError

from bot.errors import UsageError
from bot.store.migrations import migrate

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Work = Callable[[Connection], Any]


def sqlite_path(url: str) -> Path:
    if url.startswith(("postgresql", "postgres:")):
        raise UsageError(
            "USHER_DATABASE_URL: this version stores its data in SQLite only; use sqlite:///PATH"
        )
    path = url.removeprefix("sqlite:///")
    if path in (url, "", ":memory:"):
        raise UsageError("USHER_DATABASE_URL must name a file, as in sqlite:///data/usher.db")
    return Path(path)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = _engine(path, begin="BEGIN IMMEDIATE")
        self._readers = _engine(path, begin="BEGIN")
        self._write_thread = ThreadPoolExecutor(1, "db-write")
        self._read_threads = ThreadPoolExecutor(2, "db-read")
        self._waiting: list[tuple[Work, asyncio.Future[Any]]] = []
        self._flushing: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, url: str) -> Self:
        database = cls(sqlite_path(url))
        try:
            database.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            await database.write(migrate)
        except (OSError, DBAPIError, UsageError) as error:
            await database.close()
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise UsageError(f"USHER_DATABASE_URL: cannot use {database.path}: {cause}") from None
        return database

    async def close(self) -> None:
        if self._flushing:
            await self._flushing
        for threads in (self._write_thread, self._read_threads):
            threads.shutdown()
        for engine in (self._writer, self._readers):
            engine.dispose()

    async def read(
        self,
        function: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        def work() -> Result:
            with self._readers.connect() as connection:
                return function(connection, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._read_threads, copy_context().run, work)

    async def write(
        self,
        function: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Return once all that `function` wrote is on disk. It may be run twice, so it must only do SQL."""
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        # The caller's context holds its clock.
        context = copy_context()
        self._waiting.append((lambda connection: context.run(function, connection, *args, **kwargs), done))
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return await done

    async def _flush(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                results = await loop.run_in_executor(self._write_thread, self._commit, [w for w, _ in batch])
                for (_, done), result in zip(batch, results, strict=True):
                    if not done.cancelled():
                        (done.set_exception if isinstance(result, Exception) else done.set_result)(result)
        finally:
            self._flushing = None

    def _commit(self, batch: list[Work]) -> list[Any]:
        try:
            with self._writer.begin() as connection:
                return [work(connection) for work in batch]
        except Exception as error:
            # One bad write must not take its neighbours down with it.
            return [error] if len(batch) == 1 else [self._commit([work])[0] for work in batch]


def _engine(path: Path, *, begin: str) -> Engine:
    engine = create_engine(
        "sqlite://",
        creator=partial(_connect, path),
        poolclass=QueuePool,
        json_serializer=partial(json.dumps, separators=(",", ":")),
        hide_parameters=True,
    )
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def _connect(path: Path) -> sqlite3.Connection:
    # With no isolation level the driver leaves BEGIN to us, which makes migrations atomic too.
    connection = sqlite3.connect(path, timeout=5, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")
    return connection
