"""Issues that use a flaky-test report's words and are something else."""

import re

from bot.reading.flaky_reports import vocabulary as says
from bot.reading.flaky_reports.issue import Issue
from bot.reading.flaky_reports.vocabulary import quote, words

_TAGS = re.compile(r"^(?:\[[^\]]{0,30}\]:? *|[\w/() -]{1,25}: +){0,3}(?:please )?", re.IGNORECASE)
_REQUEST_TAG = re.compile(
    r"^\W*(?:feat(?:ure)?|rfc|proposal|enhancement|idea|docs?)\b(?:\([^)]*\)| request)? ?[\]:]", re.IGNORECASE
)
_REQUEST_VERB = words(
    r"""add allow support implement provide introduce create show display detect identify track report
    surface expose document consider explore use set~?up configure automatically automate auto-\w+ enable
    integrate let avoid prevent separate split how~(?:to|do~i|can~i)~(?:mark|detect|re-?try|re-?run|find)"""
)
_WISH = words(
    r"""(?:ability|option|way|mechanism|tool(?:ing)?|script|bot|flag|support|process)~(?:to|for)
    would~be should~(?:be~able|support|allow) to~(?:detect|find|identify|track|catch|handle)""",
    "希望 建议 建議 支持 機能",
)
_TOOLING = words(
    r"""flak\w+~(?:tests?~)?(?:detect\w+|dashboard|report(?:s|er|ing)|track\w+|bot|plugin|label|tag|marker)
    flak\w+~(?:tests?~)?(?:annotation|decorator|attribute|status|count|policy|management|handling|page)
    flak\w+~(?:tests?~)?(?:quarantine|finder|retr(?:y|ies)|definition|metrics?|option|support|feature|tool)
    (?:re-?try(?:ing)?|re-?run(?:ning)?|detect\w*|reports?|shows?|counts?|treats?)~(?:\w+\W){0,2}flak\w+
    (?:tests|shown|reported|counted|treated|detected)~as~flak\w+ tracking~issue
    flak\w+~tests?~(?:are~|is~)?(?:not~)?(?:reported|shown|counted|detected|displayed|retried|marked)"""
)
_PROCESS = words(
    r"""polic(?:y|ies) guidelines? tooling (?:data|stat(?:istic)?s|metrics)~(?:on|about|for)
    flak\w+~(?:\w+~)?(?:monitoring|dashboards?|analytics) flaky~(?:suite|job|lane)s?~(?:is|are|does)~not"""
)
_IN_GENERAL = words(r"flak\w+~(?:\w+~)?(?:tests|specs) (?:test~)?flakes")
# "Add to cart test is flaky" and "Flaky test: Create user" start with a test's title, not with a wish.
_STATEMENT = words(
    r"""(?:is|are)~(?:\w+~)?flak\w+ fails~\w+ly \w+ly~fails ^\W*flak\w+~(?:\w+~)?(?:test|spec)(?=~?[\]:])"""
)
_INFRASTRUCTURE = words(
    r"""network download\w* upload\w* apt(?:-get)? mirrors? dns docker~(?:pull|hub) registry cach(?:e|ing)
    codecov coveralls install\w* checkout disk deploy\w* publish\w* lint\w* compil\w+ rate~limit\w*"""
)


def lookalike(issue: Issue) -> str | None:
    """Why the title rules out a report, if it does."""
    title = issue.title.words
    if (always := says.ALWAYS.search(title)) and not says.SOMETIMES.search(title):
        return f"a steady failure: {quote(always)}"
    if says.NAME in title:
        return None
    if tooling := _TOOLING.search(title):
        return f"about flaky-test tooling: {quote(tooling)}"
    if request := _request(title):
        return f"a request: {quote(request)}"
    if issue.paste.failed or any(says.NAME in each.words for each in issue.sentences):
        return None
    if not says.TESTS.search(title) and (thing := _INFRASTRUCTURE.search(title)):
        return f"not about a test: {quote(thing)}"
    if not issue.links_to_ci and (topic := _topic(title)):
        return f"about flaky tests in general: {quote(topic)}"
    return None


def speaks_of_tooling(sentence: str) -> bool:
    return bool(_TOOLING.search(sentence))


def _topic(title: str) -> re.Match[str] | None:
    """A report leads with its flaky tests or with the harm they do; a discussion gets to them later."""
    title = _TAGS.sub("", title)
    if says.FLAKY.search(title) and not _STATEMENT.search(title) and (process := _PROCESS.search(title)):
        return process
    general = _IN_GENERAL.search(title)
    before = title[: general.start()] if general else ""
    is_harm = says.FAILS.search(before) or says.TROUBLE.search(before) or says.CI.search(before)
    return general if len(before.split()) > 2 and not is_harm else None


def _request(title: str) -> re.Match[str] | None:
    if tag := _REQUEST_TAG.match(title):
        return tag
    if _STATEMENT.search(title):
        return None
    return _REQUEST_VERB.match(_TAGS.sub("", title)) or _WISH.search(title)
