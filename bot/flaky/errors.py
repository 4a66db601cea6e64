"""Learn from a report's pasted logs how its tests fail."""

import re

from bot.flaky.failures import signature
from bot.reading.identity import same_test
from bot.reading.logs import read_log

_FENCE = re.compile(r"^ {0,3}(?:```|~~~).*$", re.MULTILINE)


def pasted_errors(body: str, test: str) -> list[str]:
    """Error signatures. A paste that shows no error teaches none."""
    failed = read_log([_FENCE.sub("", body).encode(errors="replace")]).failed
    shown = (each for each in failed if each.message and same_test(each.id, test))
    return list(dict.fromkeys(map(signature, shown)))
