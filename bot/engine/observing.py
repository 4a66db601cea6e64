"""The configuration of repositories that are only observed, with a person's token."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.engine.configuration import ConfigurationError
from bot.engine.configuration.local import load_configuration
from bot.engine.configuration.remote import fetch_sources
from bot.engine.files import ConfigurationSource, GivenConfiguration, InForce
from bot.engine.rulebook import Rulebook
from bot.errors import Postponed, ServiceError, UsageError
from bot.services.github.repository import RepositoryApi
from bot.services.github.token import TokenReader
from bot.store.repositories import KnownRepository


@dataclass(frozen=True)
class Observed:
    token: str = field(repr=False)
    repositories: Sequence[str]
    configuration: Path | None = None


class OwnOrGiven:
    """A repository's own configuration; failing that, the one from the command line."""

    def __init__(self, own: ConfigurationSource, given: Mapping[int, ConfigurationSource]) -> None:
        self._own = own
        self._given = given

    async def configuration(self, known: KnownRepository, github: RepositoryApi) -> InForce:
        in_force = await self._own.configuration(known, github)
        given = self._given.get(known.repository.id)
        return await given.configuration(known, github) if given and not in_force.configuration else in_force


async def prepare(
    reader: TokenReader, observed: Observed, own: ConfigurationSource, rulebook: Rulebook
) -> ConfigurationSource:
    """Find each repository and its configuration, or raise a `UsageError` that says what is missing."""
    given: dict[int, ConfigurationSource] = {}
    for name in observed.repositories:
        repository = await reader.repository(name)
        if repository not in reader.observed:
            reader.observed.append(repository)
        github = RepositoryApi(reader, reader.client, repository)
        try:
            if observed.configuration:
                configuration = await load_configuration(observed.configuration, rulebook, github)
                given[repository.id] = GivenConfiguration(configuration)
            elif not await fetch_sources(github):
                raise UsageError(f"{name} has no .github/usher.yml; give one with --config FILE")
        except (ConfigurationError, ServiceError, Postponed) as error:
            raise UsageError(f"the configuration of {name} cannot be read: {error}") from None
    return OwnOrGiven(own, given)
