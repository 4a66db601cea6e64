from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from bot.store.database import Database
from bot.store.queues import queue_for
from bot.testing.stage import BRISK


@pytest.fixture
async def connect(database_url):
    """Each call gives connections of its own, as another replica has."""
    async with AsyncExitStack() as stack:

        async def connect():
            database = await Database.open(database_url)
            stack.push_async_callback(database.close)
            return database

        yield connect


@pytest.fixture
async def database(connect):
    return await connect()


@pytest.fixture
def queue_with(database):
    return lambda **pacing: queue_for(database, replace(BRISK, **pacing))


@pytest.fixture
def queue(queue_with):
    return queue_with()
