"""Read issues and pull requests, with their events and comments, from the lists of the whole repository."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from bot.backtest.period import Period, later
from bot.backtest.source import Source, shape
from bot.backtest.watcher import Watcher
from bot.engine.render import MARKER
from bot.errors import NotFound, Refused
from bot.services.github.snapshots import Json

MOST_LISTED = 28_000
"""GitHub ends a repository's events and comments at 30,000, and new entries push some to be listed twice."""

USER = shape("login type")
_ISSUE = shape(
    "number html_url title body state state_reason locked comments created_at updated_at closed_at",
    user=USER,
    labels=shape("name"),
    pull_request=shape(),
)
_PULL = shape("number draft merged_at updated_at", head=shape("sha ref label"), base=shape("sha ref"))
_EVENT = shape(
    "id event created_at commit_id state_reason rename",
    actor=USER,
    label=shape("name"),
    issue=shape("number"),
)
_COMMENT = shape("id body created_at updated_at issue_url", user=USER)
_WITH_THE_OPENING_SECONDS = 2
_PAGE = 100
_NEVER = "9999"


@dataclass
class Thread:
    """An issue or pull request as it is today, with at least all that happened to it in the period."""

    issue: Json
    pull: Json | None = None
    events: list[Json] = field(default_factory=list)
    comments: list[Json] = field(default_factory=list)
    is_new: bool = True
    has_all_events: bool = False
    has_all_comments: bool = False

    @property
    def number(self) -> int:
        return int(self.issue["number"])


def login(user: Json | None) -> str:
    return str(user["login"]) if user else "ghost"


class Threads:
    def __init__(self, source: Source, period: Period) -> None:
        self.known: dict[int, Thread] = {}
        self.by_head: dict[str, list[Thread]] = defaultdict(list)
        """Pull requests, by `owner:branch` in lower case."""
        self.live_ushers: set[str] = set()
        """An Usher that is installed already is not to hear itself."""
        self._source = source
        self._period = period

    async def load(self, watcher: Watcher) -> None:
        """Events are read after the lists, so that they can undo all that the lists show."""
        source, start = self._source, self._period.start
        watcher.step("Reading issues and pull requests")
        async for issue in source.pages("/issues", _ISSUE, state="all", since=start, direction="asc"):
            self.known[issue["number"]] = Thread(issue, is_new=issue["created_at"] >= start)
        async for pull in source.pages("/pulls", _PULL, state="all", sort="updated", direction="desc"):
            if pull["updated_at"] < start:
                break
            if pull["number"] in self.known:
                self.known[pull["number"]].pull = pull
        for thread in list(self.known.values()):
            await self._add_pull(thread)

        watcher.step("Reading comments")
        listed = source.pages("/issues/comments", _COMMENT, since=start, sort="created", direction="desc")
        comments, comments_reach = await self._back_to_the_start(listed)
        for comment in comments:
            if thread_of := self.known.get(int(comment["issue_url"].rpartition("/")[2])):
                thread_of.comments.append(comment)
        watcher.step("Reading labels, titles and closings")
        events, events_reach = await self._back_to_the_start(source.pages("/issues/events", _EVENT))
        for event in events:
            if thread_of := self.known.get((event.get("issue") or {}).get("number", 0)):
                thread_of.events.append(event)

        for done, thread in enumerate(self.known.values()):
            watcher.step("Reading labels, titles and closings", done, len(self.known))
            await self._complete(thread, comments_reach, events_reach)

    async def _back_to_the_start(self, newest_first: AsyncIterator[Json]) -> tuple[list[Json], str]:
        """Also the time from which the list is complete."""
        found: dict[int, Json] = {}
        too_old, reach = 0, _NEVER
        try:
            async for each in newest_first:
                # An imported issue's old events can stand among the new, so one old entry is not the end.
                too_old = too_old + 1 if each["created_at"] < self._period.start else 0
                if too_old >= _PAGE:
                    break
                if not too_old:
                    found[each["id"]], reach = each, later(each["created_at"], 1)
                if len(found) >= MOST_LISTED:
                    return list(found.values()), reach
        except Refused as error:
            # Issues are switched off, or GitHub pages no further.
            if error.status not in (404, 410, 422):
                raise
            return list(found.values()), reach
        return list(found.values()), self._period.start

    async def _add_pull(self, thread: Thread) -> None:
        """One that changed while the list was read has jumped to a page that was past."""
        if "pull_request" in thread.issue and thread.pull is None:
            try:
                thread.pull = await self._source.get(f"/pulls/{thread.number}", _PULL)
            except NotFound:
                self.known.pop(thread.number, None)
        if thread.pull:
            self.by_head[(thread.pull["head"]["label"] or "").casefold()].append(thread)

    async def _complete(self, thread: Thread, comments_reach: str, events_reach: str) -> None:
        start, opened = self._period.start, thread.issue["created_at"]
        thread.has_all_comments = opened >= comments_reach or len(thread.comments) >= thread.issue["comments"]
        thread.has_all_events = opened >= events_reach
        self._tidy(thread)
        if comments_reach > start:
            await self.read_all_comments(thread)
        # A reopening does not say when, or why, it had been closed.
        if events_reach > start or any(each["event"] == "reopened" for each in thread.events):
            await self.read_all_events(thread)

    async def read_all_comments(self, thread: Thread) -> None:
        if not thread.has_all_comments:
            with suppress(NotFound):
                thread.comments = await self._source.whole(f"/issues/{thread.number}/comments", _COMMENT)
            thread.has_all_comments = True
            self._tidy(thread)

    async def read_all_events(self, thread: Thread) -> None:
        if not thread.has_all_events:
            with suppress(NotFound):
                thread.events = await self._source.whole(f"/issues/{thread.number}/events", _EVENT)
            thread.has_all_events = True
            self._tidy(thread)

    def _tidy(self, thread: Thread) -> None:
        issue = thread.issue
        for comment in thread.comments:
            if (comment["user"] or {}).get("type") == "Bot" and (comment["body"] or "").startswith(MARKER):
                self.live_ushers.add(login(comment["user"]))
        soon = later(issue["created_at"], _WITH_THE_OPENING_SECONDS)
        for event in thread.events:
            # A template's labels are in the webhook of the opening, but are dated a moment after it.
            is_authors = login(event["actor"]) == login(issue["user"])
            if event["event"] == "labeled" and is_authors and event["created_at"] <= soon:
                event["created_at"] = issue["created_at"]
        if issue["closed_at"] and not any(each["event"] == "closed" for each in thread.events):
            closing = {"event": "closed", "created_at": issue["closed_at"], "actor": None}
            thread.events.append({"id": 0, **closing})
        for entries in (thread.events, thread.comments):
            entries.sort(key=lambda each: (each["created_at"], each["id"]))

    async def get(self, number: int) -> Thread:
        if number not in self.known:
            await self._adopt(await self._source.get(f"/issues/{number}", _ISSUE))
        if number not in self.known:
            raise NotFound("GitHub answered 404 Not Found", 404)
        return self.known[number]

    async def include_open(self, labels: str) -> None:
        """Those that nobody has touched since the start were then as they are now."""
        async for issue in self._source.pages("/issues", _ISSUE, state="open", labels=labels):
            if issue["number"] not in self.known and "pull_request" not in issue:
                await self._adopt(issue)

    async def _adopt(self, issue: Json) -> None:
        is_new = issue["created_at"] >= self._period.start
        thread = self.known[issue["number"]] = Thread(issue, is_new=is_new)
        thread.has_all_comments = not issue["comments"]
        await self._add_pull(thread)
        self._tidy(thread)
        if issue["updated_at"] >= self._period.start:
            await self.read_all_events(thread)
            await self.read_all_comments(thread)
