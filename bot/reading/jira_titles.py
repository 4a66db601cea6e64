"""Tell a change's own tickets from those that it only mentions, and write titles that name them."""

import re
from collections.abc import Collection, Sequence

from bot.reading.jira_keys import KeyMention, find_keys, title_with_key
from bot.reading.markdown import prose

_MOST_KEYS = 5

_BETWEEN_KEYS = re.compile(r"(?:[^\w\n]|\band\b|https?://\S+[/=]){0,12}", re.IGNORECASE)
_CLAIMS = re.compile(
    r"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|jira|ticket)(?: for| issue| ticket| link)?\W{0,8}(?:https?://\S+)?$",
    re.IGNORECASE,
)
_TAGS = r"(?:\s*\[[^\[\]]{0,40}\]|\s*[A-Z][A-Z0-9_]+-\d+|[\s:,.])*?"
_REVERT = re.compile(rf"{_TAGS}[\s\[(]*revert(?:s|ed|ing)?\b", re.IGNORECASE)
_BACKPORT = re.compile(
    r"\b(?:back-?port(?:s|ed)?|cherry[- ]?pick(?:s|ed)?)\b|^\s*reapply\b"
    r"|^\s*[\[(](?:branch[-_/]|release[-_/ ]|v)?\d+\.[\dx][\d.x]*[\])]",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(\{key\}|\{summary\})")
_LONGEST_TITLE = 256


def own_mentions(
    text: str, projects: Sequence[str], *, near_misses: bool = False, but: Collection[str] = ()
) -> list[KeyMention]:
    """Keys that stand together in the prose: those after "fixes" or "Jira:", or else the first ones.

    Keys at the very start come before both. Code, comments, quotations and the keys in `but` do not count.
    """
    text = prose(text, quotes=False)
    runs: list[list[KeyMention]] = []
    for mention in find_keys(text, projects):
        if mention.key in but or not (mention.exact or near_misses):
            continue
        if runs and _stand_together(text[runs[-1][-1].end : mention.start]):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    if not runs or not re.search(r"\w", text[: runs[0][0].start]):
        return runs[0] if runs else []
    claimed = (run for run in runs if _CLAIMS.search(text[max(0, run[0].start - 200) : run[0].start]))
    return next(claimed, runs[0])


def own_keys(
    text: str, projects: Sequence[str], *, near_misses: bool = False, but: Collection[str] = ()
) -> list[str]:
    """The first few distinct keys of `own_mentions`."""
    mentions = own_mentions(text, projects, near_misses=near_misses, but=but)
    return list(dict.fromkeys(mention.key for mention in mentions))[:_MOST_KEYS]


def _stand_together(between: str) -> bool:
    return len(between) < 300 and _BETWEEN_KEYS.fullmatch(between) is not None


def is_revert(title: str) -> bool:
    return _REVERT.match(title[:_LONGEST_TITLE]) is not None


def is_backport(title: str) -> bool:
    return _BACKPORT.search(title) is not None


def check_title_format(form: str) -> str:
    parts = _PLACEHOLDER.split(form.strip())
    if sorted(parts[1::2]) != ["{key}", "{summary}"] or not parts[2]:
        raise ValueError('needs {key} and {summary} once each, set apart, as in "[{key}] {summary}"')
    return form.strip()


def fits_format(title: str, form: str, keys: Sequence[str]) -> bool:
    """Further keys and tags may follow, as in `[A-1][A-2][SQL] Text` and `A-1, A-2: Text`."""
    key = "(?:" + "|".join(map(re.escape, keys)) + r")(?!\d)"
    parts = {"{key}": rf"{key}(?:\W{{1,3}}(?:and )?{key})*", "{summary}": r"[^\s:].*"}
    pattern = "".join(
        parts.get(part) or re.escape(part).replace(r"\]\ ", r"\](?: |(?=\[))")
        for part in _PLACEHOLDER.split(form)
    )
    return re.fullmatch(pattern, title.strip()) is not None


def retitled(title: str, keys: Sequence[str], projects: Sequence[str], form: str | None = None) -> str:
    """The title with these keys in place of its own, or of a placeholder, cut to GitHub's limit."""
    title = " ".join(title.split())
    # A revert quotes another title, which stays as it is.
    own = [] if is_revert(title) else own_mentions(title, projects, near_misses=True)
    summary = title_with_key(_without(title, own, keys), keys[0]).removeprefix(f"[{keys[0]}]").strip()
    form = form or "[{key}] {summary}"
    joined = ("][" if "[{key}]" in form else ", ").join(keys)
    room = _LONGEST_TITLE - len(form.replace("{key}", joined).replace("{summary}", ""))
    summary = summary if len(summary) <= room else summary[: room - 1] + "…"
    return form.replace("{key}", joined).replace("{summary}", summary).strip()


def _without(title: str, own: Sequence[KeyMention], keys: Sequence[str]) -> str:
    if not own or title[own[0].start : own[0].end] != own[0].written:
        return title
    before, after = re.sub(r"https?://\S*$", "", title[: own[0].start]), title[own[-1].end :]
    if re.search(r"[\[(【]\s*$", before):
        before, after = re.sub(r"[\[(【]\s*$", "", before), re.sub(r"^\s*[\])】]", "", after)
    elif re.search(r"\w\s+$", before) and (re.match(r"\s+\w", after) or own[0].key not in keys):
        # It is a word of the sentence.
        return before + ", ".join(each.key for each in own) + after
    return f"{before.rstrip(' :,–—-')} {after.lstrip(' :,.–—-')}".strip()
