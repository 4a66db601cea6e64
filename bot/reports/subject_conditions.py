"""Conditions on a whole issue or pull request, which fetch no more than it takes to decide them."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from typing import Any, ClassVar, Self

from pydantic import Field

from bot.model.options import LabelName
from bot.model.subjects import PullRequest
from bot.reports.conditions import Condition, Logic, says
from bot.reports.evidence import Evidence, Need
from bot.reports.parts import AuthorTest, BranchTest, PathTest, TextTest, is_among
from bot.reports.truth import Truth, every

_FOR_PULL_REQUESTS = {
    key: f"an issue has no {what}; {key} is for pull requests alone"
    for key, what in {"branch": "branch", "paths": "changed files", "draft": "draft state"}.items()
}
_FOR_ISSUES = {"facts": "a pull request states no environment; facts is for issues alone"}


class SubjectCondition(Logic):
    """A condition on an issue or a pull request. All of its parts must hold."""

    senseless: ClassVar[dict[str, str]] = _FOR_PULL_REQUESTS | _FOR_ISSUES

    title: TextTest | None = Field(None, description="The title passes this test.")
    body: TextTest | None = Field(
        None, description="The description passes this test: all of it but HTML comments."
    )
    labels: list[LabelName] = Field([], description="It has one of these labels; `*` is a wildcard.")
    author: AuthorTest | None = Field(None, description="Whoever opened it passes this test.")

    @classmethod
    def _in_full(cls, data: Any) -> Any:
        for key, why in cls.senseless.items():
            if isinstance(data, dict) and key in data:
                raise ValueError(why)
        return super()._in_full(data)

    async def decide(self, evidence: Evidence, labels: Collection[str] | None = None) -> Truth:
        """None if it cannot be known. `labels` stand in for the subject's own."""
        shown = evidence.subject.labels if labels is None else labels
        while True:
            truth, need = await asyncio.to_thread(self._so_far, evidence, shown)
            if need is None:
                return truth
            await evidence.learn(need)

    def label_patterns(self) -> set[str]:
        return {label.casefold() for each in self.with_all_inner() for label in each.labels}

    def asked_among(self, labels: Iterable[str]) -> set[str]:
        """Those of these labels that could change its answer."""
        patterns = self.label_patterns()
        wild = [each for each in patterns if "*" in each]
        return {label for label in labels if label.casefold() in patterns or is_among([label], wild)}

    def _so_far(self, evidence: Evidence, labels: Collection[str]) -> tuple[Truth, Need | None]:
        """Whatever is true or false while things are unknown stays so once they are known."""
        own: dict[int, Truth] = {}

        def judge(part: Self) -> Truth:
            if id(part) not in own:
                own[id(part)] = every(part._parts(evidence, labels))
            return own[id(part)]

        def open_needs(part: Self) -> Iterator[Need]:
            if part._combined(judge) is None:
                yield from part._needs() if judge(part) is None else ()
                is_chosen = any(each._combined(judge) for each in part.any)
                for each in (*part.all, *(() if is_chosen else part.any), *filter(None, [part.not_])):
                    yield from open_needs(each)

        return self._combined(judge), min(set(open_needs(self)) - evidence.learned, default=None)

    def _parts(self, evidence: Evidence, labels: Collection[str]) -> Iterator[Truth]:
        if self.labels:
            yield is_among(labels, self.labels)
        if self.author:
            yield self.author.holds(evidence.subject.author, evidence.by_maintainer)
        if self.title:
            yield self.title.holds(evidence.subject.title)
        if self.body:
            yield self.body.holds(evidence.body)
        if self.text or self.matches:
            yield None if evidence.words is None else says(evidence.words, self.text, self.matches)

    def _needs(self) -> Iterator[Need]:
        if self.text or self.matches:
            yield Need.WORDS
        if self.author and self.author.maintainer is not None:
            yield Need.ROLE


class IssueCondition(Condition, SubjectCondition):
    """A condition on an issue. All of its parts must hold."""

    senseless: ClassVar[dict[str, str]] = _FOR_PULL_REQUESTS

    def _parts(self, evidence: Evidence, labels: Collection[str]) -> Iterator[Truth]:
        yield from super()._parts(evidence, labels)
        if self.facts:
            yield None if evidence.report is None else self._on_report(evidence.report)

    def _needs(self) -> Iterator[Need]:
        yield from super()._needs()
        if self.facts:
            yield Need.WORDS


class PullRequestCondition(SubjectCondition):
    """A condition on a pull request. All of its parts must hold."""

    senseless: ClassVar[dict[str, str]] = _FOR_ISSUES

    branch: BranchTest | None = Field(None, description="Its branches pass this test.")
    paths: PathTest | None = Field(None, description="The files that it changes pass this test.")
    draft: bool | None = Field(None, description="Whether it is a draft.")

    def _parts(self, evidence: Evidence, labels: Collection[str]) -> Iterator[Truth]:
        pull_request = evidence.subject
        assert isinstance(pull_request, PullRequest)
        yield self.draft in (None, pull_request.draft)
        if self.branch:
            yield self.branch.holds(pull_request)
        yield from super()._parts(evidence, labels)
        if self.paths:
            yield self.paths.holds(evidence.paths, complete=evidence.has_all_paths)

    def _needs(self) -> Iterator[Need]:
        yield from super()._needs()
        if self.paths:
            yield Need.PATHS
