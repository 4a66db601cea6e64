"""Settle on each fact's current value when a text, or a later one, gives several."""

from collections.abc import Iterable, Sequence

from bot.reading.environment.facts import Clue, Environment, EnvironmentFact, Strength
from bot.reading.environment.phrases import phrases
from bot.reading.environment.statement import fold

_CORRECTION = phrases(r"sorry | actually | correction | i meant? | wrong | typo | mistake", r"错了 | 更正")
_ADDITION = phrases(r"also | too | as well | tried | same | both | another | other | colleague | if", r"也")


def agree(one: str, other: str) -> bool:
    """3.11 and 3.11.4 do."""
    shorter, longer = sorted((one.casefold(), other.casefold()), key=len)
    return f"{longer}.".startswith((f"{shorter}.", f"{shorter}_"))


def is_doubtful(best: Clue, clues: Iterable[Clue]) -> bool:
    """Whether the best clue is about another setup, or an equally plain one contradicts it."""
    rivals = (each for each in clues if each.name == best.name and not each.is_elsewhere)
    return best.is_elsewhere or any(
        each.strength >= best.strength and not agree(each.value, best.value) for each in rivals
    )


def current_facts(surveys: Sequence[Environment]) -> tuple[dict[str, EnvironmentFact], frozenset[str]]:
    """The facts of a report and its replies, oldest first, and the names of those that are in doubt."""
    facts: dict[str, EnvironmentFact] = {}
    believed: dict[str, Clue] = {}
    doubtful: dict[str, bool] = {}
    for survey in surveys:
        for name, fact in survey.facts.items():
            clue, earlier, in_doubt = survey.clues[name], believed.get(name), name in survey.doubtful
            if earlier and not earlier.is_elsewhere:
                if clue.is_elsewhere or clue.strength == Strength.TRACE < earlier.strength:
                    continue
                if not agree(clue.value, earlier.value):
                    in_doubt = in_doubt or not _restates(fact, clue)
                elif not (in_doubt or doubtful[name]) and len(clue.value) <= len(earlier.value):
                    continue
            facts[name], believed[name], doubtful[name] = fact, clue, in_doubt
    return facts, frozenset(name for name in facts if doubtful[name])


def _restates(fact: EnvironmentFact, clue: Clue) -> bool:
    """Unlike "It happens on Windows too", which takes nothing back."""
    line = fold(fact.line)
    return not _ADDITION.search(line) and (
        clue.strength >= Strength.MENTION or bool(_CORRECTION.search(line))
    )
