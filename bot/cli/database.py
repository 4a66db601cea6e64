"""Open the server's database for a command."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.errors import UsageError
from bot.model.markup import one_line

if TYPE_CHECKING:
    from bot.store.database import Database


@asynccontextmanager
async def open_database() -> AsyncIterator["Database"]:
    from bot.settings import load_settings
    from bot.store.database import Database, sqlite_path

    url = load_settings().database
    # Pausing a new, empty database would look like success and stop nothing.
    if not sqlite_path(url).exists():
        raise UsageError(
            f"there is no database at {sqlite_path(url)}; set USHER_DATABASE_URL as for the server"
        )
    database = await Database.open(url)
    try:
        yield database
    finally:
        await database.close()


async def repository_id_of(database: "Database", name: str) -> int:
    from bot.store import repositories

    if (found := await database.read(repositories.id_of, name)) is None:
        raise UsageError(f"Usher has had no event from {one_line(name)}")
    return found
