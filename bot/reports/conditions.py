"""Conditions that a maintainer writes on a report's text and facts.

What a report does not state is unknown, not false: `not: {facts: {os: windows}}` does not hold for one
that names no system.
"""

import operator
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from bot.model.options import Options
from bot.reading.patterns import Regex, is_found
from bot.reports.report import FactName, Report
from bot.reports.vocabulary import spelled

Truth = bool | None
Words = Annotated[str, Field(min_length=1)]

_BOUND = re.compile(r"\s*(<=|>=|<|>|==?|!=)\s*v?(\d+(?:\.\d+)*)\s*,?")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}


def _value_or_range(text: str) -> str:
    if text.lstrip().startswith(tuple("<>=!~^")) and _BOUND.sub("", text).strip():
        raise ValueError('a range of versions looks like ">=3.8, <3.11"')
    return text


class FactTest(Options):
    """Written as one value or range, as a list of them, or in full."""

    one_of: list[Annotated[Words, AfterValidator(_value_or_range)]] = Field(
        [], description="Values or ranges."
    )
    has: list[Words] = Field([], description="Words that its value has, all of them.")
    lacks: list[Words] = Field([], description="Words of which its value has none.")
    stated: bool | None = Field(None, description="Whether the report states it at all.")

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, data: Any) -> Any:
        return (
            {"one_of": [data]}
            if isinstance(data, str)
            else {"one_of": data}
            if isinstance(data, list)
            else data
        )

    def spelled_for(self, fact: str) -> Self:
        if self.one_of in (["true"], ["false"]):
            return self.model_copy(update={"one_of": [], "stated": self.one_of == ["true"]})
        words = {
            part: [spelled(fact, each) for each in getattr(self, part)] for part in ("one_of", "has", "lacks")
        }
        return self.model_copy(update=words)

    def holds(self, value: str | None) -> Truth:
        if value is None:
            return None if self.stated is None else not self.stated
        words = set(re.split(r"[\s,]+", value.casefold()))
        return _all(
            [
                self.stated is not False,
                all(word.casefold() in words for word in self.has),
                not any(word.casefold() in words for word in self.lacks),
                _any(_fits(value, each) for each in self.one_of) if self.one_of else True,
            ]
        )


class Condition(Options):
    """All of its parts must hold."""

    text: list[Words] = Field([], description="The report has one of these phrases, in any case.")
    matches: list[Regex] = Field([], description="A line of it matches one of these patterns.")
    facts: dict[FactName, FactTest] = Field({}, description="Each of these facts passes its test.")
    all: list["Condition"] = Field([], description="Each of these holds.")
    any: list["Condition"] = Field([], description="One of these holds.")
    not_: "Condition | None" = Field(None, alias="not", description="This does not hold.")

    @field_validator("facts")
    @classmethod
    def _in_each_facts_terms(cls, tests: dict[str, FactTest]) -> dict[str, FactTest]:
        return {name: test.spelled_for(name) for name, test in tests.items()}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text or self.matches or self.facts or self.all or self.any or self.not_):
            raise ValueError("a condition needs one of text, matches, facts, all, any and not")
        return self

    def holds(self, report: Report) -> bool:
        return self._truth(report) is True

    def fact_names(self) -> Iterator[str]:
        yield from self.facts
        for part in (*self.all, *self.any, *filter(None, [self.not_])):
            yield from part.fact_names()

    def _truth(self, report: Report) -> Truth:
        parts = [
            test.holds(report.facts[name].value if name in report.facts else None)
            for name, test in self.facts.items()
        ]
        parts += [each._truth(report) for each in self.all]
        if self.text:
            text = _folded(report.text)
            parts.append(_any(_has_phrase(text, phrase) for phrase in self.text))
        if self.matches:
            parts.append(is_found(self.matches, report.text))
        if self.any:
            parts.append(_any(each._truth(report) for each in self.any))
        if self.not_:
            denied = self.not_._truth(report)
            parts.append(None if denied is None else not denied)
        return _all(parts)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _has_phrase(folded_text: str, phrase: str) -> bool:
    """Not inside a longer word: "OOM" is not in "Zoom". Chinese has no such boundaries."""
    wanted = _folded(phrase)
    before, after = (r"(?<![a-z0-9_])", r"(?![a-z0-9_])")
    starts, ends = (each.isascii() and each.isalnum() for each in (wanted[:1], wanted[-1:]))
    return re.search(before * starts + re.escape(wanted) + after * ends, folded_text) is not None


def _all(parts: Iterable[Truth]) -> Truth:
    found = set(parts)
    return False if False in found else None if None in found else True


def _any(parts: Iterable[Truth]) -> Truth:
    found = set(parts)
    return True if True in found else None if None in found else False


def _fits(value: str, wanted: str) -> Truth:
    bounds = _BOUND.findall(wanted if wanted.lstrip().startswith(tuple("<>=!")) else "")
    if re.fullmatch(r"\d+(\.\d+)*", wanted):
        bounds = [("=", wanted)]
    if not bounds:
        return _has_phrase(_folded(value), wanted)
    found = re.match(r"v?(\d{1,9}(?:\.\d{1,9})*)", value)
    return _all(_within(found[1], *bound) for bound in bounds) if found else None


def _within(version: str, sign: str, bound: str) -> Truth:
    """To the bound's own precision: 3.7.1 is 3.7, and so not above it. Whether 3 is below 3.8 is unknown."""
    given, limit = ([int(part) for part in each.split(".")] for each in (version, bound))
    if len(given) < len(limit) and given == limit[: len(given)]:
        is_lowest = not any(limit[len(given) :])
        return sign == ">=" if is_lowest and sign in (">=", "<") else None
    return bool(_COMPARISONS[sign](given[: len(limit)], limit))
