import os

import pytest
from hypothesis import HealthCheck, settings

from bot.testing.stage import staged
from tests.conformance import openapi

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
async def stage(tmp_path):
    """The real server and a simulated GitHub, whose traffic must fit the published descriptions."""
    async with staged(tmp_path) as stage:
        yield stage
    if openapi.PACKAGES.is_dir():
        assert openapi.problems(stage.github) == []


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails the run")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_main_process = "PYTEST_XDIST_WORKER" not in os.environ
    if session.config.getoption("--no-skips") and is_main_process and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which --no-skips forbids.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
