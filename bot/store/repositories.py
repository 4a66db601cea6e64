"""The repositories that Usher has heard from, and the configuration last read from each."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select, update

from bot.model.subjects import Repository
from bot.store.sql import from_json, to_json, upsert
from bot.store.tables import repositories


@dataclass(frozen=True, kw_only=True)
class StoredConfiguration:
    files_version: int
    read_at: datetime
    good_text: str | None = None
    """The last version without errors; None when there is no file, or it has never been right."""
    errors: tuple[str, ...] = ()
    rules_since: dict[str, datetime] = field(default_factory=dict)


@dataclass(frozen=True)
class KnownRepository:
    repository: Repository
    installation_id: int
    files_version: int
    """Counts the pushes that may have changed the configuration or the templates."""
    configuration: StoredConfiguration | None


def remember(connection: Connection, repository: Repository, installation_id: int) -> None:
    upsert(
        connection, repositories, asdict(repository) | {"installation_id": installation_id}, files_version=0
    )


def mark_files_changed(connection: Connection, repository_id: int) -> None:
    _update(connection, repository_id, files_version=repositories.c.files_version + 1)


def save_configuration(connection: Connection, repository_id: int, stored: StoredConfiguration) -> None:
    _update(connection, repository_id, configuration=to_json(stored))


def get(connection: Connection, repository_id: int) -> KnownRepository | None:
    row = connection.execute(select(repositories).where(repositories.c.id == repository_id)).first()
    if row is None:
        return None
    repository = Repository(
        id=row.id,
        full_name=row.full_name,
        default_branch=row.default_branch,
        url=row.url,
        private=row.private,
    )
    stored = from_json(StoredConfiguration, row.configuration) if row.configuration else None
    return KnownRepository(repository, row.installation_id, row.files_version, stored)


def id_of(connection: Connection, full_name: str) -> int | None:
    """A deleted repository's name can be used again; the newer one has the greater id."""
    named = func.lower(repositories.c.full_name) == full_name.lower()
    found: int | None = connection.scalar(select(func.max(repositories.c.id)).where(named))
    return found


def _update(connection: Connection, repository_id: int, **values: Any) -> None:
    connection.execute(update(repositories).where(repositories.c.id == repository_id).values(values))
