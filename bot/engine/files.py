"""A repository's configuration: from its default branch, cached until a push changes it."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from typing import Protocol
from weakref import WeakValueDictionary

import structlog
from sqlalchemy import Connection

from bot.engine.configuration import (
    PATHS,
    TOO_LARGE,
    ConfigurationError,
    configuration_text,
    parse_configuration,
)
from bot.engine.rulebook import Rulebook
from bot.errors import Refused, ServiceError, Unavailable
from bot.model.options import Configuration
from bot.model.signals import Signal, now
from bot.model.subjects import SubjectKey
from bot.services.github.repository import FileTooLarge, RepositoryApi
from bot.store import repositories, subjects
from bot.store.database import Database
from bot.store.queue import Pacing, Queue
from bot.store.repositories import KnownRepository, StoredConfiguration

log = structlog.get_logger()

# A push's webhook can get lost.
TRUSTED_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class InForce:
    """The last good configuration, and what is wrong with the file if that is no longer it."""

    configuration: Configuration | None = None
    errors: tuple[str, ...] = ()
    rules_since: Mapping[str, datetime] = field(default_factory=dict)
    outage: ServiceError | None = None
    """Why the file could not be read again, although that was due."""


class ConfigurationSource(Protocol):
    async def configuration(self, known: KnownRepository, github: RepositoryApi) -> InForce: ...


class GivenConfiguration:
    """One from the command line, in force for every subject however old."""

    def __init__(self, configuration: Configuration) -> None:
        always = dict.fromkeys(configuration.rules, datetime.min.replace(tzinfo=UTC))
        self._in_force = InForce(configuration, rules_since=always)

    async def configuration(self, known: KnownRepository, github: RepositoryApi) -> InForce:
        return self._in_force


class RepositoryFiles:
    def __init__(self, database: Database, queue: Queue, rulebook: Rulebook, pacing: Pacing) -> None:
        self._database = database
        self._queue = queue
        self._second_look_after = pacing.first_back_off
        self._parse = lru_cache(512)(lambda text: parse_configuration(text, rulebook))
        self._refreshing: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def configuration(self, known: KnownRepository, github: RepositoryApi) -> InForce:
        stored, outage = known.configuration, None
        if stored is None or not _is_current(known):
            try:
                stored = await self._refresh(github)
            except (Unavailable, Refused) as error:
                if stored is None or stored.good_text is None:
                    raise
                outage = error
        if stored.good_text is None:
            return InForce(None, stored.errors)
        try:
            return InForce(self._parse(stored.good_text), stored.errors, stored.rules_since, outage)
        except ConfigurationError as error:
            # The file is the same, but the server's rules are not.
            return InForce(error.remainder, error.errors, stored.rules_since, outage)

    async def _refresh(self, github: RepositoryApi) -> StoredConfiguration:
        repository_id = github.repository.id
        async with self._refreshing.setdefault(repository_id, asyncio.Lock()):
            known = await self._database.read(repositories.get, repository_id)
            assert known
            if known.configuration and _is_current(known):
                return known.configuration
            fresh = StoredConfiguration(files_version=known.files_version, read_at=now())
            before = known.configuration or fresh
            try:
                text = await _fetch_configuration(github)
                if text is None and (before.good_text or before.files_version != known.files_version):
                    # A replica can lag behind a push, and believing it would silence Usher for an hour.
                    await asyncio.sleep(self._second_look_after.total_seconds())
                    text = await _fetch_configuration(github)
                if text is not None:
                    rules = (await asyncio.to_thread(self._parse, text)).rules
                    since = {name: before.rules_since.get(name, fresh.read_at) for name in rules}
                    fresh = replace(fresh, good_text=text, rules_since=since)
            except ConfigurationError as error:
                log.warning("The configuration has errors", errors=error.errors)
                fresh = replace(before, files_version=fresh.files_version, read_at=now(), errors=error.errors)
            await self._queue.commit(
                partial(_save, repository_id, fresh, fresh.good_text != before.good_text)
            )
            return fresh


def _save(
    repository_id: int, stored: StoredConfiguration, changed: bool, connection: Connection
) -> list[Signal]:
    repositories.save_configuration(connection, repository_id, stored)
    if not changed:
        return []
    # A new exemption or a gentler mode should free the pull requests that the old file blocked.
    affected = subjects.with_red_check(connection, repository_id) + subjects.release_held(
        connection, repository_id
    )
    return [
        Signal(subject=key, event="configuration")
        for key in [SubjectKey(repository_id, "repository", ""), *affected]
    ]


def _is_current(known: KnownRepository) -> bool:
    stored = known.configuration
    return bool(
        stored and stored.files_version == known.files_version and now() - stored.read_at < TRUSTED_FOR
    )


async def _fetch_configuration(github: RepositoryApi) -> str | None:
    try:
        for path in PATHS:
            if (content := await github.file(path)) is not None:
                return configuration_text(content)
    except FileTooLarge:
        raise ConfigurationError([TOO_LARGE]) from None
    return None
