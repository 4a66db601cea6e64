"""Track one installation's rate limits. Nothing here sleeps: a wait puts the job back in the queue."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from bot.errors import Postponed
from bot.model.signals import now

_RESERVED_SHARE = 0.2
_SHORTEST_WAIT = timedelta(seconds=1)
_LONGEST_WAIT = timedelta(hours=1)


class Quota:
    def __init__(self) -> None:
        self._blocked_until: datetime | None = None
        self._low_until: datetime | None = None
        self._strikes = 0

    def require(self) -> None:
        if self._blocked_until and self._blocked_until > now():
            raise Postponed("GitHub's rate limit", self._blocked_until)

    def require_spare(self) -> None:
        """For background work, which leaves the last fifth to pull requests and issues."""
        if self._low_until and self._low_until > now():
            raise Postponed("less than a fifth of GitHub's quota is left", self._low_until)

    def observe(self, status: int, headers: Mapping[str, str], message: str) -> None:
        """Take in a response, and raise `Postponed` if it is a rate limit."""
        limit, remaining, reset = (
            _number(headers, f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset")
        )
        reset_at = datetime.fromtimestamp(reset, UTC) if reset else None
        if limit and remaining is not None:
            self._low_until = reset_at if remaining < limit * _RESERVED_SHARE else None

        retry_after = _number(headers, "retry-after")
        says_so = retry_after is not None or remaining == 0 or "rate limit" in message.lower()
        if not (status == 429 or (status == 403 and says_so)):
            self._strikes = 0
            return
        if retry_after is not None:
            wait = timedelta(seconds=retry_after)
        elif remaining == 0 and reset_at:
            wait = reset_at - now()
        else:
            wait = timedelta(minutes=1 << min(self._strikes, 6))
        self._strikes += 1
        self._blocked_until = now() + min(max(wait, _SHORTEST_WAIT), _LONGEST_WAIT)
        raise Postponed("GitHub's rate limit", self._blocked_until)


def _number(headers: Mapping[str, str], name: str) -> int | None:
    value = headers.get(name, "")
    return int(value) if value.isdecimal() else None
