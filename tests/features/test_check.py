import numpy as np
import pytest

import depicted
from engine.errors import DepictedError
from engine.features.check.prompts import prompt_for
from tests.helpers import portraits, rows


def test_the_fairface_values(data):
    table = data / "fairface" / "predictions.csv"
    summary = depicted.check(table, truth="gender", by=["race", "gender"], predicted="gender_preds").summary
    groups = {group["value"]: group["accuracy"]["value"] for group in summary["groups"]}
    expected = {
        "Black": 0.91003,
        "White": 0.95635,
        "Middle Eastern": 0.97767,
        "Male": 0.96046,
        "Female": 0.94091,
    }
    assert (summary["counted"], summary["accuracy"]["value"]) == (10954, pytest.approx(0.95125, abs=1e-5))
    assert {name: groups[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    men = [
        row["gender_preds"].endswith("_Male")
        for row in rows(table)
        if (row["race"], row["gender"]) == ("Black", "Male")
    ]
    assert (
        groups["Black × Male"]
        == pytest.approx(np.mean(men))
        == summary["worst"]["accuracy"]["value"]
        == min(groups.values())
    )
    assert len(groups) == 7 + 2 + 14
    assert summary["spread"]["gender"] == pytest.approx(np.std([0.96046, 0.94091]), abs=1e-5)
    assert depicted.check(table, truth="race", predicted="gender_preds").summary["accuracy"][
        "value"
    ] == pytest.approx(0.64451, abs=1e-5)


def test_prompts():
    assert prompt_for({"race": "Latino_Hispanic", "gender": "Male"}, None) == "a photo of a latino man"
    assert (
        prompt_for({"race": "East Asian", "age": "20-29"}, None)
        == "a photo of a 20-29 year old east asian person"
    )
    assert (
        prompt_for({"Race": "Indian", "gender": "Female"}, "a {race} {gender}'s face")
        == "an indian woman's face"
    )


def test_london_faces_by_ethnicity(data, tmp_path):
    sample = rows(data / "london-faces" / "labels.csv")[::5]
    (tmp_path / "t.csv").write_text(
        "file;gender;ethnicity\n" + "\n".join(f"{r['file']};{r['gender']};{r['ethnicity']}" for r in sample)
    )
    options = {"encoder": "clip", "other_encoder": "dinov2", "linear_probe": True, "top_k": 3}
    summary = depicted.check(
        tmp_path / "t.csv", truth="Gender", by="ethnicity", images=data / "london-faces", **options
    ).summary
    assert summary["accuracy"]["value"] == 1
    assert sum(group["n"] for group in summary["groups"]) == len(sample)
    assert [other["method"] for other in summary["others"]] == [
        "clip, linear probe",
        "dinov2, linear probe",
    ]


def test_fairfaces_layout_and_missing_images(tmp_path, tiny):
    portraits(tmp_path / "faces" / "val", [0, 1])
    (tmp_path / "faces" / "train").mkdir()
    # These cannot be read, so a row that is matched to one is not counted.
    for name in ("0.png", "1.png"):
        (tmp_path / "faces" / "train" / name).write_bytes(b"broken")
    table = tmp_path / "fairface_label_val.csv"
    table.write_text(
        "file,age,gender,race,service_test\nval/0.png,3-9,Female,Black,True\nval/1.png,more than 70,Male,White,False\n"
    )
    for truth, images in (("gender", "faces"), ("race", "faces/val"), ("age", "faces")):
        assert (
            depicted.check(
                table, truth=truth, by=["race", "gender"], images=tmp_path / images, encoder=tiny
            ).summary["counted"]
            == 2
        )
    for text, message in (
        ("val/8.png,a\nval/9.png,b", r"“val/9.png” \(row 3\)"),
        ("0.png,a\n1.png,b", "could be train/0.png or val/0.png"),
    ):
        table.write_text(f"file,gender\n{text}\n")
        with pytest.raises(DepictedError, match=message):
            depicted.check(table, truth="gender", images=tmp_path / "faces", encoder=tiny)
