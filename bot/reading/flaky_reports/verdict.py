"""Decide whether an issue reports a flaky test, and say by which words."""

import re

from bot.reading.flaky_reports import vocabulary as says
from bot.reading.flaky_reports.issue import Issue, Sentence

_NEARBY = 100

_TAGS = r"(?:\[[^\]]{0,30}\]:? *|[\w/() -]{1,25}: +){0,3}"
_REQUEST = re.compile(
    rf"""^\W*(?:feat(?:ure)?|rfc|proposal|enhancement|idea|docs?|fr)\b(?:\([^)]*\)|\ request)?\ ?[\]:]
    | ^{_TAGS.replace(" ", "[ ]")}(?:please\ )?(?:add|allow|support|implement|provide|introduce|create|build|show
        |display|detect|identify|track|report|surface|expose|document|consider|explore|use|set\ ?up|configure
        |automatically|auto-\w+|enable|integrate|option|ability|how\ (?:to|do\ i|can\ i)\ (?:mark|detect|retry|find))
        \ (?!tests?\ (?:is|are|fail|flak))
    | \b(?:ability|option|way|mechanism|tool(?:ing)?|script|bot|flag|support)\ (?:to|for)\b
    | \b(?:would\ be|should\ (?:be\ able|support|allow)|to\ (?:detect|find|identify|track|catch))\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TOOLING = re.compile(
    r"""flak\w+[ -](?:tests?[ -])?(?:detect\w+|dashboard|report(?:s|er|ing)|track\w+|bot|plugin|label|tag|marker
        |annotation|decorator|attribute|status|count|rate|policy|management|handling|quarantine|analy\w+|finder
        |retr(?:y|ies)|definition|metrics?|option|package|support|feature)\b
    | \b(?:re-?try(?:ing)?|re-?run(?:ning)?|detect\w*|reports?|reported|shows?|shown|counts?|counted|treat\w*)
        \ (?:\w+\ ){0,2}flak
    | \btests\ as\ flak | \btracking\ issue\b""",
    re.VERBOSE | re.IGNORECASE,
)
_INFRASTRUCTURE = re.compile(
    r"\b(?:network|download\w*|upload\w*|apt(?:-get)?|mirrors?|dns|docker (?:pull|hub)|registry|cach(?:e|ing)"
    r"|codecov|coveralls|install\w*|checkout|disk|deploy\w*|publish\w*|release|lint\w*|compil\w+|rate.limit\w*)\b",
    re.IGNORECASE,
)
_BUILDS = re.compile(
    r"\b(?:builds?|jobs?|pipelines?|workflows?|checks?|suites?|nightly|testing)\b", re.IGNORECASE
)
_FLAKE_TAG = re.compile(
    r"^\W*(?:(?:ci|test|e2e)[ :/-]+)?(?:flake|flake?y)\W*?[\]:]|\bde-?flak", re.IGNORECASE
)
_NIX = re.compile(r"\bnix|\bhome-manager\b|\bdevshell\b", re.IGNORECASE)
_DISABLED = re.compile(rf"DISABLED (?:{says.NAME}|test)")
_HYPOTHETICAL = re.compile(r"\b(?:if|suppose|would|could|might|avoid|prevent|imagine)\b", re.IGNORECASE)
# What makes a test fail every time: a version, a platform, a change.
_CAUSE = re.compile(
    r"\b(?:since|after|due to|because|caused by|when|with|without|regression|broken|upgrad\w+|bump\w*|packag\w+"
    r"|s390x?|ppc\w*|aarch64|arm\w*|i[36]86|riscv\w*|mips\w*|32.bit|endian|musl|fedora|debian|gentoo|alpine)\b",
    re.IGNORECASE,
)
_FILLER = re.compile(
    rf"{says.NAME}|\[[^\]]*\]|@.*|^[\w/.-]+:|\b(?:in|on|the|is|are|and|at|of|for|unit|master|main|nightly)\b",
    re.IGNORECASE,
)
_FROM_CI_TITLE = "the title names a test, and the body shows it failing in CI"


def judge(issue: Issue) -> tuple[bool, str]:
    title = issue.title
    names_a_test = any(not name.is_guess for name in title.names)
    if always := says.ALWAYS.search(title.words):
        if not says.SOMETIMES.search(title.words):
            return False, f"a steady failure: {_quote(always)}"
    if not names_a_test and (request := _REQUEST.search(title.words) or _TOOLING.search(title.words)):
        return False, f"a request, or about tooling: {_quote(request)}"
    if not says.TESTS.search(title.words) and (thing := _INFRASTRUCTURE.search(title.words)):
        if not issue.paste.failed and not any(_accuses_by_name(each) for each in issue.sentences):
            return False, f"not about a test: {_quote(thing)}"
    if evidence := _in_title(issue) or _in_body(issue):
        return True, evidence
    if steady := _anywhere(says.ALWAYS, issue):
        return False, f"a steady failure: {_quote(steady)}"
    if _DISABLED.match(title.words):
        return True, '"DISABLED" and a test in the title'
    if names_a_test and _is_bare_ci_failure(issue):
        return True, _FROM_CI_TITLE
    return False, "nothing says that a test fails only at times"


def _in_title(issue: Issue) -> str | None:
    words = issue.title.words
    flaky = None if _is_about_nix(issue) else says.FLAKY.search(words)
    subject = says.TESTS.search(words) or says.CI.search(words)
    if flaky and (
        subject or _FLAKE_TAG.search(words) or issue.title.names and _shows_tests(issue, or_is_bare=True)
    ):
        return _quote(flaky)
    cue = _quote(flaky) if flaky else _chance(words)
    if cue and (subject or _shows_tests(issue)):
        return cue
    if (
        subject
        and (stabilise := says.STABILISE.search(words))
        and (len(words.split()) <= 4 or _in_body(issue))
    ):
        return _quote(stabilise)
    return None


def _in_body(issue: Issue) -> str | None:
    """The body decides when the title is about tests; under any other title it must be explicit."""
    title = issue.title.words
    about_tests = bool(says.TESTS.search(title) or says.CI.search(title))
    about_failure = bool(issue.paste.failed) or (issue.links_to_ci and bool(says.FAILS.search(title)))
    nix = _is_about_nix(issue)
    for index, sentence in enumerate(issue.sentences):
        words = sentence.words
        if sentence.is_unticked or words.endswith("?") and not sentence.names or says.ALWAYS.search(words):
            continue
        if _HYPOTHETICAL.search(words) and not says.RERUN.search(words) and not sentence.names:
            continue
        flaky = None if nix or _TOOLING.search(words) else says.FLAKY.search(words)
        cue = _quote(flaky) if flaky else _chance(words)
        of_tests = bool(says.TESTS.search(words))
        if about_tests or about_failure:
            is_failing = about_failure or issue.title.names or says.FAILS.search(title)
            if is_failing and (cue := cue or _circumstance(words)):
                return cue
            if cue and (of_tests or says.CI.search(words)):
                return cue
        elif cue and (_accuses_by_name(sentence) or (of_tests and index < 3 and _is_in_ci(issue, words))):
            return cue
    return None


def _chance(words: str) -> str | None:
    """Words for failing by chance, other than "flaky" itself."""
    if both := _together(says.SOMETIMES, says.FAILS, words):
        return both
    for subject in (says.TESTS, says.CI):
        if _together(says.UNSTABLE, subject, words, within=25) and (unstable := says.UNSTABLE.search(words)):
            return _quote(unstable)
    if says.FAILS.search(words) and (says.TESTS.search(words) or says.CI.search(words)):
        return _together(says.RERUN, says.RECOVERS, words)
    return None


def _circumstance(words: str) -> str | None:
    """Signs that count only when the issue is plainly about a failing test."""
    if unrelated := says.UNRELATED.search(words):
        return _quote(unrelated)
    if re.search(r"(?i)\b(?:happen|occur|seen?|reproduc)", words) and (
        sometimes := says.SOMETIMES.search(words)
    ):
        return _quote(sometimes)
    return _together(says.RERUN, says.RECOVERS, words)


def _is_bare_ci_failure(issue: Issue) -> bool:
    """A title that is a test's name, and a run in which it failed, with no cause given."""
    words = issue.title.words
    rest = _FILLER.sub(" ", words)
    for known in (says.FAILS, says.TESTS, says.CI):
        rest = known.sub(" ", rest)
    if not issue.links_to_ci or re.search(r"\w", rest):
        return False
    if any(_CAUSE.search(each.words) and says.FAILS.search(each.words) for each in issue.sentences):
        return False
    return bool(issue.paste.failed) or issue.paste.has_trace or not says.FAILS.search(words) or "CI" in words


def _shows_tests(issue: Issue, *, or_is_bare: bool = False) -> bool:
    """Does the body show that a title with no word for tests is about them?"""
    if issue.paste.failed or issue.links_to_ci or (or_is_bare and len(issue.title.words.split()) <= 4):
        return True
    return any(
        says.TESTS.search(each.words) and (says.FAILS.search(each.words) or says.FLAKY.search(each.words))
        for each in issue.sentences[:5]
    )


def _accuses_by_name(sentence: Sentence) -> bool:
    return says.NAME in sentence.words and bool(says.FLAKY.search(sentence.words) or _chance(sentence.words))


def _is_in_ci(issue: Issue, words: str) -> bool:
    return issue.links_to_ci or bool(says.CI.search(words) or _BUILDS.search(words))


def _is_about_nix(issue: Issue) -> bool:
    sentences = (issue.title, *issue.sentences)
    return any(_NIX.search(each.text) for each in sentences) and not any(
        re.search(r"(?i)flak(?:e?y|i)", each.words) for each in sentences
    )


def _anywhere(pattern: re.Pattern[str], issue: Issue) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(each.words) for each in issue.sentences)), None)


def _together(a: re.Pattern[str], b: re.Pattern[str], words: str, within: int = _NEARBY) -> str | None:
    for first in a.finditer(words):
        if second := b.search(words, max(0, first.start() - within), first.end() + within):
            return f"{_quote(first)} and {_quote(second)}"
    return None


def _quote(match: re.Match[str]) -> str:
    return f'"{match[0].strip()[:40]}"'
