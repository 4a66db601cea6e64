"""Tests of one side of an issue or pull request: a text, its author, its branches, its files."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import ClassVar, Self

from pydantic import Field, field_validator, model_validator

from bot.model.options import Abbreviated
from bot.model.subjects import PullRequest, User
from bot.reading.patterns import PathPattern, PathPatterns, Regex
from bot.reports.conditions import Words, require_a_part, says
from bot.reports.truth import Truth, opposite


def is_among(names: Iterable[str], patterns: Sequence[str]) -> bool:
    """In any case. Only `*` is special, since `dependabot[bot]` is a login."""
    wanted = [each.casefold().replace("[", "[[]").replace("?", "[?]") for each in patterns]
    return any(fnmatchcase(name.casefold(), pattern) for name in names for pattern in wanted)


class _Test(Abbreviated):
    @model_validator(mode="after")
    def _says_something(self) -> Self:
        require_a_part(self, "this test")
        return self


class TextTest(_Test):
    """A test of a title or a body. All of its parts must hold."""

    short_for: ClassVar[str] = "text"

    text: list[Words] = Field(
        [], description="It holds one of these phrases, in any case, but not inside a longer word."
    )
    matches: list[Regex] = Field([], description="A line of it matches one of these RE2 patterns.")
    shorter_than: int | None = Field(None, ge=1, description="In characters; a run of white space is one.")
    longer_than: int | None = Field(None, ge=0, description="In characters; a run of white space is one.")

    def holds(self, text: str) -> bool:
        if self.shorter_than is not None and _length(text) >= self.shorter_than:
            return False
        if self.longer_than is not None and _length(text) <= self.longer_than:
            return False
        return says(text, self.text, self.matches)


def _length(text: str) -> int:
    return len(" ".join(text.split()))


class AuthorTest(_Test):
    """A test of who opened it. All of its parts must hold."""

    short_for: ClassVar[str] = "one_of"

    one_of: list[Words] = Field([], description="Logins; `*` is a wildcard.")
    bot: bool | None = Field(None, description="Whether it is an App, such as Dependabot.")
    maintainer: bool | None = Field(None, description="Whether they have the triage role or more.")

    @field_validator("one_of")
    @classmethod
    def _as_logins(cls, names: list[str]) -> list[str]:
        if any("/" in name for name in names):
            raise ValueError("Usher cannot see who is in a team; list logins, or use {maintainer: true}")
        return [name.strip().removeprefix("@") for name in names]

    def holds(self, author: User, is_maintainer: Truth) -> Truth:
        # GitHub's pages show an App's name without the suffix.
        logins = (author.login, author.login.removesuffix("[bot]"))
        if self.bot not in (None, author.is_bot) or (self.one_of and not is_among(logins, self.one_of)):
            return False
        return self.maintainer is None or (is_maintainer if self.maintainer else opposite(is_maintainer))


class BranchTest(_Test):
    """A test of a pull request's branches. All of its parts must hold."""

    short_for: ClassVar[str] = "base"

    base: list[Words] = Field([], description="It is to be merged into one of these; `*` is a wildcard.")
    head: list[Words] = Field(
        [], description="It comes from one of these. Anyone can give a fork's branch any name."
    )

    def holds(self, pull_request: PullRequest) -> bool:
        ends = ((pull_request.base_branch, self.base), (pull_request.head_branch, self.head))
        return all(is_among([branch], patterns) for branch, patterns in ends if patterns)


class PathTest(_Test):
    """A test of the files that a pull request changes, written as in `.gitignore`. All parts must hold."""

    short_for: ClassVar[str] = "any"

    any: list[PathPattern] = Field([], description="One of its files matches.")
    only: list[PathPattern] = Field([], description="It changes some files, and all of them match.")

    def holds(self, paths: Sequence[str], *, complete: bool) -> Truth:
        if self.only and not all(map(PathPatterns(self.only).match, paths)):
            return False
        if self.any and not any(map(PathPatterns(self.any).match, paths)):
            return False if complete else None
        if self.only:
            return bool(paths) if complete else None
        return True
