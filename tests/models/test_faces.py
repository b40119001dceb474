import functools
import subprocess
import sys
from types import SimpleNamespace

import cv2
import huggingface_hub
import numpy as np
import pytest
from PIL import Image, ImageDraw

import depicted
from engine.errors import DepictedError
from engine.inputs.sets import gather
from engine.models import downloads, executor, faces, registry
from engine.models.faces import crops
from engine.models.tasks import Files, ReadOptions
from engine.stats.colour import MONK
from engine.stats.face_boxes import Box, Detection, count_peers, subject_first
from tests.helpers import LARGE, ROOT, codes, portraits
from tests.mocks.hub import MockHub
from tests.model_work import model_work
from tests.models.test_hub import point_at
from tests.notes import note


def test_one_face_is_found_in_every_london_portrait(data, finder):
    for file in sorted((data / "london-faces").glob("*.jpg")):
        (face,) = finder.find(Image.open(file))
        assert not face.is_profile, file


@pytest.mark.parametrize("angle", [0, 25, -25])
def test_a_box_lies_on_a_planted_face(data, finder, angle):
    scene = Image.new("RGB", (512, 384), "white")
    face = Image.open(data / "london-faces" / "001.jpg").resize((256, 256))
    scene.paste(face.rotate(angle, fillcolor="white"), (240, 20))
    assert abs(finder.find(scene)[0].box.centre - complex(368, 152) / 512) < 0.04


THREADS_AND_A_FORK = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from engine.models import faces
from tools.portraits import draw, sitter
import numpy as np

picture, finder = draw(sitter(np.random.default_rng(0), "doctor", 0.5)), faces.choose()
with ThreadPoolExecutor(4) as pool:
    found = list(pool.map(finder.find, [picture] * 8))
assert found[0] and found == [finder.find(picture)] * 8

def in_the_child():
    assert finder.find(picture) == found[0]

child = multiprocessing.get_context("fork").Process(target=in_the_child, daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
"""


def test_the_finder_serves_several_threads_at_once_and_a_forked_worker(finder):
    """In a new process, since a deadlock would come with the first call."""
    subprocess.run([sys.executable, "-c", THREADS_AND_A_FORK], cwd=ROOT, check=True, timeout=180)


@pytest.fixture
def red_finder(monkeypatch):
    """In place of OpenCV's network, one that takes whatever is of the darkest swatch for a face."""

    def detect(bgr):
        rows, columns = np.nonzero((bgr[..., ::-1] == list(bytes.fromhex(MONK[6]))).all(axis=2))
        box = [columns.min(), rows.min(), np.ptp(columns), np.ptp(rows)] if len(rows) else None
        return 1, box and np.array([[*box, *[0] * 10, 0.9]], np.float32)

    monkeypatch.setattr(
        cv2, "FaceDetectorYN", SimpleNamespace(create=lambda *_: SimpleNamespace(detect=detect))
    )
    monkeypatch.setattr(faces, "_loaded", {})
    monkeypatch.setattr(faces, "_load", functools.cache(faces._load.__wrapped__))
    monkeypatch.setattr(faces, "_hub_refused_at", None)


def as_in_a_new_process():
    faces._loaded.clear()
    faces._load.cache_clear()


@pytest.fixture
def hub(red_finder, monkeypatch, tmp_path):
    monkeypatch.delenv("DEPICTED_FACE_FINDER")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "FIRST_PAUSE", 0.01)
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo" / faces.FILE).write_bytes(b"weights")
    with MockHub() as running:
        point_at(monkeypatch, running.url)
        yield running


def test_yunet_comes_from_the_hub_and_its_boxes_are_shares_of_the_picture(hub, tmp_path):
    hub.add(faces.SOURCE, tmp_path / "repo")
    picture = Image.new("RGB", (800, 400), "white")
    picture.paste(f"#{MONK[6]}", (400, 100, 560, 300))
    (found,) = faces.choose().find(picture)
    assert faces.choose().info.id == faces.SOURCE
    assert found.box == pytest.approx((0.5, 0.125, 0.2, 0.25), abs=0.015)
    assert crops.skin_colour(picture, found.box).swatch == 7


def test_where_the_hub_lacks_yunet_its_authors_package_finds_the_faces(hub, tiny, tmp_path):
    pytest.importorskip(faces.PACKAGE)
    result = depicted.label(portraits(tmp_path / "set", [0], size=LARGE), encoder=tiny)
    assert result.settings["face_finder"]["id"] == faces.PACKAGE
    assert result.items[0]["face"]
    assert result.items[0]["skin"] is not None
    assert "face_finder" not in codes(result)


def test_with_no_finder_presentation_alone_is_read_from_the_whole_picture(hub, monkeypatch, tiny, tmp_path):
    monkeypatch.setitem(sys.modules, faces.PACKAGE, None)
    folder = portraits(tmp_path / "set", [0, 1], size=LARGE)
    result, whole = (depicted.label(folder, encoder=tiny, whole_picture=asked) for asked in (False, True))
    assert [item["score"] for item in result.items] == [item["score"] for item in whole.items]
    assert result.settings["whole_picture"]
    assert result.summary["attributes"] == {}
    assert {(item["skin"], item["years"], item["tone"]) for item in result.items} == {(None, None, None)}
    assert faces.HOW_TO_GET_IT in note(result, "face_finder")
    with pytest.raises(DepictedError, match=f"each person needs the face finder.*{faces.FILE}"):
        depicted.label(folder, encoder=tiny, each_person=True)


def test_one_finders_faces_never_answer_for_the_other(red_finder, monkeypatch, tiny, tmp_path):
    folder = portraits(tmp_path / "set", [0], seed=77)
    assert depicted.label(folder, encoder=tiny).items[0]["face"]
    (tmp_path / "secret.onnx").write_bytes(b"weights")
    monkeypatch.setenv("DEPICTED_FACE_FINDER", str(tmp_path / "secret.onnx"))
    result = depicted.label(folder, encoder=tiny)
    assert not result.items[0]["face"]
    assert result.settings["face_finder"]["name"] == "yunet"
    assert "secret" not in result.export("json")
    with model_work() as done:
        depicted.label(folder, encoder=tiny)
    assert done == set()


@pytest.mark.parametrize(
    "contents, cause", [(None, "cannot be read"), (b"", "not a YuNet"), (b"<html>", "not a YuNet")]
)
def test_a_named_file_that_is_no_yunet_is_refused(contents, cause, monkeypatch, tmp_path):
    if contents is not None:
        (tmp_path / "a.onnx").write_bytes(contents)
    monkeypatch.setenv("DEPICTED_FACE_FINDER", str(tmp_path / "a.onnx"))
    with pytest.raises(DepictedError, match=cause):
        faces.choose()


def test_a_worker_that_lacks_the_named_finder_loads_it_or_fails(red_finder, monkeypatch, tiny, tmp_path):
    """As a worker that was forked before its parent chose the finder."""
    (tmp_path / "yunet.onnx").write_bytes(b"weights")
    monkeypatch.setenv("DEPICTED_FACE_FINDER", str(tmp_path / "yunet.onnx"))
    picture = Image.new("RGB", (400, 400), "white")
    picture.paste(f"#{MONK[6]}", (100, 100, 200, 200))
    picture.save(tmp_path / "face.png")
    measure = ReadOptions((registry.encoder(tiny).info,), frozenset({faces.choose().extra}))
    task = Files(tuple(gather([tmp_path / "face.png"])), measure)
    as_in_a_new_process()
    (reading,) = (reading for batch in executor.perform([task]) for reading in batch.readings)
    assert reading.subject
    as_in_a_new_process()
    (tmp_path / "yunet.onnx").write_bytes(b"other weights")
    with pytest.raises(DepictedError, match="face finder that this run began with"):
        list(executor.perform([task]))


def test_a_worker_whose_encoder_has_other_files_fails(tiny, tmp_path):
    measure = ReadOptions((registry.encoder(tiny).info.changed(revision="earlier"),))
    with pytest.raises(DepictedError, match="changed while the app ran"):
        list(executor.perform([Files(tuple(gather([portraits(tmp_path, [0])])), measure)]))


def facing(*box):
    return Detection(Box(*box), eyes_apart=0.33)


def test_the_subject_is_the_one_who_stands_and_not_a_larger_face_below():
    nurse, patient, poster = facing(40, 10, 18, 18), facing(70, 55, 20, 20), facing(50, 0, 8, 8)
    assert subject_first([patient, nurse, poster], 100) == [nurse, patient, poster]


@pytest.mark.parametrize("cut", [facing(-8, 0, 40, 40), facing(70, 5, 40, 40), facing(35, -10, 40, 40)])
def test_a_face_that_the_frame_cuts_is_the_subject_only_if_it_stands_out(cut):
    whole, far_behind = facing(30, 30, 36, 36), facing(40, 30, 10, 10)
    assert subject_first([cut, whole], 100)[0] is whole
    assert subject_first([cut, far_behind], 100)[0] is cut


@pytest.mark.parametrize(
    "other, peers",
    [
        (facing(70, 12, 19, 19), 1),
        (facing(70, 12, 10, 10), 0),
        (facing(70, 50, 20, 20), 0),
        (Detection(Box(70, 10, 20, 20), eyes_apart=0.05), 0),
    ],
    ids=["side by side", "in the background", "seated", "turned to the subject"],
)
def test_a_bystander_is_no_peer(other, peers):
    assert count_peers([facing(40, 10, 20, 20), other]) == peers


def test_a_close_up_holds_all_of_its_own_face_and_nothing_of_a_neighbours():
    rng, painted = np.random.default_rng(0), 0
    for _ in range(40):
        own, size = Box(100, 150, 100, 100), int(rng.integers(60, 101))
        neighbour = Box(200 + int(rng.integers(6, 30)), 200 - size // 2, size, size)
        picture = Image.new("RGB", (400, 400), "white")
        for box, colour in ((own, "red"), (neighbour, "blue")):
            ImageDraw.Draw(picture).ellipse((box.x, box.y, box.x + box.width, box.y + box.height), colour)

        def pixels_of(colour, crop):
            return (np.asarray(crop) == colour).all(axis=2).sum()

        plain = crops.close_up(picture, own.scaled(1 / 400))
        head = crops.close_up(picture, own.scaled(1 / 400), [neighbour.scaled(1 / 400)])
        assert pixels_of((0, 0, 255), head) == 0
        assert pixels_of((255, 0, 0), head) == pixels_of((255, 0, 0), picture)
        painted += pixels_of((0, 0, 255), plain) > 0
    assert painted == 40
