"""Put a value from the configuration as the reader would put it, or refuse one that could never match."""

import re

from bot.reading.environment import KNOWN_FACTS

_CHOICES = {
    "os": ("linux", "windows", "macos", "android", "ios", "bsd"),
    "arch": ("x86_64", "arm64", "x86", "arm", "ppc64le", "s390x", "riscv64", "loongarch64"),
}
_OTHER_NAMES = {
    "os": {"mac": "macos", "osx": "macos", "darwin": "macos", "win": "windows"},
    "arch": {"aarch64": "arm64", "amd64": "x86_64", "x64": "x86_64", "x86-64": "x86_64", "i686": "x86"},
    "cpu_flags": {"sse3": "pni", "avx512": "avx512f", "avx-512": "avx512f", "sse4": "sse4_1"},
}
_FREE_TEXT = ("gpu", "install")
_VERSION = r"v?(\d+(?:\.\d+)*)"
_SHORTHANDS = {
    rf"{_VERSION}(?:\.[x*])?": r"\1",
    rf"{_VERSION}\+": r">=\1",
    rf"{_VERSION} ?- ?{_VERSION}": r">=\1, <=\2",
}


def spelled(fact: str, value: str) -> str:
    if fact not in KNOWN_FACTS or fact in _FREE_TEXT:
        return value
    word = value.strip().lower()
    word = _OTHER_NAMES.get(fact, {}).get(word, word)
    if fact == "cpu_flags":
        return word.replace(".", "_")
    if fact in _CHOICES:
        if word not in _CHOICES[fact]:
            raise ValueError(f"{fact} is never {value!r}; choose from {', '.join(_CHOICES[fact])}")
        return word
    for pattern, meaning in _SHORTHANDS.items():
        if found := re.fullmatch(pattern, word):
            return found.expand(meaning)
    # The project's own version may be a commit or a name.
    if fact != "version" and not word.startswith(tuple("<>=!")):
        raise ValueError(f'{fact} is a version, such as 3.8, or a range, such as ">=3.8, <3.11"')
    return word
