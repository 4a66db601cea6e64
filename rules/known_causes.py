"""Answer a report at once when a maintainer has written down its cause."""

from typing import Literal, Self

from pydantic import model_validator

from bot.api import (
    Condition,
    Context,
    FactName,
    Field,
    Issue,
    Label,
    LabelName,
    Note,
    Options,
    Outcomes,
    OwnFact,
    Skipped,
    read_report,
    require_readable,
    rule,
)

_MOST_ANSWERS = 3


class Wording(Options):
    title: str = Field(min_length=1, description="One line, shown in bold.")
    answer: str = Field(min_length=1, description="In Markdown.")


class Cause(Wording):
    when: Condition
    translations: dict[str, Wording] = Field({}, description="By two-letter language code.")
    label: LabelName | None = Field(None, description="Stays on while the report matches.")


class KnownCauses(Options):
    causes: list[Cause] = Field([], description="The first three that match are shown.")
    facts: dict[FactName, OwnFact] = Field({}, description="Facts of the project's own.")
    # These have few values; a label for each version that someone types would litter the repository.
    labels_from: list[Literal["os", "arch", "install"]] = Field([], description="Facts to show as labels.")

    @model_validator(mode="after")
    def _names_readable_facts(self) -> Self:
        require_readable([name for cause in self.causes for name in cause.when.fact_names()], self.facts)
        if set(self.labels_from) & self.facts.keys():
            raise ValueError("a fact that is defined here cannot be in labels_from")
        return self


@rule(comments="author")
async def known_causes(issue: Issue, options: KnownCauses, ctx: Context) -> Outcomes:
    if issue.author.is_bot:
        yield Skipped("A bot opened this.")
        return
    report = await read_report(issue, ctx, own_facts=options.facts)
    if report.review.kind == "feature":
        yield Skipped("This reads as a feature request.")
        return

    for name in options.labels_from:
        if fact := report.facts.get(name):
            yield Label(f"{name}: {fact.value}", color="d4c5f9")
    matching = [cause for cause in options.causes if cause.when.holds(report)]
    for cause in matching[:_MOST_ANSWERS]:
        wording = cause.translations.get(report.language, cause)
        yield Note(" ".join(wording.title.split()), wording.answer.strip())
        if cause.label:
            yield Label(cause.label)
    if not matching:
        yield Skipped("No known cause matches.")
