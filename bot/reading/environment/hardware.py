"""The processor's architecture, and the GPU."""

import re
from collections.abc import Iterator

from bot.reading.environment.facts import Clue, Strength
from bot.reading.environment.phrases import either, phrases
from bot.reading.environment.statement import Statement

_ARCHITECTURES = {
    "x86_64": r"x86[_-]64 | amd64 | x64 | intel64",
    "arm64": r"arm64 | aarch64 | armv8 | apple (?:silicon|m[1-5]) | m[1-5] (?:mac(?:book)?|pro|max|chip)",
    "arm": r"armv[67]l? | armhf | armeabi",
    "x86": r"i[36]86 | ia32 | goarch=\W?386 | x86(?!\))",
} | {name: name for name in ("ppc64le", "s390x", "riscv64", "loongarch64")}
_SPELLINGS = "|".join(f"(?P<{name}>{either(spellings)})" for name, spellings in _ARCHITECTURES.items())
_ARCHITECTURE = re.compile(rf"(?<![a-z])(?=[agilmprsx][a-z0-9])(?<![0-9]{{3}})(?:{_SPELLINGS})(?![a-z0-9])")
_ARCHITECTURE_LABEL = re.compile(r"(?:machine|arch|architecture)\W+$")
_GPU = phrases(r"""
    (?:geforce )?(?:[gr]tx|gt(?= ?\d{3})|mx(?= ?\d{3}\b))[ -]?a?\d{3,4}m?(?: ?(?:ti|super))?
    (?:tesla|quadro|nvidia|geforce)[ -](?:rtx )?[a-z]{0,2}\d{1,4}[a-z]?(?![.\d])
    (?:gtx )?titan ?(?:xp?|v|rtx) | [1-5]0[5-9]0 ?ti | [vpah]100 | [ah]800 | k80
    radeon (?:rx |pro |vega |hd )?\d{2,4}[a-z]{0,2}(?: xtx?)? | rx ?[4-9]\d{2,3}(?: ?xtx?)?
    intel (?:u?hd graphics(?: \d+)?|iris(?: xe)?|arc [ab]\d{3})
""")


def hardware_clues(statement: Statement) -> Iterator[Clue]:
    said = statement.said
    for match in _ARCHITECTURE.finditer(said):
        is_labelled = _ARCHITECTURE_LABEL.search(statement.before(match.start(), 40))
        strength = Strength.FIELD if is_labelled else Strength.MENTION
        yield Clue("arch", match.lastgroup or "", strength, match.start())
    # nvidia-smi cuts long names short, and a "GTX 108..." is no GTX 108.
    if (gpu := _GPU.search(said)) and not re.match(r"[1-9]\.{3} ", said[gpu.end() - 1 : gpu.end() + 4]):
        yield Clue("gpu", statement.written[gpu.start() : gpu.end()], Strength.STATEMENT, gpu.start())
