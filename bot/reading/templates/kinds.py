"""Tell bug reports from everything else. In doubt an issue is no bug report, and is asked for nothing."""

import re
from collections.abc import Collection, Iterable, Sequence

from bot.reading.environment.statement import fold
from bot.reading.templates.evidence import ERROR_OUTPUT
from bot.reading.templates.model import Kind, Section, Template


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.VERBOSE)


# What a label, a template's name or a title's tag calls an issue. The first that fits decides.
_NAMES: dict[Kind, re.Pattern[str]] = {
    "flaky": _words(r"\bflak(?:y|ey|e|es|iness)\b|\bintermittent\ test|disabled\ test"),
    "other": _words(
        r"""\b(?:docs?|documentation|website|typo|chore|task|tracking|epic|meta|roadmap|announcement|refactor(?:ing)?
        |cleanup|pull\ request|not\ a\ bug)\b|文档"""
    ),
    "feature": _words(
        r"\b(?:feat|features?|enhancement|proposal|rfc|rfe|fr|idea|suggestion|improvement)\b|建议|需求|新功能"
    ),
    "bug": _words(
        r"\b(?:bugs?|defect|crash|regression|problem|error|failure|install(?:ation)?)\b|报错|错误|缺陷|故障|バグ|不具合"
    ),
    "question": _words(
        r"\b(?:questions?|discussion|how\ to|usage|q&a)\b|^\W*(?:type\W+)?(?:support|help)\W*$|咨询|提问|请教"
    ),
}
_AREA_LABEL = re.compile(
    r"(?:area|component|comp|module|scope|topic|feature|needs?|a|c)\s?[:/]|needs?\b|has\b"
)
_TAG = re.compile(
    r"[\[(]([^\[\]()]{1,24})[\])]|^\W*+([\w ]{1,24}?)(?:\([^()]*\))? ?(?::| - )|^\W*+(feature request)"
)
_DECLARED = re.compile(r"(?m)^[#* ]*+(?:issue )?type\b[ :*]*+\s*+(?:<b>)?([a-z/ ]{3,40}+)(?:</b>)? *+$")

_SYMPTOM = _words(
    r"""
      (?:error|exception)s?\b | \b(?:bug|crash|fail|segfault|segmentation|panic|freez|frozen|deadlock|leak|regress|corrupt)
    | \b(?:broken?|breaks|hangs?|hanging|stuck|throws?|wrong(?:ly)?|incorrect(?:ly)?|unexpected(?:ly)?|unable|oom|nan)\b
    | \b(?:can\ ?not|can'?t|could\ ?n[o']?t|won'?t|does\ ?n[o']?t|do\ ?n[o']?t\ work|did\ ?n[o']?t|isn'?t|no\ longer)\b
    | \bnot\ (?:work|found|load|show|render|defined|respond|install|start|run|display|compil|be(?:ing)?\b|supported|available)
    | \b(?:stop(?:s|ped)\ working|out\ of\ memory|no\ module|undefined|core\ dump|time[sd]\ out|illegal\ instruction)
    | 报错|出错|错误|失败|崩溃|闪退|异常|无法|不能|不了|卡死|卡住|不生效|エラー|できない|落ちる|ошибка|не\ работает|오류
    """
)
_REQUEST_TITLE = _words(
    r"""
      ^(?:please\ )?(?:add|allow|support|implement|provide|enable|expose|introduce|improve|make|consider|offer|better
        |option\ to|ability\ to|request)\b(?!\ (?:\S+\ )?(?:fail|crash|error|does|is\ ))
    | \bfeature\ request|\bwould\ be\ (?:nice|great|useful|good)|\bsupport\ for\b(?!.*\b(?:broken|fails))|希望|建议|能否
    """
)
_CHORE_TITLE = _words(
    r"""
      ^(?:refactor|remove|rename|deprecate|document|migrate|bump|clean\ ?up|drop|track|tracking|release|replace|move)\b
        (?!\ (?:\S+\ )?(?:fail|crash|error|does|is\ ))
    | \b(?:typos?|readme|docstrings?|documentation|docs|changelog|(?:broken|dead)\ links?|links?\ (?:is|are)\ (?:broken|dead))\b
    """
)
_QUESTION_TITLE = _words(
    r"""
      ^(?:how|what|where|which|when\ will|is\ (?:it|there)|are\ there|(?:can|could|should)\ (?:i|we|you)|does\ (?!not)|any\ (?:plan|way))
    | \bhow\ (?:to|do|can)\b|\bquestions?\b|如何|怎么|怎样|请问|是否|吗
    """
)
_REQUEST = _words(
    r"""
      would\ be\ (?:really\ |very\ )?(?:nice|great|useful|helpful|good|cool)|feature\ request|\b(?:i|we)(?:'d|\ would)\ (?:like|love)
    | \b(?:i|we)\ (?:propose|suggest)|nice\ to\ have|please\ (?:add|support)|希望(?:能|可以)?(?:支持|增加|添加)
    """
)
_COMPLAINT = _words(
    r"""
      \b(?:crash(?:es|ed)|segfaults|hangs|freezes|(?:it|this|build|install(?:ation)?)\ (?:fails|failed)|fails\ (?:with|to))\b
    | \b(?:get|got|getting|gives|throws|raises|see|following|this)\ (?:\w+\ ){0,2}(?:error|exception)\b
    | (?:n't|\ not)\ work|stopped\ working|(?:steps|how)\ to\ reproduce|报错|崩溃|闪退
    """
)
_TEST_NAME = re.compile(
    r"\btest_\w|\w_test\b|\btests? (?:fail|is fail|time)|\bfail(?:ing|ed) (?:unit )?test|test failure"
)
_CI_RUN = re.compile(r"jenkins|/actions/runs/|travis-ci|circleci|buildkite|//ci[.-]|\bci\b")
_SOMETIMES = re.compile(
    r"intermittent|sporadic|random(?:ly)? fail|occasional|sometimes|non-?deterministic|unstable"
)


def kind_of_template(names: Sequence[str], about: str, sections: Sequence[Section]) -> Kind:
    for name in names:
        if kind := _named(name):
            return kind
    topics = {section.topic for section in sections}
    if "reproduction" in topics or {"error", "environment"} <= topics:
        return "bug"
    return _named(about) or ("bug" if "environment" in topics else "other")


def kind_of_issue(
    title: str, own_text: str, body: str, labels: Collection[str], used: Template | None
) -> Kind:
    """`own_text` is the body without the template's words, and `used` the template that it follows."""
    title, text = fold(title).strip(), fold(own_text)
    declared = _declared_kinds(title, fold(body), labels)
    if _NAMES["flaky"].search(title) or _is_about_ci_test(title, text):
        return "flaky"
    # A template labels every issue a bug, so any other name for it was chosen on purpose.
    if other := next((kind for kind in _NAMES if kind != "bug" and kind in declared), None):
        return other
    if used and used.kind in ("feature", "question", "flaky") and "bug" not in declared:
        return used.kind
    chosen = set(map(str.casefold, labels)) - set(map(str.casefold, used.labels if used else ()))
    if "bug" in _labelled(chosen):
        return "bug"
    if worded := _worded(title, text):
        return worded
    return "bug" if "bug" in declared or (used and used.kind == "bug") else "other"


def _named(name: str) -> Kind | None:
    words = re.sub(r"[_-]", " ", fold(name))
    return next((kind for kind, pattern in _NAMES.items() if pattern.search(words)), None)


def _labelled(labels: Iterable[str]) -> set[Kind | None]:
    return {_named(label) for label in labels if not _AREA_LABEL.match(label.lower())}


def _declared_kinds(title: str, body: str, labels: Collection[str]) -> set[Kind | None]:
    tags = [tag for groups in _TAG.findall(title[:300]) for tag in groups if 0 < len(tag.split()) <= 2]
    return _labelled(labels) | {_named(name) for name in (*tags, *_DECLARED.findall(body[:2000]))}


def _is_about_ci_test(title: str, text: str) -> bool:
    return bool(_TEST_NAME.search(title) and (_CI_RUN.search(f"{title}\n{text}") or _SOMETIMES.search(title)))


def _worded(title: str, text: str) -> Kind | None:
    title = re.sub(r"^(?:\W*+\[[^\[\]]*+\])*+\W*+", "", title)
    has_output = bool(ERROR_OUTPUT.search(text))
    if _CHORE_TITLE.search(title) and not (has_output and _SYMPTOM.search(title)):
        return "other"
    if _REQUEST_TITLE.search(title):
        return "feature"
    if _QUESTION_TITLE.search(title) and not (has_output and _SYMPTOM.search(title)):
        return "question"
    if _REQUEST.search(text) and not has_output:
        return "feature"
    return "bug" if _SYMPTOM.search(title) or has_output or _COMPLAINT.search(text) else None
