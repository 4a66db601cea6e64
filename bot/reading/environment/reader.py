"""Gather every reader's clues, and believe the plainest for each fact."""

from collections.abc import Sequence
from itertools import chain
from typing import Protocol

from bot.reading.environment.answers import answer_clues, facts_addressed
from bot.reading.environment.conflicts import is_doubtful
from bot.reading.environment.cpu_flags import flag_clues
from bot.reading.environment.denials import facts_denied
from bot.reading.environment.facts import KNOWN_FACTS, Clue, Environment, EnvironmentFact, Strength
from bot.reading.environment.fields import read_fields
from bot.reading.environment.hardware import hardware_clues
from bot.reading.environment.project import install_clues, is_about_others, version_clues
from bot.reading.environment.statement import read_statement
from bot.reading.environment.systems import system_clues
from bot.reading.environment.tools import tool_clues
from bot.reading.environment.traces import facts_implied


class Prefilled(Protocol):
    """A template, as far as this reader cares."""

    @property
    def text(self) -> str: ...


def read_environment(
    text: str, *, template: Prefilled | None = None, project: Sequence[str] = ()
) -> dict[str, EnvironmentFact]:
    """The facts that a text states. `project` holds the names under which to look for `version`."""
    return survey_environment(text, template=template, project=project).facts


def survey_environment(
    text: str, *, template: Prefilled | None = None, project: Sequence[str] = ()
) -> Environment:
    prefilled = template.text if template else ""
    statement = read_statement(text, prefilled)
    fields = [
        each for each in read_fields(statement) if not is_about_others(statement, each, project, prefilled)
    ]
    best: dict[str, Clue] = {}
    clues: list[Clue] = []
    for clue in chain(
        *(answer_clues(statement, field) for field in fields),
        system_clues(statement),
        tool_clues(statement),
        hardware_clues(statement),
        flag_clues(statement),
        version_clues(statement, fields, project),
        install_clues(statement, fields),
    ):
        if clue.name == "version" and clue.strength is Strength.TRACE and _is_taken(clue, best):
            continue
        clues.append(clue)
        rival = best.get(clue.name)
        if rival is None or _is_better(clue, rival):
            best[clue.name] = clue
    facts = {
        name: EnvironmentFact(name, best[name].value, statement.line_at(best[name].offset))
        for name in KNOWN_FACTS
        if name in best
    }
    unasked = chain(
        facts_implied(statement, prefilled), facts_denied(statement), *map(facts_addressed, fields)
    )
    doubtful = frozenset(name for name, clue in best.items() if is_doubtful(clue, clues))
    return Environment(facts, frozenset(chain(facts, unasked)), doubtful, best)


def _is_taken(clue: Clue, best: dict[str, Clue]) -> bool:
    """A version with no name beside it is not the project's if it is known to be a tool's."""
    return any(clue.value == other.value for other in best.values())


def _is_better(clue: Clue, rival: Clue) -> bool:
    # "CUDA 9" in a sentence and "9.0" in a log agree, and the longer says more.
    if clue.value.startswith(rival.value + ".") and "." not in rival.value:
        return True
    return (clue.strength, -clue.offset) > (rival.strength, -rival.offset)
