"""Users, Apps, installations and their tokens."""

from __future__ import annotations

import functools
import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from ..events import may_subscribe
from ..payloads.accounts import installation_json, repository_reference_json

if TYPE_CHECKING:
    from .repository import Repository
    from .world import World

HOUR = 3600
HOURLY_QUOTA = 5000


@functools.cache
def signing_key() -> rsa.RSAPrivateKey:
    """One key serves every App of the process, because generating one is slow."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass(eq=False)
class User:
    world: World = field(repr=False)
    id: int
    login: str
    type: str


@dataclass(eq=False)
class App:
    world: World = field(repr=False)
    id: int
    name: str
    slug: str
    owner: str
    permissions: dict[str, str]
    events: list[str]
    created_at: datetime
    webhook_url: str | None = None
    homepage: str = "https://example.org"
    public: bool = False
    webhook_secret: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)
    client_id: str = field(default_factory=lambda: f"Iv23li{secrets.token_hex(7)}")
    client_secret: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        return (
            signing_key()
            .private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            .decode()
        )

    def may(self, permission: str, level: str) -> bool:
        # Every App can read metadata, whether or not it asked to.
        held = self.permissions.get(permission, "read" if permission == "metadata" else None)
        return held in ("write", level)

    def receives(self, event: str) -> bool:
        if event in ("check_run", "check_suite") and self.may("checks", "write"):
            return True
        return event in self.events and may_subscribe(event, self.permissions)


class Installation:
    def __init__(self, app: App, account: User) -> None:
        self.world = app.world
        self.id = self.world.next_id()
        self.app = app
        self.account = account
        self.repositories: list[Repository] = []
        self.created_at = self.world.now()
        self.suspended_at: datetime | None = None
        self.remaining = HOURLY_QUOTA
        self.quota_resets_at = int(time.time()) + HOUR

    @property
    def suspended(self) -> bool:
        return self.suspended_at is not None

    @suspended.setter
    def suspended(self, suspended: bool) -> None:
        if suspended != self.suspended:
            self.suspended_at = self.world.now() if suspended else None
            self.announce("suspend" if suspended else "unsuspend")

    def add(self, repositories: list[Repository]) -> None:
        added = [repository for repository in repositories if repository not in self.repositories]
        if not added:
            return
        self.repositories += added
        self.world.emit_to_app(
            self.app,
            "installation_repositories",
            "added",
            installation=installation_json(self),
            repository_selection="selected",
            repositories_added=[repository_reference_json(repository) for repository in added],
            repositories_removed=[],
            requester=None,
        )

    def delete(self) -> None:
        self.world.installations.remove(self)
        self.announce("deleted")

    def announce(self, action: str) -> None:
        self.world.emit_to_app(
            self.app,
            "installation",
            action,
            installation=installation_json(self),
            repositories=[repository_reference_json(repository) for repository in self.repositories],
        )

    def mint_token(self) -> Token:
        # The long form, with dots, hyphens and underscores, which short patterns fail to redact.
        parts = ".".join(secrets.token_urlsafe(size) for size in (27, 282, 64))
        token = Token(f"ghs_{self.app.id}_{parts}", self, time.time() + HOUR)
        self.world.tokens[token.value] = token
        return token


@dataclass(eq=False)
class Token:
    value: str
    installation: Installation
    expires_at: float
