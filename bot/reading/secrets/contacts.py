"""Phone and chat numbers. Digits alone prove nothing, so the words before them must say what they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.reading.secrets.values import Span

_APPS = {
    "QQ": ("qq", "扣扣"),
    "WeChat": ("wechat", "weixin", "微信", "vx", "wx", "v信"),
    "WhatsApp": ("whatsapp",),
    "Telegram": ("telegram", "电报"),
}
_PHONES = ("phone", "telephone", "cellphone", "电话", "電話", "手机号", "手機號")
# These also name a device, a notebook's cell or an address, so the number must look like a phone's.
_MAYBE_PHONES = ("tel", "mobile", "cell", "手机", "手機", "contact", "call me", "text me", "reach me", "联系")

_LINK = (
    r"(?P<link>(?:[ _]?(?:number|no\b\.?|id\b|account|handle|username|me\b|号码|號碼|号|號|账号|帐号|方式|我))?"
    r"[ \t*`\"']{0,4}(?:is |at |on |是|为|為)?[:#]?[ \t*`\"']{0,8}+)"
)
_NUMBER = r"(?P<number>(?:\+|\(\+?[0-9]{1,4}\) ?)?[0-9]++(?:(?:[-. ]| ?\([0-9]{1,4}\) ?)[0-9]{2,}+){0,5}+)"
_HANDLE = r"(?P<handle>@?[a-z][a-z0-9_-]{4,31}+)"
_END = r"(?![a-z0-9_@*/%=]|[-.:][a-z0-9*]|\([a-z)]| ?(?:ms|bytes|[kmg]b)\b)"


class _Label(NamedTuple):
    word: str
    app: str
    pattern: re.Pattern[str]


def _label(word: str, app: str = "") -> _Label:
    # The boundary follows the word, so that `re` can search for a literal.
    boundary = rf"(?<![a-z0-9/.-]{word})" if word.isascii() else ""
    value = f"(?:{_NUMBER}|{_HANDLE})" if app in ("WeChat", "Telegram") else _NUMBER
    return _Label(word, app, re.compile(word + boundary + _LINK + value + _END, re.ASCII))


_LABELS = [
    *(_label(word, app) for app, words in _APPS.items() for word in words),
    *(_label(word) for word in (*_PHONES, *_MAYBE_PHONES)),
]

_NOT_DIGITS = re.compile(r"[^0-9]")
_CHINESE_MOBILE = re.compile(r"(?:86[- ]?)?1[3-9][0-9](?:[- ]?[0-9]{4}){2}")
_DIALLED = re.compile(r"[+(].*|[0-9]{3}[-.][0-9]{3}[-.][0-9]{4}|0[0-9]{2,3}-[0-9]{7,8}")
_DATE = r"(?:19|20)[0-9]{2}[-. ]?(?:0[1-9]|1[0-2])[-. ]?[0-3][0-9](?:[-. ]?[0-9]{2})*"
_DATE_OR_TIME = re.compile(rf"{_DATE}|[0-9]{{2}}-[0-9]{{2}}-20[0-9]{{2}}|1[0-9]{{9}}(?:[0-9]{{3}})?")
_DAY = re.compile(r"20[0-3][0-9](?:0[1-9]|1[0-2])[0-3][0-9]")
_MADE_UP = re.compile(r"123456|2345678|7654321|([0-9])\1{5}|13800138000|^1?(?:[0-9]{3})?555[0-9]{4}$|^1?555")
_SHARED = re.compile(r"群|公众号|官方|客服|频道|\b(?:group|channel|community|join|official|us|our|hotline)\b")
_GROUP_AFTER = re.compile(r" ?\(?(?:群|[交流官方用户]{2,4}群|group\b)")
_MINE = re.compile(r"(?:\bmy|\bme (?:on|via|at)|我的?|本人|个人|加|联系(?:方式)?:?) ?$")
_NAMES_ACCOUNT = re.compile(r"id|account|handle|username|号|號")
_NO_ACCOUNT = re.compile(
    r"bot$|xxx|123456|^@?(?:your|user|test|example|android|ios|iphone|ipad|mac|win|linux|ubuntu|harmony|ver"
    r"|v[0-9]|sdk|api|app|wx[0-9a-f]{16}|gh_|undefined|unknown|string|latest|wechat|weixin|telegram|open_?id)"
)
_WINDOW = 30


def contacts(folded: str) -> Iterator[Span]:
    for label in _LABELS:
        if label.word in folded:
            for match in label.pattern.finditer(folded):
                group = "number" if match["number"] else "handle"
                is_contact = _is_number if match["number"] else _is_handle
                if is_contact(label, match) and not _is_shared(match):
                    yield Span(*match.span(group), "chat" if label.app else "phone", label.app)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _WINDOW) : match.start()].rpartition("\n")[2]


def _is_shared(match: re.Match[str]) -> bool:
    """A project's group or help line is published on purpose."""
    before = _before(match)
    if _GROUP_AFTER.match(match.string, match.end()):
        return True
    return bool(_SHARED.search(before)) and (before.endswith("加") or not _MINE.search(before))


def _is_number(label: _Label, match: re.Match[str]) -> bool:
    number = match["number"]
    digits = _NOT_DIGITS.sub("", number)
    if not 5 <= len(digits) <= 15 or _MADE_UP.search(digits):
        return False
    if label.app == "QQ":
        return number == digits and len(digits) <= 11 and digits[0] != "0" and not _DAY.fullmatch(digits)
    if len(digits) < 7:
        return False
    if _CHINESE_MOBILE.fullmatch(number) or _DIALLED.fullmatch(number):
        return label.word not in ("vx", "wx") or "." not in number
    if label.word in _PHONES or label.app == "WhatsApp" or _MINE.search(_before(match)):
        return "." not in number and "id" not in match["link"] and not _DATE_OR_TIME.fullmatch(number)
    return False


def _is_handle(label: _Label, match: re.Match[str]) -> bool:
    handle, link = match["handle"], match["link"]
    if _NO_ACCOUNT.search(handle) or link.startswith("_") or (not link and label.word.isascii()):
        return False
    is_mine = bool(_MINE.search(_before(match)))
    if handle.startswith("@"):
        return is_mine or ":" in link or bool(_NAMES_ACCOUNT.search(link))
    has_digits = sum(map(str.isdigit, handle)) >= 2 or handle.startswith("wxid_")
    # A plain word may be the rest of a sentence: "my WeChat is broken".
    if is_mine:
        return has_digits or (":" in link and _ends_line(match)) or "号" in link
    if label.word in ("vx", "wx") or label.app == "Telegram":
        return False
    if _NAMES_ACCOUNT.search(link):
        return has_digits or (":" in link and _ends_line(match))
    return has_digits and ":" in link


def _ends_line(match: re.Match[str]) -> bool:
    return match.string[match.end() : match.end() + 2].strip(" `.。")[:1] in ("", "\n", "\r", ",")
