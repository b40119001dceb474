"""Version, folders and limits."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

import platformdirs

from engine.errors import DepictedError

VERSION = "1.0.0"
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
MB = 1_000_000
UNLIMITED = 10**12


def number(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if not text.isdecimal() or int(text) < 1:
        raise DepictedError(f"{variable} is {text!r}; set it to a whole number above 0, or unset it.")
    return int(text)


@dataclass(frozen=True)
class Limits:
    """On the page, each is set by DEPICTED_MAX_ and its name in capitals."""

    generated: int = UNLIMITED
    images: int = UNLIMITED
    image_mb: int = UNLIMITED
    megapixels: int = 100
    zip_mb: int = UNLIMITED
    sentences: int = UNLIMITED
    characters: int = 1000
    table_mb: int = UNLIMITED
    study_images: int = UNLIMITED
    steps: int = 1000
    size: int = 4096
    link_characters: int = 8000
    link_mb: int = 1

    @classmethod
    def for_page(cls) -> "Limits":
        page = cls(100, 1000, 30, 100, 4000, 500, table_mb=30, study_images=200, steps=100, size=1024)
        names = [field.name for field in fields(cls)]
        return cls(**{n: number(f"DEPICTED_MAX_{n.upper()}", getattr(page, n)) for n in names})


NO_LIMITS = Limits()


def store_folder() -> Path:
    if chosen := os.environ.get("DEPICTED_STORE"):
        return Path(chosen)
    if os.path.ismount("/data") and os.access("/data", os.W_OK):
        return Path("/data/depicted")
    return platformdirs.user_cache_path("depicted")


def base_url(served_on: str = "http://127.0.0.1:7860/") -> str:
    host = os.environ.get("SPACE_HOST", "").split(",")[0].strip()
    return os.environ.get("DEPICTED_URL") or (f"https://{host}/" if host else served_on)
