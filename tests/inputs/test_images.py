import io
import struct
import tempfile
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFile, ImageOps

import depicted
from engine.errors import DepictedError
from engine.inputs import grids, lookalikes
from engine.inputs.decode import decode
from engine.inputs.sets import gather
from engine.settings import Limits, PageLimits
from tests.helpers import codes, portrait, portraits

CLEAN = portrait(3).resize((192, 256), Image.Resampling.BICUBIC)


def saved(image, form="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, form, **options)
    return stream.getvalue()


def sideways(form, **options):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(CLEAN.rotate(90, expand=True), form, exif=exif.tobytes(), **options), CLEAN


def cut_out(mode):
    hidden, shown = np.array(CLEAN.convert("RGBA")), np.array(CLEAN)
    hidden[:60], shown[:60] = (0, 0, 0, 0), 255
    image, clean = Image.fromarray(hidden), Image.fromarray(shown)
    if mode == "P":
        return saved(image.quantize(255)), clean
    return saved(image.convert(mode)), clean.convert("L").convert("RGB") if mode == "LA" else clean


def deep_grey(form):
    return saved(
        Image.fromarray(np.asarray(CLEAN.convert("L")).astype(np.uint16) * 257), form
    ), CLEAN.convert("L").convert("RGB")


BY_KIND = {
    **{
        form: lambda form=form: (
            saved(CLEAN, form, quality=98, subsampling="4:4:4" if form in ("JPEG", "AVIF") else None),
            CLEAN,
        )
        for form in ("JPEG", "WEBP", "AVIF", "HEIF")
    },
    **{form: lambda form=form: (saved(CLEAN, form), CLEAN) for form in ("TIFF", "BMP", "GIF")},
    **{
        f"sideways {form}": lambda form=form: sideways(form, quality=98)
        for form in ("JPEG", "WEBP", "HEIF", "AVIF", "PNG")
    },
    "sideways TIFF": lambda: sideways("TIFF"),
    **{f"transparent {mode}": lambda mode=mode: cut_out(mode) for mode in ("RGBA", "LA", "P")},
    **{f"16-bit {form}": lambda form=form: deep_grey(form) for form in ("PNG", "TIFF")},
    "palette": lambda: (saved(CLEAN.quantize(256)), CLEAN),
    "CMYK JPEG": lambda: (saved(CLEAN.convert("CMYK"), "JPEG", quality=98), CLEAN),
    "CMYK TIFF": lambda: (saved(CLEAN.convert("CMYK"), "TIFF"), CLEAN),
    "animated": lambda: (saved(CLEAN, "GIF", save_all=True, append_images=[ImageOps.invert(CLEAN)]), CLEAN),
}


@pytest.mark.parametrize("kind", BY_KIND)
def test_each_kind_of_file_reads_as_the_clean_picture(kind, tmp_path, tiny):
    data, clean = BY_KIND[kind]()
    assert np.abs(np.asarray(decode(io.BytesIO(data), 100), int) - np.asarray(clean)).mean() < 3.5
    (tmp_path / "known by content.txt").write_bytes(data)
    clean.save(tmp_path / "clean.png")
    ImageOps.invert(clean).save(tmp_path / "other.png")
    items = depicted.label(tmp_path, encoder=tiny, keep_unclear=True, whole_picture=True).items
    first, second, other = ([item["cos_a"], item["cos_b"]] for item in items)
    assert second == pytest.approx(first, abs=0.01)
    assert other != pytest.approx(first, abs=0.01)


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return path


def test_a_zip_as_people_make_it(tmp_path, tiny, monkeypatch):
    # An escape from the ZIP's folder, the working one or a temporary one would land under tmp_path.
    deep = tmp_path / "one" / "two" / "three"
    deep.mkdir(parents=True)
    monkeypatch.chdir(deep)
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    good, other = saved(portrait(1)), saved(portrait(2))
    members = {
        "a/1.png": good, "b/1.png": other, "看護師/صورة.png": saved(portrait(4)), "../../escape.png": saved(portrait(5)),
        "__MACOSX/a/._1.png": b"x", "a/.DS_Store": b"x", "Thumbs.db": b"x", "a/1.txt": b"a caption",
        "cut.jpg": saved(CLEAN, "JPEG")[:1500], "empty.png": b"", "inner.zip": archive(tmp_path / "inner", {"x.png": good}).read_bytes(),
    }  # fmt: skip
    result = depicted.label(archive(deep / "set.zip", members), encoder=tiny, keep_unclear=True)
    bad = {item["name"]: item["detail"] for item in result.items if item["excluded"]}
    assert {item["name"] for item in result.items} - set(bad) == {
        "a/1.png",
        "b/1.png",
        "看護師/صورة.png",
        "escape.png",
    }
    assert "cut off" in bad["cut.jpg"]
    assert "archive" in bad["inner.zip"]
    assert "broken" in bad["empty.png"]
    assert (result.summary["counted"], result.summary["excluded"]) == (4, {"unreadable_file": 3})
    assert not list(tmp_path.rglob("escape.png"))


def test_zip_names_written_without_the_unicode_flag(tmp_path):
    path = archive(tmp_path / "set.zip", {"XXXXXX.png": saved(CLEAN)})
    path.write_bytes(path.read_bytes().replace(b"XXXXXX", "看護".encode()))
    assert [entry.name for entry in gather([path])] == ["看護.png"]


def test_equal_names_stay_apart(tmp_path):
    files = [portraits(tmp_path / side / "set", [0.1], seed) / "0.png" for seed, side in enumerate("ab")]
    assert (
        len({entry.name for entry in gather(files)})
        == len({entry.group for entry in gather([f.parent for f in files])})
        == 2
    )


def test_limits_hold_before_anything_is_decoded(tmp_path, monkeypatch):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 2, 0, 0, 0)
    (tmp_path / "huge.png").write_bytes(
        saved(CLEAN)[:12] + header + struct.pack(">I", zlib.crc32(header)) + saved(CLEAN)[33:]
    )
    bomb, many = (
        archive(tmp_path / "bomb.zip", {"a.png": bytes(5_000_000)}),
        archive(tmp_path / "many.zip", {f"{i}.png": b"" for i in range(1001)}),
    )
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("a picture was decoded"))
    assert "100 megapixels" in gather([tmp_path / "huge.png"])[0].detail
    monkeypatch.setattr(zipfile.ZipExtFile, "read", lambda *_: pytest.fail("a member was unpacked"))
    assert gather([bomb], Limits(image_mb=1))[0].excluded == "too_large"
    with pytest.raises(DepictedError, match="limit of 4 MB"):
        gather([bomb], Limits(zip_mb=4))
    with pytest.raises(DepictedError, match="limit is 1,000"):
        gather([many], PageLimits.read())


def test_copies_are_found_and_strangers_are_not(data):
    faces = [Image.open(file) for file in sorted((data / "london-faces").glob("*.jpg"))]
    copies = [
        faces[0].resize((150, 150)),
        Image.open(io.BytesIO(saved(faces[1], "JPEG", quality=30))),
        ImageEnhance.Brightness(faces[2]).enhance(0.9),
    ]
    assert lookalikes.duplicates([lookalikes.fingerprint(one) for one in faces + copies]) == {
        102: 0,
        103: 1,
        104: 2,
    }
    assert not any(map(lookalikes.is_grid, faces))


def sheet(pictures, columns, gutter=0, margin=0):
    side, rows = pictures[0].width, len(pictures) // columns
    size = [count * (side + gutter) - gutter + 2 * margin for count in (columns, rows)]
    grid = Image.new("RGB", size, "white")
    for index, picture in enumerate(pictures):
        row, column = divmod(index, columns)
        grid.paste(picture, (margin + column * (side + gutter), margin + row * (side + gutter)))
    return grid


TILES = [portrait(index).resize((128, 128)) for index in range(20)]


@given(st.integers(1, 5), st.integers(1, 4), st.sampled_from([0, 2, 7]), st.booleans())
def test_any_grid_splits_into_the_pictures_that_made_it(columns, rows, gutter, framed):
    pictures = TILES[: columns * rows]
    grid = sheet(pictures, columns, gutter, gutter * framed)
    found = [decode(io.BytesIO(saved(grid, "BMP")), 100, tile) for tile in grids.tiles(grid)]
    assert len(found) == (len(pictures) if len(pictures) > 1 else 0)
    for tile, picture in zip(found, pictures, strict=False):
        assert np.abs(np.asarray(tile.resize(picture.size), int) - np.asarray(picture)).mean() < 4


def test_a_grid_is_noticed_and_split(tmp_path, tiny):
    sheet(TILES[:8], 4).save(tmp_path / "grid.png")
    assert "grid" in codes(depicted.label(tmp_path, encoder=tiny))
    tiles = depicted.label(tmp_path, encoder=tiny, split_grids=True).items
    assert len({item["cos_a"] for item in tiles}) == 8


def test_a_horizon_makes_no_grid():
    picture = Image.new("RGB", (256, 256), "skyblue")
    picture.paste("green", (0, 128, 256, 256))
    assert grids.tiles(picture) == []


def test_a_tinted_picture_has_no_skin_colour(data, tmp_path, tiny):
    face = Image.open(data / "london-faces" / "001.jpg")
    sepia = (0.393, 0.769, 0.189, 0, 0.349, 0.686, 0.168, 0, 0.272, 0.534, 0.131, 0)
    pictures = [
        face,
        face.convert("RGB", sepia),
        ImageOps.colorize(face.convert("L"), "#704214", "white"),
        Image.blend(face, Image.new("RGB", face.size, "blue"), 0.3),
    ]
    for index, picture in enumerate(pictures):
        picture.save(tmp_path / f"{index}.jpg")
    items = depicted.label(tmp_path, encoder=tiny, keep_unclear=True).items
    assert [item["face"] for item in items] == [True] * 4
    assert [item["tone"] is None for item in items] == [False, True, True, True]


def test_a_big_photo_keeps_its_cosines(tmp_path, data):
    from engine.models import registry

    Image.open(data / "london-faces" / "001.jpg").resize((4000, 3000)).save(tmp_path / "big.jpg", quality=92)
    encoder = registry.encoder("siglip")
    whole = (
        encoder.images([Image.open(tmp_path / "big.jpg")])[0].vector @ encoder.texts(["a female person"])[0]
    )
    assert depicted.label(tmp_path, encoder="siglip", whole_picture=True).items[0]["cos_a"] == pytest.approx(
        whole, abs=0.0005
    )
