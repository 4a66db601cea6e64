"""What one job works with."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from bot.engine.files import InForce, RepositoryFiles
from bot.engine.rulebook import Rule, Rulebook
from bot.model.options import Mode, Options
from bot.model.signals import Signal
from bot.model.state import Finding, SubjectState
from bot.model.subjects import SubjectKey
from bot.services.ci import CiProvider
from bot.services.ci.systems import CiSystems, providers
from bot.services.github.app import GitHubApp
from bot.services.github.repository import RepositoryApi
from bot.settings import Settings
from bot.store.database import Database
from bot.store.decisions import Action
from bot.store.queue import Pacing, Queue
from bot.store.repositories import KnownRepository


@dataclass(frozen=True, kw_only=True)
class Engine:
    """The parts that all jobs share."""

    app: GitHubApp
    database: Database
    queue: Queue
    rulebook: Rulebook
    files: RepositoryFiles
    pacing: Pacing
    settings: Settings
    ci_systems: CiSystems


@dataclass(kw_only=True)
class Visit:
    engine: Engine
    key: SubjectKey
    known: KnownRepository
    github: RepositoryApi
    in_force: InForce
    signals: list[Signal]
    state: SubjectState
    now: datetime

    # For the decision log.
    paused: bool = False
    findings: dict[str, tuple[Finding, ...]] = field(default_factory=dict)
    could_not_check: dict[str, str] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)

    @cached_property
    def providers(self) -> dict[str, CiProvider]:
        return providers(self.engine.ci_systems, self.github)

    @property
    def mode(self) -> Mode:
        """With no good configuration yet, Usher only says what is wrong with the file."""
        return self.in_force.configuration.mode if self.in_force.configuration else "advise"

    @property
    def rules(self) -> list[tuple[Rule, Options]]:
        """Those that are switched on, in the configuration's order."""
        configured = self.in_force.configuration.rules if self.in_force.configuration else {}
        return [(self.engine.rulebook[name], options) for name, options in configured.items()]
