"""Choose the tests that an issue is about.

Confirming a report makes these tests retryable, so the most deliberate source wins: the title, then
what the author accuses or lists and the pasted failures, and only then a name that is merely mentioned.
"""

import re
from collections.abc import Iterable, Iterator

from bot.reading.flaky_reports.issue import Issue, Sentence
from bot.reading.flaky_reports.spellings import Spelling, find_spellings
from bot.reading.flaky_reports.vocabulary import ALWAYS, FAILS, FLAKY, PASSES, SOMETIMES, UNSTABLE
from bot.reading.identity import TestName, lookup_key, parse_test, same_test

MOST_TESTS = 20
LONGEST_NAME = 300
_MOST_CANDIDATES = 200

_CLAUSE_END = re.compile(r";|,? (?:but|while|whereas|although|though|unlike|because|when|after|since) |但是?")
_ASIDE = re.compile(
    r"\b(?:similar to|same as|like|unlike|see|related to|cf\.?|calls?|uses?|helper|fixture|caused by|after|before)"
    r":? (?:the |in )?[`*]*$",
    re.IGNORECASE,
)
_PHRASE_IN_TITLE = re.compile(
    r"(?:\[flak[^\]]*\]:?|flak\w+(?:[ -]\w+){0,2} ?[:-]) +(?P<name>.*(?:\w should \w| [›>] ).*)",
    re.IGNORECASE,
)


def reported_tests(issue: Issue) -> tuple[TestName, ...]:
    title = list(_blamed(issue.title))
    mentioned = [(sentence, name) for sentence in issue.sentences for name in _blamed(sentence)]
    failed = list(issue.paste.failed)
    in_body = [*failed, *(name.text for _, name in mentioned if not name.is_group)][:_MOST_CANDIDATES]
    accused = [name.text for sentence, name in mentioned if _is_accused(name, sentence)]
    if certain := [name.text for name in title if not name.is_group and not name.is_guess]:
        also = [name.text for each, name in mentioned if _is_test(name) and _says_flaky(each.words)]
        chosen = [test for name in certain for test in _members(name, in_body) or [name]] + also
    else:
        chosen = (
            [test for name in title for test in _members(name.text, in_body)]
            or [
                name.text for name in title if name.is_guess and any(same_test(name.text, t) for t in in_body)
            ]
            or [*failed, *accused]
            or _phrase_in(issue.title)
            or [name.text for name in title if name.is_guess]
            or _only_one(name.text for _, name in mentioned if _is_test(name))
            or _only_one(_alone_on_a_line(issue))
            or [name.text for name in title if _stands_for_a_test(name)]
            or [name.text for each, name in mentioned if _stands_for_a_test(name) and _says_flaky(each.words)]
        )
    return _fullest(chosen, in_body)


def _blamed(sentence: Sentence) -> Iterator[Spelling]:
    """A sentence's names, but for those that it clears or only compares with."""
    for name in sentence.names:
        before = _CLAUSE_END.split(sentence.text[: name.start])[-1]
        clause = f"{before} {_CLAUSE_END.split(sentence.text[name.end :])[0]}"
        is_cleared = PASSES.search(clause) and not (FAILS.search(clause) or _says_flaky(clause))
        is_broken = ALWAYS.search(clause) and len(sentence.names) > 1
        if not is_cleared and not is_broken and not _ASIDE.search(sentence.text[: name.start][-30:]):
            yield name


def _is_test(name: Spelling) -> bool:
    return not name.is_group and not name.is_guess


def _is_accused(name: Spelling, sentence: Sentence) -> bool:
    if name.is_group or ALWAYS.search(sentence.words):
        return False
    if _says_flaky(sentence.words):
        return True
    return not name.is_guess and (sentence.opens_with_name or bool(FAILS.search(sentence.words)))


def _says_flaky(words: str) -> bool:
    says = FLAKY.search(words) or UNSTABLE.search(words) or (SOMETIMES.search(words) and FAILS.search(words))
    return bool(says) and not ALWAYS.search(words)


def _stands_for_a_test(name: Spelling) -> bool:
    """Some runners take a class, program or script for one test; none takes a spec file for one."""
    return name.is_group and not re.search(r"[._-](?:test|spec|cy)\.(?:[cm]?[jt]sx?|rb|go)\b", name.text)


def _members(group: str, tests: list[str]) -> list[str]:
    """The tests that lie in a file, module or class."""
    stem = re.sub(r"\.\w{1,5}(?::\d+)*$", "", group) if re.search(r"\.[a-z]{1,5}(?::\d+)*$", group) else group
    inside = re.compile(rf"(?<!\w){re.escape(re.split(r'[/.:]', stem)[-1] or stem)}(?:[.:#)]| [>›] )")
    return [test for test in tests if inside.search(test) and not same_test(test, group)]


def _phrase_in(title: Sentence) -> list[str]:
    phrase = _PHRASE_IN_TITLE.search(title.text)
    return [phrase["name"]] if phrase else []


def _alone_on_a_line(issue: Issue) -> Iterator[str]:
    for line in issue.paste.lines[:_MOST_CANDIDATES]:
        yield from (name.text for name in find_spellings(line) if name.text == line and _is_test(name))


def _only_one(spellings: Iterable[str]) -> list[str]:
    """With no word on which of several tests is meant, name none."""
    found = list(spellings)
    return found if len(set(map(lookup_key, found))) == 1 else []


def _fullest(chosen: list[str], others: list[str]) -> tuple[TestName, ...]:
    """One entry per test. A short name gives way to the longer spellings of it."""
    chosen = list(dict.fromkeys(chosen))[:_MOST_CANDIDATES]
    pool = [each for each in dict.fromkeys([*chosen, *others]) if len(each) <= LONGEST_NAME]
    kept: list[str] = []
    for name in chosen:
        alike = [each for each in pool if lookup_key(each) == lookup_key(name) and same_test(each, name)]
        for spelling in sorted(alike, key=len, reverse=True):
            if not any(same_test(spelling, each) for each in kept):
                kept.append(spelling)
            if len(kept) == MOST_TESTS:
                return tuple(map(parse_test, kept))
    return tuple(map(parse_test, kept))
