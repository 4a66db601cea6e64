"""The running parts of one Usher process, and their order of starting and stopping."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from functools import partial
from pathlib import Path

import aiohttp
import structlog
from filelock import FileLock, Timeout

from bot.credentials import Credentials
from bot.engine.files import RepositoryFiles
from bot.engine.reconcile import reconcile
from bot.engine.rulebook import Rulebook
from bot.engine.visit import Engine
from bot.errors import Postponed, ServiceError, UsageError
from bot.services.ci.systems import connect_systems
from bot.services.github.app import GitHubApp
from bot.settings import Settings
from bot.store.database import Database
from bot.store.queue import Pacing, Queue
from bot.store.sqlite_queue import SqliteQueue

log = structlog.get_logger()


class Service:
    """Idle until it has credentials, which the setup page can supply while it runs."""

    def __init__(
        self,
        settings: Settings,
        rulebook: Rulebook,
        pacing: Pacing,
        database: Database,
        session: aiohttp.ClientSession,
    ) -> None:
        self.settings = settings
        self.database = database
        self.session = session
        self.queue: Queue = SqliteQueue(database, pacing)
        self.ci_systems = connect_systems(settings, session)
        self.credentials: Credentials | None = None
        self.app: GitHubApp | None = None
        self._rulebook = rulebook
        self._pacing = pacing
        self._working: asyncio.Task[None] | None = None

    @property
    def is_working(self) -> bool:
        return self._working is not None and not self._working.done()

    def activate(self, credentials: Credentials) -> None:
        self.credentials, self.app = credentials, GitHubApp(self.session, credentials, self._pacing.settle)
        engine = Engine(
            app=self.app,
            database=self.database,
            queue=self.queue,
            rulebook=self._rulebook,
            files=RepositoryFiles(self.database, self.queue, self._rulebook, self._pacing),
            pacing=self._pacing,
            settings=self.settings,
            ci_systems=self.ci_systems,
        )
        self._working = asyncio.create_task(self._work(engine))

    async def _work(self, engine: Engine) -> None:
        try:
            log.info("Signed in to GitHub", app=await engine.app.identify())
        except (ServiceError, Postponed) as error:
            log.error("Cannot sign in to GitHub yet; webhooks are stored meanwhile", reason=str(error))
        try:
            await self.queue.work(partial(reconcile, engine), self.settings.workers)
        except Exception:
            log.exception("The workers have stopped")

    async def stop(self) -> None:
        if self._working:
            self._working.cancel()
            await asyncio.wait([self._working])


@contextlib.asynccontextmanager
async def open_service(settings: Settings, rulebook: Rulebook, pacing: Pacing) -> AsyncIterator[Service]:
    async with contextlib.AsyncExitStack() as stack:
        database = await Database.open(settings.database)
        stack.push_async_callback(database.close)
        stack.enter_context(_sole_server(database.path))
        session = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()))
        service = Service(settings, rulebook, pacing, database, session)
        stack.push_async_callback(service.stop)
        yield service


@contextlib.contextmanager
def _sole_server(database: Path) -> Iterator[None]:
    """A second server would take the first one's running jobs for interrupted ones."""
    lock = FileLock(f"{database.resolve()}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(f"USHER_DATABASE_URL: another Usher is already serving from {database}") from None
    try:
        yield
    finally:
        lock.release()
