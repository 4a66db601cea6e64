import asyncio
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from bot.errors import UsageError
from bot.model.outcomes import Record
from bot.model.signals import now
from bot.model.subjects import SubjectKey
from bot.store import facts
from bot.store.database import Database
from bot.store.tables import metadata

SUBJECT = SubjectKey(1, "issue", "1")


@pytest.fixture
async def database(tmp_path):
    database = await Database.open(f"sqlite:///{tmp_path}/a folder?/usher.db")
    yield database
    await database.close()


async def test_the_migrations_make_the_tables_that_the_code_expects(database):
    differences = await database.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata))

    assert differences == []


async def test_a_newer_format_is_refused(database):
    with closing(sqlite3.connect(database.path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(UsageError, match="a newer Usher wrote it"):
        await Database.open(f"sqlite:///{database.path}")


async def test_a_failing_write_takes_back_its_own_part_of_a_shared_commit_only(database):
    def write(connection, key):
        facts.add(connection, Record("seen", key), "rule", SUBJECT, now())
        if key == "bad":
            raise RuntimeError(key)

    keys = ("first", "bad", "last")
    results = await asyncio.gather(*(database.write(write, key) for key in keys), return_exceptions=True)

    assert [type(result) for result in results] == [type(None), RuntimeError, type(None)]
    assert [fact.key for fact in await database.read(facts.find, 1, "seen")] == ["first", "last"]


async def test_a_fact_never_changes_and_stays_in_its_repository(database):
    for subject, value in ((SUBJECT, 1), (SUBJECT, 2), (SubjectKey(2, "issue", "1"), 3)):
        await database.write(facts.add, Record("seen", "key", {"value": value}), "rule", subject, now())

    assert [fact.data for fact in await database.read(facts.find, 1, "seen")] == [{"value": 1}]
