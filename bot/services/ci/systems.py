"""The CI systems in use: the built-in ones, and those that installed packages offer."""

import re
from collections.abc import Mapping
from importlib.metadata import entry_points

import aiohttp

from bot.errors import NotFound, UsageError
from bot.services.ci import actions, jenkins
from bot.services.ci.provider import CiProvider, CiSystem, Connect
from bot.services.github.repository import RepositoryApi
from bot.settings import Settings

ENTRY_POINTS = "usher.ci_providers"

CiSystems = Mapping[str, CiSystem]
"""By the name that their runs carry as `provider`."""

_BUILT_IN: dict[str, Connect] = {actions.NAME: actions.connect, jenkins.NAME: jenkins.connect}


def connect_systems(settings: Settings, session: aiohttp.ClientSession) -> CiSystems:
    systems = {name: connect(settings, session) for name, connect in _BUILT_IN.items()}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        if entry.name in systems or not re.fullmatch(r"[\w-]+", entry.name):
            raise UsageError(f"CI provider {entry.name} ({entry.value}) needs a one-word name of its own")
        try:
            systems[entry.name] = entry.load()(settings, session)
        except UsageError:
            raise
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            raise UsageError(f"CI provider {entry.name} cannot be loaded: {reason}") from error
    return {name: system for name, system in systems.items() if system is not None}


class _Providers(dict[str, CiProvider]):
    def __missing__(self, name: str) -> CiProvider:
        # A queued job can outlive the setting or plug-in that it came from.
        raise NotFound(f"the CI provider {name} is no longer set up", 410)


def providers(systems: CiSystems, github: RepositoryApi) -> dict[str, CiProvider]:
    return _Providers({name: system.provider(github) for name, system in systems.items()})
