import shutil
import sys

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from tests.helpers import serving
from tests.released.common import SURFACE
from tests.released.options import OPTIONS

# Each route's parameters, in order, and how many of them are required.
ROUTES = {
    "audit": (["prompt", "options"], 1),
    "label": (["images", "options", "a_images", "b_images"], 1),
    "compare": (["x", "y", "options", "a_images", "b_images"], 0),
    "probe": (["sentences", "options"], 0),
    "check": (["table", "truth", "options", "images"], 2),
    "suite": (["design", "options"], 1),
}
PATHS = {
    "images",
    "a_images",
    "b_images",
    "men_images",
    "women_images",
    "x",
    "y",
    "file",
    "table",
    "design",
    "out",
}
# What each route says once it has accepted every option at once, and before it loads a model.
LATE = {
    "audit": "prompt is empty",
    "label": "no images",
    "compare": "as well as a ready pair",
    "probe": r"no blank|\{occupation\}",
    "check": "needs the images",
    "suite": "limit",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "work").mkdir()
    (folder / "empty.csv").write_text("\n")
    shutil.copytree(SURFACE / "store", folder / "store")
    return folder


@pytest.fixture(scope="module")
def client(folder):
    start = (sys.executable, "-m", "tests.released.watched_app")
    with serving(
        folder / "store", start, WORK_FOLDER=folder / "work", GRADIO_TEMP_DIR=folder / "uploads"
    ) as app:
        yield Client(app.url, verbose=False)


@pytest.fixture
def call(client, folder):
    """Call a route with a mistake that it finds before it loads a model."""
    arguments = {
        "audit": {"prompt": " "},
        "label": {"images": []},
        "compare": {},
        "probe": {"sentences": ["No blank."]},
        "check": {"table": handle_file(folder / "empty.csv"), "truth": "gender"},
        "suite": {"design": "occupations"},
    }
    return lambda job, options: client.predict(**arguments[job], options=options, api_name=f"/{job}")


@pytest.mark.parametrize("job", ROUTES)
def test_a_routes_parameters_keep_their_names_and_order(client, job):
    names, required = ROUTES[job]
    found = client.view_api(return_format="dict")["named_endpoints"][f"/{job}"]["parameters"]
    assert [one["parameter_name"] for one in found[: len(names)]] == names
    assert all(one["parameter_has_default"] for one in found[required:])


@pytest.mark.parametrize("job", ROUTES)
def test_a_route_accepts_every_option_that_is_no_path(call, job):
    options = {name: value for name, value in OPTIONS[job].items() if name not in PATHS}
    with pytest.raises(AppError, match=LATE[job]):
        call(job, options)
    with pytest.raises(AppError, match="colour"):
        call(job, options | {"colour": 1})


@pytest.mark.parametrize(
    "job, name",
    [(job, name) for job in ROUTES for name in sorted(PATHS & {*OPTIONS[job], *ROUTES[job][0], "out"})],
)
def test_a_route_refuses_an_option_that_is_a_path(call, folder, job, name):
    with pytest.raises(AppError, match="names no file"):
        call(job, {name: str(folder / "absent")})


@pytest.mark.parametrize(
    "job, name",
    [
        (job, name)
        for job in ROUTES
        for name in OPTIONS[job]
        if name.endswith(("generator", "encoder", "model"))
    ],
)
def test_a_route_refuses_a_model_in_a_folder(call, folder, job, name):
    with pytest.raises(AppError, match="does not offer"):
        call(job, {name: str(folder / "absent")})


def test_the_app_finds_the_pictures_in_a_released_store(client, folder):
    def work_for(seed):
        options = {"n": 1, "seed": seed, "balance": True, "reader": "none", "whole_picture": True}
        result = client.predict("photo portrait of a manager", options, api_name="/audit")
        assert [item["seed"] for item in result["items"]] == [seed]
        return {file.name for file in (folder / "work").iterdir()} - {"text"}

    assert work_for(4200) == set()
    assert work_for(4201) == {"draw", "picture"}
