"""What differs between two replays of the same history."""

from bot.backtest.report.model import Changes, Conversation, Report


def compare(before: Report, after: Report) -> Changes:
    old, new = ({_identity(each): each for each in report.conversations} for report in (before, after))
    pairs = [(old.get(key), new.get(key)) for key in {**new, **old}]
    # A mere change of wording is the least of it.
    pairs.sort(key=lambda pair: (all(pair), len({tuple(each.deeds) for each in pair if each}) == 1))
    # The same attempts failed in both, in the same order.
    runs = list(zip(before.failed_runs, after.failed_runs, strict=True))
    was, now = ({each.test: each.state for each in report.flaky_tests} for report in (before, after))
    return Changes(
        before=before,
        conversations=[pair for pair in pairs if _effect(pair[0]) != _effect(pair[1])],
        retries_gained=[then for then, since in runs if since.retried and not then.retried],
        retries_lost=[since for then, since in runs if then.retried and not since.retried],
        tests=[
            (test, was.get(test, "not listed"), now.get(test, "not listed"))
            for test in {**now, **was}
            if was.get(test) != now.get(test)
        ],
    )


def _identity(conversation: Conversation) -> str:
    """Usher's own issues have no number that both replays would agree on."""
    return conversation.url or conversation.title


def _effect(conversation: Conversation | None) -> object:
    return conversation and (conversation.wordings, conversation.deeds, conversation.body)
