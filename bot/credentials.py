"""The App's credentials: from the settings, or from the file that the setup page wrote."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import TypeAdapter, ValidationError

from bot.errors import UsageError
from bot.reading.text import decode
from bot.settings import GITHUB_API_URL, Settings


@dataclass(frozen=True, kw_only=True)
class Credentials:
    api_url: str
    app_id: int
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)
    # GitHub shows these once, when the App is created.
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)


def credentials_path(settings: Settings) -> Path:
    return settings.data_dir / "credentials.json"


def find_credentials(settings: Settings) -> Credentials | None:
    """None means that no App has been set up yet."""
    given = {
        "USHER_APP_ID": settings.app_id,
        "USHER_PRIVATE_KEY or USHER_PRIVATE_KEY_PATH": settings.private_key or settings.private_key_path,
        "USHER_WEBHOOK_SECRET": settings.webhook_secret,
    }
    if not any(given.values()):
        return _stored(settings)
    if not (settings.app_id and settings.webhook_secret and all(given.values())):
        missing = ", and ".join(name for name, value in given.items() if not value)
        raise UsageError(f"{missing} must be set too; or set no credentials, and use the setup page")
    return Credentials(
        api_url=settings.github_api_url or GITHUB_API_URL,
        app_id=settings.app_id,
        private_key=_private_key(settings),
        webhook_secret=settings.webhook_secret.get_secret_value(),
        client_id=settings.client_id,
        client_secret=settings.client_secret.get_secret_value() if settings.client_secret else None,
    )


def save_credentials(credentials: Credentials, path: Path) -> None:
    # A temporary file is its owner's alone from the first byte, and renaming it is atomic.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        json.dump(asdict(credentials), file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def _stored(settings: Settings) -> Credentials | None:
    path = credentials_path(settings)
    try:
        stored = TypeAdapter(Credentials).validate_json(decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    except ValidationError as invalid:
        error_details = invalid.errors()[0]
        where = "".join(f"{part}: " for part in error_details["loc"])
        raise UsageError(f"{path} is damaged: {where}{error_details['msg']}") from None
    _check_key(stored.private_key, f"private_key in {path}")
    return replace(stored, api_url=settings.github_api_url or stored.api_url)


def _private_key(settings: Settings) -> str:
    if settings.private_key and settings.private_key_path:
        raise UsageError("USHER_PRIVATE_KEY and USHER_PRIVATE_KEY_PATH are both set; keep one")
    if settings.private_key:
        # Many hosts take only one line per variable.
        key = settings.private_key.get_secret_value().replace("\\n", "\n")
        return _check_key(key, "USHER_PRIVATE_KEY")
    try:
        key = decode(Path(settings.private_key_path or "").expanduser().read_bytes())
    except OSError as error:
        raise UsageError(
            f"USHER_PRIVATE_KEY_PATH names a file that cannot be read: {error.strerror}"
        ) from None
    return _check_key(key, "USHER_PRIVATE_KEY_PATH")


def _check_key(pem: str, source: str) -> str:
    try:
        is_rsa = isinstance(load_pem_private_key(pem.encode(), password=None), RSAPrivateKey)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        is_rsa = False
    if not is_rsa:
        raise UsageError(f"{source} holds no RSA private key; use the .pem file that GitHub gave the App")
    return pem
