"""Find the rules: every file or folder in the `rules` package is one, and has its name."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType

from bot.errors import UsageError
from bot.model.options import Options
from bot.model.rules import DECLARATION, CommandFunction, Declaration, RuleFunction
from bot.model.subjects import SubjectKind

BUILT_IN_COMMANDS = ("help", "recheck", "explain", "skip", "unskip", "pause", "resume")


@dataclass(frozen=True)
class Rule:
    name: str
    options: type[Options]
    functions: tuple[RuleFunction, ...]
    commands: tuple[CommandFunction, ...]

    def functions_for(self, kind: SubjectKind, *, merged: bool = False) -> list[RuleFunction]:
        return [each for each in self.functions if each.takes(kind) and (merged or not each.on_merge)]


Rulebook = Mapping[str, Rule]


def find_rules(package: str = "rules") -> Rulebook:
    names = sorted(each.name for each in pkgutil.iter_modules(importlib.import_module(package).__path__))
    rulebook = {name: _load(package, name) for name in names if not name.startswith("_")}
    owners = dict.fromkeys(BUILT_IN_COMMANDS, "Usher")
    for rule in rulebook.values():
        for command in rule.commands:
            if owners.setdefault(command.name, rule.name) != rule.name:
                raise UsageError(f"rule {rule.name}: /usher {command.name} belongs to {owners[command.name]}")
    return rulebook


def _load(package: str, name: str) -> Rule:
    try:
        module = importlib.import_module(f"{package}.{name}")
        parts = pkgutil.iter_modules(getattr(module, "__path__", []), f"{module.__name__}.")
        modules = [module, *(importlib.import_module(part.name) for part in parts)]
    except Exception as error:
        raise UsageError(f"rule {name} cannot be loaded: {type(error).__name__}: {error}") from error
    declarations = [declaration for each in modules for declaration in _declarations(each)]
    models = {declaration.options for declaration in declarations}
    if len(models) != 1:
        raise UsageError(
            f"rule {name} needs a @rule or @command function, and one options model for them all"
        )
    [options] = models
    if "mode" in options.model_fields:
        raise UsageError(f"rule {name}: the option name mode is reserved")
    return Rule(
        name,
        options,
        tuple(each for each in declarations if isinstance(each, RuleFunction)),
        tuple(each for each in declarations if isinstance(each, CommandFunction)),
    )


def _declarations(module: ModuleType) -> list[Declaration]:
    own = (each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__)
    return [getattr(each, DECLARATION) for each in own if hasattr(each, DECLARATION)]
