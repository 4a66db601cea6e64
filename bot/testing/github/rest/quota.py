"""Primary and secondary rate limits."""

import math
import time

from ..faults import RateLimit
from ..model.accounts import HOUR, HOURLY_QUOTA, Installation
from .routing import ApiError


def admit(installation: Installation, imposed: RateLimit | None) -> None:
    now = time.time()
    if now >= installation.quota_resets_at:
        installation.remaining, installation.quota_resets_at = HOURLY_QUOTA, int(now) + HOUR
    exhausted = f"API rate limit exceeded for installation ID {installation.id}."
    if imposed and now < imposed.until:
        if not imposed.secondary:
            raise ApiError(imposed.status, exhausted, _headers(0, math.ceil(imposed.until)))
        raise ApiError(
            imposed.status,
            "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
            {**headers(installation), "Retry-After": str(math.ceil(imposed.until - now))},
        )
    if installation.remaining <= 0:
        raise ApiError(403, exhausted, headers(installation))


def headers(installation: Installation) -> dict[str, str]:
    return _headers(installation.remaining, installation.quota_resets_at)


def _headers(remaining: int, resets_at: int) -> dict[str, str]:
    limit = max(HOURLY_QUOTA, remaining)
    return {
        "X-RateLimit-Limit": str(limit),
        "X-RateLimit-Remaining": str(remaining),
        "X-RateLimit-Used": str(limit - remaining),
        "X-RateLimit-Reset": str(resets_at),
        "X-RateLimit-Resource": "core",
    }
