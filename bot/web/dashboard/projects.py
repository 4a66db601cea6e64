"""A repository as the pages show it: its configuration in force, and whether Usher is paused there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy import Connection

from bot.engine.files import InForce, in_force_from
from bot.engine.rulebook import Rulebook
from bot.model.options import Source
from bot.model.signals import now
from bot.model.subjects import Repository
from bot.service import Service
from bot.store import repositories, switches
from bot.store.dashboard import names
from bot.store.dashboard.summarise import Scope
from bot.store.repositories import StoredConfiguration
from bot.web.dashboard.gate import Visitor


@dataclass(frozen=True)
class Listed:
    """What can be told without reading the configuration."""

    repository: Repository
    stored: StoredConfiguration | None
    paused_by: str | None


@dataclass(frozen=True)
class Project(Listed):
    in_force: InForce

    @property
    def scope(self) -> Scope:
        configuration = self.in_force.configuration
        return Scope(self.repository.id, configuration.rules if configuration else {})


class Projects:
    def __init__(self, service: Service, rulebook: Rulebook) -> None:
        self._service = service
        self.rulebook = rulebook
        self._parse = lru_cache(256)(self._read_sources)

    def named(self, connection: Connection, full_name: str, visitor: Visitor) -> Project | None:
        """None alike for a repository that is unknown, and for one that the visitor may not read."""
        readable = [each for each in names.bearers(connection, full_name) if visitor.may_read(each)]
        return self.get(connection, max(readable)) if readable else None

    def get(self, connection: Connection, repository_id: int) -> Project | None:
        found = next(iter(listed(connection, [repository_id])), None)
        if found is None:
            return None
        in_force = InForce()
        if stored := found.stored:
            parsed = self._parse(stored.sources)
            in_force = replace(parsed, errors=parsed.errors or stored.errors, rules_since=stored.rules_since)
        if in_force.configuration is None:
            in_force = replace(in_force, configuration=self._service.given.get(repository_id))
        return Project(found.repository, stored, found.paused_by, in_force)

    def _read_sources(self, sources: tuple[Source, ...]) -> InForce:
        stored = StoredConfiguration(files_version=0, read_at=now(), sources=sources)
        return in_force_from(stored, self.rulebook)


def is_closed_to(visitor: Visitor, connection: Connection, full_name: str, *, was_private: bool) -> bool:
    """Whether to hide what was read from there. Of several with that name, any may be the one."""
    if visitor.repositories is None:
        return False
    bearers = names.bearers(connection, full_name)
    is_private = was_private or any(bearers.values())
    return is_private and not (bearers and all(map(visitor.may_read, bearers)))


def listed(connection: Connection, ids: Sequence[int]) -> list[Listed]:
    found = (repositories.get(connection, each) for each in ids)
    return [
        Listed(each.repository, each.configuration, switches.paused_by(connection, each.repository.id))
        for each in found
        if each
    ]
