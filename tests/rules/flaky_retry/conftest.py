import pytest

from tests.rules.flaky_retry.scene import install


@pytest.fixture
def repository(stage):
    return install(stage)
