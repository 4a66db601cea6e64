"""Read just enough of a GitHub Actions `if:` to know when a job certainly does not run."""

import re

_LONGEST = 2000
_EVENT = re.compile(r"github\.event_name *([=!])= *'(\w+)'")
# A pull request runs on refs/pull/N/merge.
_BRANCH_OR_TAG = re.compile(
    r"github\.ref *== *(?:format\()?'refs/(?:heads|tags)/.*"
    r"|(?:startswith|contains)\( *github\.ref *, *'refs/(?:heads|tags)[^']*' *\)"
    r"|github\.ref_name *== *'[^'/]+'"
    r"|github\.ref_type *== *'tag'"
)


def rules_out(condition: str, event: str) -> bool:
    """True only if the condition is false for every run that this event starts."""
    text = " ".join(condition.lower().split()).removeprefix("${{").removesuffix("}}")
    return len(text) <= _LONGEST and text.count("(") < 50 and "${{" not in text and _is_false(text, event)


def _is_false(text: str, event: str) -> bool:
    text = text.strip()
    if len(choices := _split(text, "||")) > 1:
        return all(_is_false(each, event) for each in choices)
    if len(demands := _split(text, "&&")) > 1:
        return any(_is_false(each, event) for each in demands)
    if text.startswith("(") and text.endswith(")"):
        return _is_false(text[1:-1], event)
    if found := _EVENT.fullmatch(text):
        return (found[2] == event) != (found[1] == "=")
    return text == "false" or (event == "pull_request" and _BRANCH_OR_TAG.fullmatch(text) is not None)


def _split(text: str, operator: str) -> list[str]:
    parts, start, depth = [], 0, 0
    for token in re.finditer(r"'[^']*'|[()]|&&|\|\|", text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == operator and depth == 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [*parts, text[start:]]
