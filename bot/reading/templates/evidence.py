"""Judge whether a text says what a section asks for, under whatever heading or none."""

import re
from collections.abc import Sequence

from bot.reading.environment.fields import split_label
from bot.reading.environment.statement import TREE_LINE, fold
from bot.reading.templates.lines import FENCE, Line, read_lines
from bot.reading.templates.model import Topic
from bot.reading.text import normalise

ERROR_OUTPUT = re.compile(
    r"""
      traceback\ \(most | [a-z](?:error|exception)(?::|\ in\ ) | \b(?:error|fatal|panic)(?:\[\w+\]|\ [a-z]+\d+)?\ ?:
    | ^\W*+(?:error|warning)\ in\ | segmentation\ fault | core\ dumped | check\ failed | panicked\ at | \berr!
    | undefined\ (?:reference|symbol) | illegal\ instruction | non-zero\ exit | exit\ (?:code|status)\ -?[1-9]
    | no\ such\ file | command\ not\ found | permission\ denied | no\ module\ named | exception\ in\ thread
    """,
    re.ASCII | re.VERBOSE | re.MULTILINE,
)
_ATTACHMENT = re.compile(r"!\[|<img |<video |user-attachments/|/files/\d|pastebin\.|gist\.github")
_EXAMPLE_LINK = re.compile(
    r"codesandbox|stackblitz|jsfiddle|codepen|colab\.|gist\.github|godbolt|replit|/play\b|//play\.|playground|repro"
    r"|github\.com/[\w.-]++/[\w.-]++(?:/tree/|/blob/|[\s)]|$)"
)
_CODE = re.compile(
    r"""^\ *+(?:
        (?:\$|>>>|>)\ [a-z./] | (?:import|def|const|let|var|func|fn|class|package|select|\#include)\ \S
      | from\ \S++\ import | [\w.\[\]]++\ (?::?=|<-)\ \S | [\w.]++\(.*\);?$ | <[a-z]\w*+[\ >](?!src|width)
      | (?:sudo|python3?|pip3?|npm|npx|yarn|node|cargo|go|make|cmake|git|docker|curl|mvn|bash|sh)\ [a-z./-]\S*+(?:\ \S++){0,6}$
      | \./\w
    )""",
    re.ASCII | re.VERBOSE | re.MULTILINE,
)
_STEP = re.compile(r"(?m)^ *+(?:step )?\d{1,2}[.):,] ?[^\d\s]")
_RECIPE = re.compile(
    r"to reproduce\W{1,3}\w|reproduced? (?:it |this )?(?:by|with)|复现步骤|\b(?:run|ran|running|call(?:ing)?) `"
)
_NARRATIVE = re.compile(
    r"\b(?:when(?:ever)?|after|if|while|once) (?:i|we|you|[a-z]+ing)\b|\bi (?:ran|run|tried|called)\b|时|之?后"
)
_EXPECTATION = re.compile(r"expect|should|supposed to|instead|ought|used to|rather than|应该|期望|预期")
_SELF_EVIDENT = re.compile(r"crash|hangs|freez|segfault|崩溃|闪退")
_COURTESY = re.compile(
    r"""
      thank|\bthx\b|sorry|will\ (?:do|add|try|update|check|post|provide|send|get|look)|\b(?:i|we)'ll\b|let\ me\b
    | any\ (?:update|news|progress|idea)|same\ (?:here|issue|problem)|me\ too|\bbump\b|please\ (?:help|fix|look)
    | tomorrow|\basap\b|get\ back\ to|谢谢|感谢|稍后|好的|同问
    """,
    re.ASCII | re.VERBOSE,
)
_MAIL_QUOTE = re.compile(r"(?m)^(?:On .{10,200}wrote:|-{2,20} ?(?:Original|原始邮件).{0,40})$")
_PATH_ALONE = re.compile(
    r"\s*+[\w.:~@+-]*+(?:[/\\][\w.@+-]*+)++:?|\d++ director(?:y|ies), \d++ files?|\W*+(?:tree|ls|find)\b.{0,20}"
)
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_]{2,}+")

_WORDS_OF_DESCRIPTION = 5
_WORDS_OF_SUBSTANCE = 8
_WORDS_OF_NARRATIVE = 20


def says(topic: Topic | None, lines: Sequence[Line], *, free_form: bool) -> bool:
    text = fold("\n".join(line.text for line in lines))
    has_failure = bool(ERROR_OUTPUT.search(text) or _ATTACHMENT.search(text))
    if topic == "description":
        return has_failure or _count_words(lines) >= _WORDS_OF_DESCRIPTION
    if topic == "error":
        return has_failure or bool(
            re.search(r"no error|without (?:any|an) error|silently|没有报错|\berror\W{1,3}[\"`]", text)
        )
    if topic == "expected":
        return bool(_EXPECTATION.search(text)) or (
            free_form and (has_failure or bool(_SELF_EVIDENT.search(text)))
        )
    if topic == "reproduction":
        is_told = free_form and _NARRATIVE.search(text) and _count_words(lines) >= _WORDS_OF_NARRATIVE
        return bool(is_told) or _shows_how(text)
    return False


def reply_text(reply: str) -> str:
    """A reply without what it quotes. In a code fence, `>` is a prompt."""
    unquoted = _MAIL_QUOTE.split(normalise(reply), maxsplit=1)[0]
    return "\n".join(
        line.text for line in read_lines(unquoted) if line.in_code or not re.match(r" *+>(?!>> )", line.text)
    )


def has_substance(reply: str) -> bool:
    """Whether a reply tells something, beyond thanks, a promise, a list of versions or of files."""
    lines = [
        line
        for line in read_lines(reply)
        if line.text and not (TREE_LINE.match(line.text) or _PATH_ALONE.fullmatch(line.text))
    ]
    text = fold("\n".join(line.text for line in lines))
    if ERROR_OUTPUT.search(text) or _ATTACHMENT.search(text) or _shows_how(text):
        return True
    return _count_words(lines) >= _WORDS_OF_SUBSTANCE


def _shows_how(text: str) -> bool:
    code = (match for match in _CODE.finditer(text) if not _is_incidental(text, match))
    has_link = "://" in text and _EXAMPLE_LINK.search(text)
    return bool(has_link or _RECIPE.search(text) or len(_STEP.findall(text)) >= 2 or any(code))


def _is_incidental(text: str, code: re.Match[str]) -> bool:
    """A traceback's source lines, and the commands that print versions, reproduce nothing."""
    above = text[max(0, code.start() - 80) : code.start()]
    line = text[code.start() : code.start() + 80].partition("\n")[0]
    return bool(
        re.search(r'", line \d+.*\n$', above) or re.search(r"version|diagnose|env\b|uname| -v$| : ", line)
    )


def _count_words(lines: Sequence[Line]) -> int:
    """Words in sentences that are more than courtesy. Code, labelled values and lone names are no sentences."""
    count = 0
    for line in lines:
        if line.in_code or len(line.text) < 4 or FENCE.match(line.text):
            continue
        text = fold(line.text[:2000])
        label, value = split_label(text)
        if value and len(label.split()) <= 3 and len(value.split()) <= 5 and re.search(r"\d", value):
            continue
        for clause in re.split(r"[.!?,;](?: |$)|。", text):
            words = len(_WORD.findall(clause))
            count += words if words > 2 and not _COURTESY.search(clause) else 0
        if count >= _WORDS_OF_NARRATIVE:
            break
    return count
