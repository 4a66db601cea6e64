"""Tell when a reporter has no GPU or no CUDA to be asked about."""

from collections.abc import Iterator
from itertools import islice

from bot.reading.environment.facts import MOST_MENTIONS
from bot.reading.environment.phrases import either, phrases
from bot.reading.environment.statement import Statement
from bot.reading.environment.tools import is_elsewhere

_WITHOUT = either(r"""
    (?:no|without|(?:do ?n'?t|not|never) (?:us(?:e|ing)|have|need))(?: an?| any| the)?
""")
# "No CUDA GPUs are available" is an error from someone who does use CUDA.
_NOT_A_MESSAGE = r"(?!-| (?:gpus|devices?|runtime|kernel|driver|memory|errors?|is|are|was|found|detected)\b)"
_NO_GPU = phrases(
    rf"{_WITHOUT} (?:gpus?|graphics card){_NOT_A_MESSAGE} | cpu[ -]only | only (?:on |use )?(?:the |a )?cpu",
    r"(?:没有?|不|未)(?:使?用)? ?(?:gpu|显卡) | [纯仅只]用? ?cpu",
)
_NO_CUDA = phrases(rf"{_WITHOUT} (?:cuda|nvidia){_NOT_A_MESSAGE}", r"(?:没有?|不|未)(?:使?用) ?cuda")
_OTHER_MAKE = phrases(r"""
    radeon | rx ?[4-9]\d{2,3}(?:xtx?)? | instinct mi\d+x? | intel (?:u?hd graphics|iris|arc)
    adreno | mali-\w+
    (?:amd|intel|apple|integrated|m[1-5]) (?:gpu|card|graphics)
    gpu(?: model)?(?: is an?|\W{1,6}) ?(?:amd|intel|apple)
""")
_NVIDIA = phrases(r"tesla | quadro | titan | [vpah]100 | [ah]800 | t4", r"nvidia | geforce | \b[gr]tx")


def facts_denied(statement: Statement) -> Iterator[str]:
    said = statement.said
    if _says(statement, of_gpu=True):
        yield from ("gpu", "cuda", "cudnn")
    elif _says(statement, of_gpu=False) or (_OTHER_MAKE.search(said) and not _NVIDIA.search(said)):
        yield from ("cuda", "cudnn")


def _says(statement: Statement, *, of_gpu: bool) -> bool:
    """Saying that it works without a GPU denies nothing."""
    return any(
        not is_elsewhere(statement.before(each.start(), 48), statement.after(each.end(), 32))
        for each in islice((_NO_GPU if of_gpu else _NO_CUDA).finditer(statement.said), MOST_MENTIONS)
    )
