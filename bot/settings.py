"""The operator's settings, from the environment or a `.env` file."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.errors import UsageError

GITHUB_API_URL = "https://api.github.com"


def web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValueError("must be an address that starts with https:// or http://")
    if parts.port == 0 or parts.username:
        raise ValueError("must have a real port, and no user name")
    return url.strip().rstrip("/")


WebAddress = Annotated[str, AfterValidator(web_address)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="USHER_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        validate_by_name=True,
    )

    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535, validation_alias="PORT")
    public_url: WebAddress | None = None
    data_dir: Path = Path("data")
    database_url: str | None = None
    github_api_url: WebAddress | None = None
    app_id: int | None = Field(None, gt=0)
    private_key: SecretStr | None = None
    private_key_path: Path | None = None
    webhook_secret: SecretStr | None = None
    workers: int = Field(16, ge=1, le=100)
    retries_per_hour: int = Field(100, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'usher.db'}"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0]).upper()
        reason = error["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
        raise UsageError(f"{name if name == 'PORT' else 'USHER_' + name} is wrong: {reason}") from None
    except (OSError, UnicodeError) as error:
        raise UsageError(f".env cannot be read as UTF-8 text: {error}") from None
