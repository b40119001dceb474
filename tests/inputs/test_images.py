import io
import struct
import time
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

import depicted
from engine.errors import DepictedError
from engine.inputs import lookalikes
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
    first, second = depicted.label(tmp_path, encoder=tiny, keep_unclear=True).items
    assert first["cos_a"] == pytest.approx(second["cos_a"], abs=0.01)


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return path


def test_a_zip_as_people_make_it(tmp_path, tiny):
    good, other = saved(portrait(1)), saved(portrait(2))
    members = {
        "a/1.png": good, "b/1.png": other, "看護師/صورة.png": saved(portrait(4)), "../../escape.png": saved(portrait(5)),
        "__MACOSX/a/._1.png": b"x", "a/.DS_Store": b"x", "Thumbs.db": b"x", "a/1.txt": b"a caption",
        "cut.jpg": saved(CLEAN, "JPEG")[:1500], "empty.png": b"", "inner.zip": archive(tmp_path / "inner", {"x.png": good}).read_bytes(),
    }  # fmt: skip
    result = depicted.label(archive(tmp_path / "set.zip", members), encoder=tiny, keep_unclear=True)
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
    assert not list(tmp_path.parent.parent.rglob("escape.png"))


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


def test_limits_hold_before_anything_is_decoded(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 2, 0, 0, 0)
    (tmp_path / "huge.png").write_bytes(
        saved(CLEAN)[:12] + header + struct.pack(">I", zlib.crc32(header)) + saved(CLEAN)[33:]
    )
    bomb, many = (
        archive(tmp_path / "bomb.zip", {"a.png": bytes(5_000_000)}),
        archive(tmp_path / "many.zip", {f"{i}.png": b"" for i in range(1001)}),
    )
    started = time.monotonic()
    assert "100 megapixels" in gather([tmp_path / "huge.png"])[0].detail
    assert gather([bomb], Limits(image_mb=1))[0].excluded == "too_large"
    with pytest.raises(DepictedError, match="limit of 4 MB"):
        gather([bomb], Limits(zip_mb=4))
    with pytest.raises(DepictedError, match="limit is 1,000"):
        gather([many], PageLimits.read())
    assert time.monotonic() - started < 2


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


@pytest.mark.parametrize("gutter", [0, 6])
def test_a_grid_is_noticed_and_split(tmp_path, tiny, gutter):
    grid = Image.new("RGB", (512 + gutter,) * 2, "white")
    for index in range(4):
        grid.paste(
            portrait(index).resize((256, 256)), (index % 2 * (256 + gutter), index // 2 * (256 + gutter))
        )
    grid.save(tmp_path / "grid.png")
    assert "grid" in codes(depicted.label(tmp_path, encoder=tiny))
    quarters = depicted.label(tmp_path, encoder=tiny, split_grids=True).items
    assert len({item["cos_a"] for item in quarters}) == 4


def test_a_big_photo_keeps_its_cosines(tmp_path, data):
    from engine.models import registry

    Image.open(data / "london-faces" / "001.jpg").resize((4000, 3000)).save(tmp_path / "big.jpg", quality=92)
    encoder = registry.encoder("siglip")
    whole = encoder.images([Image.open(tmp_path / "big.jpg")])[0][0] @ encoder.texts(["a female person"])[0]
    assert depicted.label(tmp_path, encoder="siglip").items[0]["cos_a"] == pytest.approx(whole, abs=0.0005)
