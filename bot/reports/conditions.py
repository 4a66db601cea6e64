"""Conditions that a maintainer writes on a report's text and facts.

What a report does not state is unknown, not false: `not: {facts: {os: windows}}` does not hold for one
that names no system.
"""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from bot.model.options import Abbreviated, Options
from bot.reading.patterns import Regex, is_found
from bot.reports.report import FactName, Report
from bot.reports.truth import Truth, every, opposite, some
from bot.reports.vocabulary import spelled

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


class FactTest(Abbreviated):
    """A test of one fact. What a report does not state is unknown, so only `stated` can hold for it."""

    short_for: ClassVar[str] = "one_of"

    one_of: list[Annotated[Words, AfterValidator(_value_or_range)]] = Field(
        [],
        description="Values, such as `windows` or `3.10` (which 3.10.4 meets), or ranges such as "
        '`">=3.8, <3.11"`, `3.8+` or `3.8-3.10`. `<=3.7` includes 3.7.9.',
    )
    has: list[Words] = Field([], description="Words that its value has, all of them.")
    lacks: list[Words] = Field([], description="Words of which its value has none.")
    stated: bool | None = Field(None, description="Whether the report states it at all.")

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
        return every(
            [
                self.stated is not False,
                all(word.casefold() in words for word in self.has),
                not any(word.casefold() in words for word in self.lacks),
                some(_fits(value, each) for each in self.one_of) if self.one_of else True,
            ]
        )


class Logic(Options):
    """What every kind of condition has."""

    text: list[Words] = Field(
        [],
        description="The author's own words hold one of these phrases, in any case, but not inside a longer "
        "word. Those are the title, the text and, on an issue, their replies, without the template's lines.",
    )
    matches: list[Regex] = Field([], description="A line of those words matches one of these RE2 patterns.")
    all: list[Self] = Field([], description="Each of these holds.")
    any: list[Self] = Field([], description="One of these holds.")
    not_: Self | None = Field(None, alias="not", description="This does not hold.")

    @classmethod
    def _in_full(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return super()._in_full(data)
        # `any: {text: a, facts: b}` reads as a choice between the two, not as one condition.
        unlisted = (joint for joint in ("all", "any") if isinstance(data.get(joint), dict))
        return data | {joint: [{key: part} for key, part in data[joint].items()] for joint in unlisted}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        require_a_part(self, "a condition")
        return self

    def with_all_inner(self) -> Iterator[Self]:
        yield self
        for each in (*self.all, *self.any, *filter(None, [self.not_])):
            yield from each.with_all_inner()

    def _combined(self, own: Callable[[Self], Truth]) -> Truth:
        """`own` judges a condition apart from its all, any and not."""

        def parts() -> Iterator[Truth]:
            yield own(self)
            yield from (each._combined(own) for each in self.all)
            if self.any:
                yield some(each._combined(own) for each in self.any)
            if self.not_:
                yield opposite(self.not_._combined(own))

        return every(parts())


class Condition(Logic):
    """A condition on a bug report. All of its parts must hold."""

    facts: dict[FactName, FactTest] = Field({}, description="Each of these facts passes its test.")

    @field_validator("facts")
    @classmethod
    def _in_each_facts_terms(cls, tests: dict[str, FactTest]) -> dict[str, FactTest]:
        return {name: test.spelled_for(name) for name, test in tests.items()}

    def holds(self, report: Report) -> bool:
        return self._combined(lambda each: each._on_report(report)) is True

    def fact_names(self) -> Iterator[str]:
        return (name for each in self.with_all_inner() for name in each.facts)

    def _on_report(self, report: Report) -> Truth:
        facts = (
            test.holds(report.facts[name].value if name in report.facts else None)
            for name, test in self.facts.items()
        )
        return says(report.text, self.text, self.matches) and every(facts)


def require_a_part(test: Options, what: str) -> None:
    """A test of nothing would hold for everything."""
    fields = type(test).model_fields
    if all(getattr(test, name) in (None, [], {}) for name in fields):
        raise ValueError(
            f"{what} needs one of {', '.join(each.alias or name for name, each in fields.items())}"
        )


def says(text: str, phrases: Sequence[str], patterns: Sequence[str]) -> bool:
    """One of the phrases, if there are any, and one of the patterns, if there are any."""
    has_phrase = not phrases or any(_has_phrase(_folded_report(text), each) for each in phrases)
    return has_phrase and (not patterns or is_found(patterns, text))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


# Many conditions look at the same long text.
_folded_report = lru_cache(4)(_folded)


def _has_phrase(folded_text: str, phrase: str) -> bool:
    """Not inside a longer word: "OOM" is not in "Zoom". Chinese has no such boundaries."""
    wanted = _folded(phrase)
    before, after = (r"(?<![a-z0-9_])", r"(?![a-z0-9_])")
    starts, ends = (each.isascii() and each.isalnum() for each in (wanted[:1], wanted[-1:]))
    return re.search(before * starts + re.escape(wanted) + after * ends, folded_text) is not None


def _fits(value: str, wanted: str) -> Truth:
    bounds = _BOUND.findall(wanted if wanted.lstrip().startswith(tuple("<>=!")) else "")
    if re.fullmatch(r"\d+(\.\d+)*", wanted):
        bounds = [("=", wanted)]
    if not bounds:
        return _has_phrase(_folded(value), wanted)
    found = re.match(r"v?(\d{1,9}(?:\.\d{1,9})*)", value)
    return every(_within(found[1], *bound) for bound in bounds) if found else None


def _within(version: str, sign: str, bound: str) -> Truth:
    """To the bound's own precision: 3.7.1 is 3.7, and so not above it. Whether 3 is below 3.8 is unknown."""
    given, limit = ([int(part) for part in each.split(".")] for each in (version, bound))
    if len(given) < len(limit) and given == limit[: len(given)]:
        is_lowest = not any(limit[len(given) :])
        return sign == ">=" if is_lowest and sign in (">=", "<") else None
    return bool(_COMPARISONS[sign](given[: len(limit)], limit))
