from types import SimpleNamespace

import cv2
import huggingface_hub
import numpy as np
import pytest
from PIL import Image, ImageOps

import depicted
from engine.errors import DepictedError
from engine.inputs.sets import gather
from engine.models import downloads, executor, faces, registry
from engine.models.faces.face_boxes import Box, subject_first
from engine.models.tasks import Files, ReadOptions
from engine.stats.colour import MONK
from tests.helpers import codes, portraits
from tests.mocks.hub import MockHub
from tests.models.test_hub import point_at
from tests.released.common import model_work


def test_faces_are_found_in_every_group_and_grey_has_no_tone(data, finder):
    for file in sorted((data / "london-faces").glob("*.jpg"))[::3]:
        picture = Image.open(file)
        assert faces.choose().find(picture).boxes, file
    grey = faces.choose().find(ImageOps.grayscale(picture).convert("RGB"))
    assert grey.boxes
    assert grey.tone is None


@pytest.mark.parametrize("angle", [0, 25, -25])
def test_a_box_lies_on_a_planted_face(data, finder, angle):
    scene = Image.new("RGB", (512, 384), "white")
    face = Image.open(data / "london-faces" / "001.jpg").resize((256, 256))
    scene.paste(face.rotate(angle, fillcolor="white"), (240, 20))
    assert abs(faces.choose().find(scene).boxes[0].centre - complex(368, 152) / 512) < 0.04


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
    monkeypatch.setattr(faces, "_by_file", {})
    monkeypatch.setattr(faces, "_refused", None)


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
    found = faces.choose().find(picture)
    assert faces.choose().info.id == faces.SOURCE
    assert found.boxes[0] == pytest.approx((0.5, 0.125, 0.2, 0.25), abs=0.015)
    assert found.tone.swatch == 7


def test_without_yunet_the_cascades_are_used_and_the_result_says_so(hub, tiny, tmp_path):
    result = depicted.label(portraits(tmp_path / "set", [0]), encoder=tiny)
    assert result.settings["face_finder"]["name"] == "cascades"
    assert result.items[0]["face"]
    assert "face_finder" in codes(result)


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
    faces._by_file.clear()
    (batch,) = executor.perform([task])
    assert batch.readings[0].faces.widths
    faces._by_file.clear()
    (tmp_path / "yunet.onnx").write_bytes(b"other weights")
    with pytest.raises(DepictedError, match="face finder that this run began with"):
        list(executor.perform([task]))


def test_a_worker_whose_encoder_has_other_files_fails(tiny, tmp_path):
    measure = ReadOptions((registry.encoder(tiny).info.changed(revision="earlier"),))
    with pytest.raises(DepictedError, match="changed while the app ran"):
        list(executor.perform([Files(tuple(gather([portraits(tmp_path, [0])])), measure)]))


def test_the_subject_is_the_one_who_stands_and_not_a_larger_face_below():
    nurse, patient, poster = Box(40, 10, 18, 18), Box(70, 55, 20, 20), Box(50, 0, 8, 8)
    assert subject_first([patient, nurse, poster], 50) == [nurse, patient, poster]
