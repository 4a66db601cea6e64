"""Missed pushes to the configuration and the templates; and since when a repository is Usher's business."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from bot.engine.route import SWEEP, kinds_of_file
from bot.engine.sweep.search import Search
from bot.errors import Moved, NotFound, Refused
from bot.model.signals import Signal, digest
from bot.model.subjects import Repository
from bot.services.github.repository import RepositoryApi
from bot.store import repositories
from bot.store.repositories import KnownRepository
from bot.store.traffic import looks

_FOLDER = "/contents/.github"


async def owner_has_defaults(github: RepositoryApi) -> bool:
    """Only with a configuration in the owner's `.github` can a repository without one be configured."""
    try:
        entries = await github.get(_FOLDER, repo=".github")
    except (Refused, Moved):
        return False
    return "configuration" in _digests(entries)


async def missed(search: Search, *, has_defaults: bool) -> list[Signal]:
    """Also brings the stored configuration, and the watch's times, up to date."""
    engine, watch, repository = search.engine, search.watch, search.github.repository
    earlier, watch.files = watch.files, await _files(search)
    touched = tuple(
        kind
        for kind in sorted({*watch.files, *(earlier or {})})
        if watch.files.get(kind) != (earlier or {}).get(kind)
    )
    known = await engine.database.read(repositories.get, repository.id)
    stored = known.configuration if known else None
    was_configured = bool(stored and (stored.sources or stored.errors))
    # A repository that the operator named may have been given its configuration on the command line.
    may_be_configured = "configuration" in watch.files or has_defaults or engine.app.only_reads
    # Others may extend its files, and go by the count of its changes.
    if known is None and not (may_be_configured or (touched and earlier is not None)):
        return []

    has_changed = bool(touched) and (earlier is not None or known is not None)
    if (
        known is None
        or has_changed
        or (known.repository, known.installation_id) != (repository, watch.installation_id)
    ):
        known = await engine.database.write(_remember, repository, watch.installation_id, has_changed)
    search.rules_since, errors = (stored.rules_since, stored.errors) if stored else ({}, ())
    errors_before, is_configured = errors, was_configured
    if (
        (was_configured and has_changed)
        or (may_be_configured and not was_configured)
        or engine.app.only_reads
    ):
        in_force = await engine.files.configuration(known, search.github)
        if in_force.outage:
            raise in_force.outage
        search.rules_since, errors = in_force.rules_since, in_force.errors
        is_configured = bool(in_force.configuration or errors)
    if not is_configured:
        watch.configured_at = watch.swept_at = None
        return []

    await _date_the_rules(search)
    if errors and errors != errors_before:
        return await _pushed(search, tuple({*touched, "configuration"}))
    return await _pushed(search, touched) if earlier is not None and await _is_news(search, touched) else []


async def _files(search: Search) -> dict[str, str]:
    watch = search.watch
    try:
        page = await search.github.changes(_FOLDER, watch.etags.get(_FOLDER))
    except NotFound:
        watch.etags.pop(_FOLDER, None)
        return {}
    if page is None:
        return watch.files or {}
    watch.etags[_FOLDER] = page.etag or ""
    return _digests(page.data)


def _digests(entries: Any) -> dict[str, str]:
    versions: dict[str, list[str]] = defaultdict(list)
    for entry in entries if isinstance(entries, list) else ():
        # A folder's version changes with any file in it.
        path = entry["path"] + "/any.yml" * (entry["type"] == "dir")
        for kind in kinds_of_file([path]):
            versions[kind] += [path, entry.get("sha", "")]
    return {kind: digest(*each) for kind, each in versions.items()}


def _remember(
    connection: Connection, repository: Repository, installation_id: int, has_changed: bool
) -> KnownRepository:
    repositories.remember(connection, repository, installation_id)
    if has_changed:
        repositories.mark_files_changed(connection, repository.id)
    known = repositories.get(connection, repository.id)
    assert known
    return known


async def _date_the_rules(search: Search) -> None:
    watch, times = search.watch, search.rules_since.values()
    if times and max(times) != watch.rules_read_at:
        watch.rules_read_at, watch.rules_arrived_at = max(times), await _arrival(search, max(times))
    if watch.configured_at is None:
        watch.configured_at = await _arrival(search, min(times, default=search.started_at))


async def _arrival(search: Search, read_at: datetime) -> datetime:
    """A time by which a rule was on GitHub. In whole seconds, like the times that it is compared with."""
    # Had its push been heard, the rule would have been read before this sweep.
    is_own_and_new = read_at >= search.started_at and "configuration" in (search.watch.files or ())
    if is_own_and_new and (head := await search.head_of(search.github.repository.default_branch)):
        read_at = min(read_at, max(head[1], search.previous))
    return read_at.replace(microsecond=0)


async def _is_news(search: Search, touched: tuple[str, ...]) -> bool:
    key = search.key("repository")
    look = (await search.engine.database.read(looks.latest, [key])).get(key) if touched else None
    was_heard = look and look.at >= search.previous and set(touched) <= set(look.touched)
    return bool(touched) and not was_heard


async def _pushed(search: Search, touched: tuple[str, ...]) -> list[Signal]:
    head = await search.head_of(search.github.repository.default_branch)
    if head is None:
        return []
    key, sha = search.key("repository"), head[0]
    return [
        Signal(id=f"{SWEEP}{key}:{sha}", subject=key, event="sweep", cause="files", sha=sha, touched=touched)
    ]
