"""Find repositories by a name, which one may have left to another without Usher hearing of it."""

from sqlalchemy import Connection, func, select

from bot.store.tables import repositories


def bearers(connection: Connection, full_name: str) -> dict[int, bool]:
    """The id of each repository that was last seen under this name, and whether it is private."""
    own = repositories.c
    query = select(own.id, own.private).where(func.lower(own.full_name) == full_name.lower())
    return {row[0]: row[1] for row in connection.execute(query)}
