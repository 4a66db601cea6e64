"""Phone and chat numbers. Digits alone prove nothing, so the words before them must say what they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.reading.secrets.values import Span, is_made_up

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
    r"(?P<link>(?:[ _]?(?:number|no\b\.?|id\b|account|handle|username|me\b"
    r"|号码|號碼|号|號|账号|帐号|方式|我))?"
    r"[ \t*`\"']{0,4}+(?:is |at |on |是|为|為)?[:#]?[ \t*`\"']{0,8}+)"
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
_MADE_UP = re.compile(r"123456|2345678|7654321|000000|111111|888888|999999|13800138000")
_FICTIONAL = re.compile(r"1?(?:[0-9]{3})?555[0-9]{4}$|1?555[0-9]{7}$")
_SHARED = re.compile(r"群|公众号|官方|客服|频道|group|channel|community|join |official|hotline| us | our ")
_GROUP_AFTER = re.compile(r" ?\(?(?:群|[交流官方用户]{2,4}群|group\b)")
_MINE = (" my", " me on", " me via", " me at", "我", "我的", "本人", "个人", "加", "联系", "联系方式")
_NAMES_ACCOUNT = re.compile(r"id|account|handle|username|号|號")
_NO_ACCOUNT = re.compile(
    r"@?(?:your|user|test|example|android|ios|iphone|ipad|mac|win|linux|ubuntu|harmony|ver"
    r"|v[0-9]|sdk|api|app|wx[0-9a-f]{16}|gh_|undefined|unknown|string|latest|wechat|weixin|telegram|open_?id)"
)
_WINDOW = 30


def contacts(folded: str) -> Iterator[Span]:
    for label in _LABELS:
        if label.word in folded:
            for match in label.pattern.finditer(folded):
                group, is_contact = ("number", _is_number) if match["number"] else ("handle", _is_handle)
                if is_contact(label, match) and not _is_shared(match):
                    yield Span(match.start(group), match.end(), "chat" if label.app else "phone", label.app)


def _before(match: re.Match[str]) -> str:
    start = match.start()
    return " " + match.string[start - _WINDOW if start > _WINDOW else 0 : start].rpartition("\n")[2]


def _is_mine(before: str) -> bool:
    return before.rstrip(" :*").endswith(_MINE)


def _is_shared(match: re.Match[str]) -> bool:
    """A project's group or help line is published on purpose."""
    before = _before(match)
    if _GROUP_AFTER.match(match.string, match.end()):
        return True
    return _SHARED.search(before) is not None and (before.endswith("加") or not _is_mine(before))


def _is_number(label: _Label, match: re.Match[str]) -> bool:
    number = match["number"]
    digits = number if number.isdigit() else _NOT_DIGITS.sub("", number)
    if not 5 <= len(digits) <= 15 or _MADE_UP.search(digits):
        return False
    if label.app == "QQ":
        return number == digits and len(digits) <= 11 and digits[0] != "0" and not _DAY.fullmatch(digits)
    if len(digits) < 7 or (_FICTIONAL.match(digits) and not _CHINESE_MOBILE.fullmatch(number)):
        return False
    if _CHINESE_MOBILE.fullmatch(number) or _DIALLED.fullmatch(number):
        return label.word not in ("vx", "wx") or "." not in number
    if label.word in _PHONES or label.app == "WhatsApp" or _is_mine(_before(match)):
        return "." not in number and "id" not in match["link"] and not _DATE_OR_TIME.fullmatch(number)
    return False


def _is_handle(label: _Label, match: re.Match[str]) -> bool:
    handle, link = match["handle"], match["link"]
    is_identifier = link.startswith("_") or (not link and label.word.isascii())
    if is_identifier or _NO_ACCOUNT.match(handle) or handle.endswith("bot") or is_made_up(handle):
        return False
    is_mine = _is_mine(_before(match))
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
