"""CI servers, one file each."""

from collections.abc import AsyncIterator, Sequence
from typing import Protocol

from bot.model.details import CiJob
from bot.model.subjects import CiRun
from bot.reading.workflows import Workflow
from bot.services.ci.actions import GitHubActions
from bot.services.github.repository import RepositoryApi


class CiProvider(Protocol):
    async def run(self, run_id: str) -> CiRun: ...

    async def runs(self, head_sha: str) -> Sequence[CiRun]: ...

    async def branch_runs(self, run: CiRun, branch: str) -> Sequence[CiRun]:
        """The latest few of the same workflow on that branch itself, newest first."""

    async def jobs(self, run: CiRun) -> Sequence[CiJob]: ...

    async def annotations(self, job: CiJob) -> Sequence[str]: ...

    async def workflow(self, run: CiRun, branch: str) -> Workflow | None: ...

    async def was_restarted(self, run: CiRun) -> bool:
        """Has a later attempt than this one begun? Never answered from a cache."""

    def log(self, job: CiJob) -> AsyncIterator[bytes]:
        """Raises `NotFound` for a log that is missing or has expired."""

    async def retry(self, run: CiRun) -> None:
        """Start the next attempt. Not idempotent."""


def providers(github: RepositoryApi) -> dict[str, CiProvider]:
    return {GitHubActions.name: GitHubActions(github)}
