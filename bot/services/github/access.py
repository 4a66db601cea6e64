"""What the engine needs from whoever Usher is on GitHub: the App, or the holder of a read token."""

from typing import Protocol

from bot.model.subjects import User
from bot.services.github.client import Client


class GitHubAccess(Protocol):
    id: int
    login: str | None
    only_reads: bool

    def installation(self, installation_id: int) -> Client: ...

    async def identify(self) -> str: ...

    async def is_usher(self, user: User) -> bool: ...
