"""Jenkins, which tells GitHub of its builds through commit statuses or another App's check runs."""

from collections.abc import Mapping
from typing import Annotated, Any

import aiohttp
from pydantic import BaseModel, Field

from bot.services.ci.jenkins.addresses import find_build
from bot.services.ci.jenkins.client import JenkinsClient
from bot.services.ci.jenkins.history import NAME, run_id_of
from bot.services.ci.jenkins.provider import Jenkins
from bot.services.github.repository import RepositoryApi
from bot.settings import Settings

__all__ = ["NAME", "JenkinsSystem", "connect"]

_Sha = Annotated[str, Field(pattern=r"^\w{1,64}$")]


class _Status(BaseModel):
    sha: _Sha
    state: str
    target_url: str | None = None


class _CheckRun(BaseModel):
    head_sha: _Sha
    conclusion: str | None = None
    details_url: str | None = None


class _CheckRunEvent(BaseModel):
    check_run: _CheckRun


class JenkinsSystem:
    events = ("status", "check_run")

    def __init__(self, client: JenkinsClient) -> None:
        self._client = client

    def finished_run(self, event: str, payload: Mapping[str, Any]) -> str | None:
        if event == "status":
            status = _Status.model_validate(payload)
            return self._run_id(status.target_url, status.sha, status.state)
        if payload.get("action") != "completed":
            return None
        check = _CheckRunEvent.model_validate(payload).check_run
        return self._run_id(check.details_url, check.head_sha, check.conclusion)

    def provider(self, github: RepositoryApi) -> Jenkins:
        return Jenkins(self._client, github)

    def _run_id(self, link: str | None, sha: str, result: str | None) -> str | None:
        build = find_build(self._client.root, link or "")
        if build is None or result == "pending" or (result == "success" and build.number == 1):
            return None
        return run_id_of(build.job, sha)


def connect(settings: Settings, session: aiohttp.ClientSession) -> JenkinsSystem | None:
    access = settings.jenkins()
    return JenkinsSystem(JenkinsClient(access, session)) if access else None
