"""The pictures behind a link."""

import io
import secrets
import zipfile

from ..core.pictures import PictureId, Thumbnails
from ..core.result import AnyResult, Outcome
from ..features import feature_of
from ..models.cache import Cache
from . import migrations


def pack_pictures(pictures: Thumbnails) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for picture, data in pictures.items():
            archive.writestr(zipfile.ZipInfo(f"{picture}.jpg"), data)
    return packed.getvalue()


def unpack_pictures(data: bytes | None, result: AnyResult) -> Thumbnails:
    try:
        with zipfile.ZipFile(io.BytesIO(data or b"")) as archive:
            names = {
                file: migrations.picture_name(file.removesuffix(".jpg"), result)
                for file in archive.namelist()
            }
            return {PictureId.parse(name): archive.read(file) for file, name in names.items()}
    except (zipfile.BadZipFile, ValueError):
        return {}


def stored_pictures(result: AnyResult, store: Cache) -> Thumbnails:
    return unpack_pictures(store.get(result.settings.pictures), result) if result.settings.pictures else {}


def with_stored_pictures(outcome: Outcome, store: Cache) -> AnyResult:
    """The result, with its generated pictures put in the store under a random id. Uploads never go there."""
    result, gallery = outcome.result, feature_of(outcome.result).gallery
    if not gallery or result.settings.pictures or result.settings.from_link:
        return result
    generated = {
        picture: data for picture, data in outcome.pictures.items() if gallery.is_generated(result, picture)
    }
    key = secrets.token_hex(12)
    return result.changed(pictures=key) if generated and store.put(key, pack_pictures(generated)) else result
