from dataclasses import replace
from datetime import timedelta

import pytest

from bot.testing.stage import BRISK, staged


@pytest.fixture
async def stage(tmp_path, database_url):
    """It sweeps at each restart, and when a test asks."""
    pacing = replace(BRISK, sweep_every=timedelta(hours=1))
    async with staged(tmp_path, pacing, None if database_url.startswith("sqlite") else database_url) as stage:
        yield stage
