"""Passwords and tokens that have no format of their own, but stand where only a secret does."""

import re
from base64 import b64decode
from collections.abc import Iterator

from bot.reading.secrets.values import Span, is_made_up, looks_random

_IN_URL = re.compile(
    r"://(?P<user>[\w.%+~@-]{0,64}+):(?P<password>[\w.%+~!$&*=^;,@#-]{1,2000})@(?P<host>[\w.-]++)", re.ASCII
)
_HEX_USER = re.compile(r"://([0-9a-f]{40})(?::x-oauth-basic)?@github\.com")
_NOWHERE = re.compile(
    r"(?:^|\.)(?:example(?:\.\w+)?|test|invalid|localhost|host|hostname)$|^127\.|^0\.0\.0\.0"
)
_STOCK_PASSWORD = re.compile(
    r"pass|p[a@4]ssw|pwd|secret|token|test|admin|guest|root|postgres|mysql|redis|oauth|hunter2|qwerty"
    r"|foobar|abc123|s3cr|123456|xxx|\*\*|\.\.\.|^[$%]"
)
# A word, a variable's name or an attribute of an object.
_NAME = re.compile(r"[A-Za-z_.-]++|[a-z]++[0-9]?(?:[_.][a-z]++[0-9]{0,3})++|[A-Z0-9]++(?:_[A-Z0-9]++)++")

_IS = r"""\\?["'`*]{0,2} {0,8}(?:=>|[:=])\*{0,2} {0,8}\\?["'`]?"""
_VALUE = r"(?P<value>[a-z0-9_+/~-]{20,}+(?:\.[a-z0-9_+/~-]++)*+={0,2})(?P<after>[(*…]|\.\.\.)?"
# Each begins with a literal, which `re` finds much faster than a choice of words.
_NAMED = [
    (word, re.compile(word + rest + _VALUE))
    for word, rest in (
        ("bearer ", ""),
        ("authorization", _IS + "(?:token|bot) "),
        ("key", r"(?:(?<=apikey)|(?<=api[-_ ]key)|(?<=secretkey)|(?<=secret[-_]key))" + _IS),
        ("key", r"(?:(?<=secret_access_key)|(?<=secretaccesskey)|(?<=accountkey))" + _IS),
        ("secret", _IS),
        ("token", r"(?:(?<=auth.token)|(?<=authtoken)|(?<=access.token)|(?<=accesstoken))" + _IS),
        ("token", r"(?:(?<=api.token)|(?<=refresh.token)|(?<=private.token)|(?<=github.token))" + _IS),
    )
]
_ISSUERS = (("secret_access_key", "AWS"), ("secretaccesskey", "AWS"), ("accountkey", "Azure"))
_RANDOM_RUN = re.compile(r"[A-Za-z][0-9]{1,20}+[A-Za-z]|[a-z][A-Z]{2}[a-z]")
_PUBLIC = ("pk_", "pk.", "phc_", "sk_test_", "Eby8vdM02xNO", "/", "~/")  # The long one: Azure's emulator.
_BASIC = re.compile(rf"authorization{_IS}basic ([a-z0-9+/]{{8,}}+={{0,2}})")
_PASSWORD = re.compile(
    rf"(?:passw(?:or)?d|密码){_IS}(?P<value>[a-z0-9_!@#$%^*+.~/-]{{8,64}}+)(?=$|[\s\"'`,;&)\\。])"
)


def credentials(text: str, folded: str) -> Iterator[Span]:
    if "@" in text:
        yield from _in_urls(text)
    for word, pattern in _NAMED:
        if word in folded:
            for match in pattern.finditer(folded):
                if not match["after"] and _is_token(text[slice(*match.span("value"))]):
                    yield Span(*match.span("value"), "token", _issuer(folded, match.start() + len(word)))
    if "basic " in folded:
        for match in _BASIC.finditer(folded):
            if _holds_password(text[slice(*match.span(1))]):
                yield Span(*match.span(1), "password")
    if "passw" in folded or "密码" in folded:
        yield from _assigned_passwords(text, folded)


def _in_urls(text: str) -> Iterator[Span]:
    for match in _IN_URL.finditer(text):
        password = match["password"]
        if password != match["user"] and _is_password(password) and not _NOWHERE.search(match["host"]):
            yield Span(*match.span("password"), "password")
    for match in _HEX_USER.finditer(text):
        if looks_random(match[1]):
            yield Span(*match.span(1), "token", "GitHub")


def _assigned_passwords(text: str, folded: str) -> Iterator[Span]:
    for match in _PASSWORD.finditer(folded):
        start = match.start("value")
        value = text[start : start + len(match["value"].rstrip(".*"))]
        is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
        if is_mixed and _is_password(value) and not value.startswith(("/", "./", "~/")):
            yield Span(start, start + len(value), "password")


def _issuer(folded: str, name_end: int) -> str:
    return next((issuer for name, issuer in _ISSUERS if folded.endswith(name, 0, name_end)), "")


def _is_token(value: str) -> bool:
    # Whether a JWT is real is told by its claims.
    if value.startswith((*_PUBLIC, "eyJ")) or _NAME.fullmatch(value):
        return False
    return looks_random(value) and len(_RANDOM_RUN.findall(value)) >= 2


def _is_password(value: str) -> bool:
    if len(value) < 6 or len(set(value)) < 4 or _NAME.fullmatch(value):
        return False
    return not is_made_up(value) and not _STOCK_PASSWORD.search(value.lower())


def _holds_password(encoded: str) -> bool:
    try:
        pair = b64decode(encoded.rstrip("=") + "==").decode()
    except ValueError:
        return False
    password = pair.partition(":")[2]
    return password != "open sesame" and _is_password(password)  # The example in HTTP's specification.
