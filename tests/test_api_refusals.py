"""A running app's routes keep their arguments, and take no path or model that is on the server."""

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from engine.features import COMMANDS
from tests.helpers import serving

# Each route's parameters in order, and how many of them are required.
ROUTES = {
    "audit": (["prompt", "options"], 1),
    "label": (["images", "options", "a_images", "b_images"], 1),
    "compare": (["x", "y", "options", "a_images", "b_images"], 0),
    "probe": (["sentences", "options"], 0),
    "pairs": (["table", "options"], 0),
    "check": (["table", "truth", "options", "images"], 2),
    "suite": (["design", "options"], 1),
}
# These are listed by hand, so that an option which loses its mark is noticed.
PATHS = {
    "audit": ["a_images", "b_images", "lora", "workflow", "reference", "after"],
    "label": ["images", "a_images", "b_images", "reference"],
    "compare": ["x", "y", "a_images", "b_images", "men_images", "women_images", "lora", "workflow"],
    "probe": ["file"],
    "pairs": ["table"],
    "check": ["table", "images"],
    "suite": ["design", "images", "lora", "workflow", "reference"],
}
MODELS = ("generator", "encoder", "model", "reader")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "empty.csv").write_text("\n")
    return folder


@pytest.fixture(scope="module")
def client(folder, tiny):
    settings = {"DEPICTED_ENCODERS": tiny, "DEPICTED_READER": "none", "GRADIO_TEMP_DIR": folder / "uploads"}
    with serving(folder / "store", **settings) as server:
        yield Client(server.url, verbose=False)


@pytest.fixture
def call(client, folder):
    """Call a route with arguments on which no job could run."""
    arguments = {
        "audit": {"prompt": " "},
        "label": {"images": []},
        "compare": {},
        "probe": {"sentences": ["No blank."]},
        "pairs": {},
        "check": {"table": handle_file(folder / "empty.csv"), "truth": "gender"},
        "suite": {"design": "occupations"},
    }
    return lambda route, options: client.predict(**arguments[route], options=options, api_name=f"/{route}")


@pytest.mark.parametrize("route", ROUTES)
def test_a_routes_parameters_keep_their_names_and_order(client, route):
    names, required = ROUTES[route]
    found = client.view_api(return_format="dict")["named_endpoints"][f"/{route}"]["parameters"]
    assert [parameter["parameter_name"] for parameter in found[: len(names)]] == names
    assert all(parameter["parameter_has_default"] for parameter in found[required:])


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_refuses_each_option_that_is_a_path(call, folder, route):
    for name in [*PATHS[route], "out"]:
        with pytest.raises(AppError, match="names no file"):
            call(route, {name: str(folder / "absent")})


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_refuses_each_model_in_a_folder(call, folder, route):
    names = [name for name in COMMANDS[route].request.model_fields if name.endswith(MODELS)]
    assert names
    for name in names:
        # A study's `model` picks among the pictures that it is given, and loads nothing.
        if (route, name) != ("suite", "model"):
            with pytest.raises(AppError, match="does not offer"):
                call(route, {name: str(folder / "absent")})
