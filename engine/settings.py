"""Version, folders, limits, and what the environment sets."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import DepictedError

VERSION = "3.0.0"
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
MB = 1_000_000
UNLIMITED = 10**12
Precision = Literal["fp16", "bf16", "fp32"]


def expanded(path: str | Path) -> Path:
    """Expand a leading ~ to the home folder."""
    return Path(os.path.expanduser(path))


Folder = Annotated[Path, AfterValidator(expanded)]


class Environment(BaseSettings):
    """Each field is set by the prefix and its name in capitals."""

    model_config = SettingsConfigDict(env_prefix="DEPICTED_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problem = error.errors()[0]
            variable = f"{cls.model_config['env_prefix']}{problem['loc'][0]}".upper()
            raise DepictedError(
                f"{variable} is {problem['input']!r} ({problem['msg'].lower()}); correct it, or unset it."
            ) from error


class EngineSettings(Environment):
    device: str | None = None
    precision: Precision | None = None
    reader: str | None = None
    cache: Folder | None = None
    store: Folder | None = None
    store_mb: PositiveInt = 500
    studies: Folder | None = None
    requests_at_once: PositiveInt | None = None
    request_seconds: PositiveFloat = 300
    comfy_workflow: Folder | None = None
    url: str | None = None
    space_id: str | None = Field(default=None, validation_alias="SPACE_ID")
    space_host: str = Field(default="", validation_alias="SPACE_HOST")

    def store_folder(self) -> Path:
        if self.store:
            return self.store
        if os.path.ismount("/data") and os.access("/data", os.W_OK):
            return Path("/data/depicted")
        return platformdirs.user_cache_path("depicted")

    def base_url(self, served_on: str = "http://127.0.0.1:7860/") -> str:
        if self.url:
            return self.url
        if self.space_id:
            # This address also opens a private Space, and keeps the visitor signed in.
            return f"https://huggingface.co/spaces/{self.space_id}"
        host = self.space_host.split(",")[0].strip()
        return f"https://{host}/" if host else served_on


class Limits(BaseModel):
    """The limits of the command line and of Python."""

    model_config = ConfigDict(frozen=True)

    generated: PositiveInt = UNLIMITED
    images: PositiveInt = UNLIMITED
    image_mb: PositiveInt = UNLIMITED
    megapixels: PositiveInt = 100
    zip_mb: PositiveInt = UNLIMITED
    sentences: PositiveInt = UNLIMITED
    characters: PositiveInt = 1000
    table_mb: PositiveInt = UNLIMITED
    study_images: PositiveInt = UNLIMITED
    steps: PositiveInt = 1000
    size: PositiveInt = 4096
    link_characters: PositiveInt = 8000
    link_mb: PositiveInt = 1


class PageLimits(Limits, Environment):
    model_config = SettingsConfigDict(env_prefix="DEPICTED_MAX_", env_ignore_empty=True, frozen=True)

    generated: PositiveInt = 100
    images: PositiveInt = 1000
    image_mb: PositiveInt = 30
    zip_mb: PositiveInt = 4000
    sentences: PositiveInt = 500
    table_mb: PositiveInt = 30
    study_images: PositiveInt = 200
    steps: PositiveInt = 100
    size: PositiveInt = 1024


NO_LIMITS = Limits()
