"""Answer a request for a page: find the repository, have the page's data read, and render it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from sqlalchemy import Connection

from bot.web.dashboard import contents
from bot.web.dashboard.choices import Choices
from bot.web.dashboard.contents import Asked
from bot.web.dashboard.projects import Projects
from bot.web.dashboard.site import VISITOR, Site, not_found
from bot.web.dashboard.upkeep import Upkeep

_REPOSITORY = r"/repos/{owner:[A-Za-z0-9_.-]+}/{name:[A-Za-z0-9_.-]+}"
_WITH_TESTS = ("overview", "tests", "test")

Content = Callable[[Connection, Asked], dict[str, Any]]


class Views:
    def __init__(self, site: Site, projects: Projects, upkeep: Upkeep) -> None:
        self._site = site
        self._database = site.service.database
        self._projects = projects
        self._upkeep = upkeep

    def by_path(self) -> dict[str, Handler]:
        pages: dict[str, tuple[str, Content]] = {
            "": ("overview", contents.overview),
            "/decisions": ("decisions", contents.decisions),
            "/decisions/{item:[0-9]+}": ("decision", contents.decision),
            "/tests": ("tests", contents.tests),
            "/tests/{item:[0-9a-f]+}": ("test", contents.test),
            "/retries": ("retries", partial(contents.episodes_of, "retry")),
            "/requests": ("requests", partial(contents.episodes_of, "request")),
            "/configuration": ("configuration", contents.configuration),
        }
        own = {_REPOSITORY + path: partial(self._repository_page, *page) for path, page in pages.items()}
        return {"": self._home, "/": self._home, **own}

    async def _home(self, request: web.Request) -> web.Response:
        values = await self._database.read(contents.home, request[VISITOR], Choices(request.query))
        return await self._site.page(request, "home", given=self._site.service.given, **values)

    async def _repository_page(self, page: str, content: Content, request: web.Request) -> web.Response:
        path, visitor = request.match_info, request[VISITOR]
        project = await self._database.read(self._projects.named, f"{path['owner']}/{path['name']}", visitor)
        if project is None:
            raise not_found()
        asked = Asked(
            project=project,
            visitor=visitor,
            choices=Choices(request.query),
            item=path.get("item", ""),
            keep_days=self._site.service.settings.keep_days,
            rulebook=self._projects.rulebook,
        )
        is_current = page not in _WITH_TESTS or await self._upkeep.catch_up(project.scope)
        return await self._site.page(
            request,
            page,
            project=project,
            here=f"{self._site.root}/repos/{project.repository.full_name}",
            days=asked.choices.days,
            keep_days=asked.keep_days,
            only_reads=self._site.service.credentials is None,
            is_current=is_current,
            **await self._database.read(content, asked),
        )
