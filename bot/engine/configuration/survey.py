"""Find the files that make up one repository's configuration today."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta

from bot.engine.configuration.extends import gather
from bot.engine.configuration.places import Place
from bot.engine.configuration.remote import TRUSTED_FOR, SharedFiles, fetch, is_own, unreadable
from bot.model.options import Source
from bot.model.signals import now
from bot.services.github.repository import RepositoryApi
from bot.store.repositories import KnownRepository, StoredConfiguration


class Survey:
    """Its attributes say what was consulted, even if that ended in a `ConfigurationError`."""

    def __init__(
        self,
        known: KnownRepository,
        github: RepositoryApi,
        shared: SharedFiles,
        version_of: Callable[[str], Awaitable[int]],
        second_look_after: timedelta,
    ) -> None:
        self._known = known
        self._github = github
        self._shared = shared
        self._version_of = version_of
        self._second_look_after = second_look_after
        self.started_at = now()
        self._before = known.configuration or StoredConfiguration(
            files_version=known.files_version, read_at=self.started_at
        )
        self._follows_a_push = self._before.files_version != known.files_version
        # A change to an owner's shared file must not cost each of its repositories a call.
        self._own_files_stand = own_files_are_current(known) and not self._before.errors
        self.read_at = self._before.read_at if self._own_files_stand else self.started_at
        self.watched: dict[str, int] = {}
        self.confidential = False

    async def sources(self) -> tuple[Source, ...]:
        """Empty if neither the repository nor its owner has a configuration."""
        first = await self._first_file()
        return tuple((await gather(first, self._extended)).sources) if first else ()

    async def _first_file(self) -> Source | None:
        before = self._before
        if not self._own_files_stand:
            own = await self._own(Place("", ""))
        else:
            own = before.sources[-1] if before.sources and not before.is_fallback else None
        defaults = Place(f"{self._known.repository.owner}/.github", "")
        if own or is_own(defaults, self._known.repository):
            return own
        found = await self._from_another(defaults)
        # GitHub still answers to the name of a repository that has been renamed or given away.
        return found if found and found.repository.lower() == defaults.repository.lower() else None

    async def _extended(self, place: Place) -> Source:
        if is_own(place, self._known.repository):
            source = await self._own(Place("", place.path))
        else:
            source = await self._from_another(place)
            if source and source.repository.lower() != place.repository.lower():
                # Its pushes arrive under its new name.
                source = await self._from_another(Place(source.repository, place.path))
        if source is None:
            raise unreadable(place)
        return source

    def _stored(self, place: Place) -> Source | None:
        home = place.repository.lower()
        same = (each for each in self._before.sources if each.repository.lower() == home)
        return next((each for each in same if each.path in place.paths), None)

    async def _own(self, place: Place) -> Source | None:
        stored = self._stored(place)
        if stored and self._own_files_stand:
            return stored
        source = await fetch(self._github, place)
        if source is None and (stored or self._follows_a_push):
            # A replica can lag behind a push, and believing it would silence Usher for an hour.
            await asyncio.sleep(self._second_look_after.total_seconds())
            source = await fetch(self._github, place)
        return source

    async def _from_another(self, place: Place) -> Source | None:
        name = place.repository.lower()
        self.watched[name] = await self._version_of(name)
        source = await self._shared.read(
            self._github,
            self._known.installation_id,
            place,
            version=self.watched[name],
            # Usher hears of no push where it is not installed, so `/usher recheck` has to reach there too.
            not_before=self.started_at - (timedelta(0) if self._follows_a_push else TRUSTED_FOR),
            expected=self._stored(place) is not None,
        )
        if source and source.private and not self.confidential:
            # Webhooks arrive out of order, so the store may not know that the repository is public now.
            if not (await self._github.locate()).private:
                return None
            self.confidential = True
        return source


def own_files_are_current(known: KnownRepository) -> bool:
    stored = known.configuration
    return bool(
        stored and stored.files_version == known.files_version and now() - stored.read_at < TRUSTED_FOR
    )
