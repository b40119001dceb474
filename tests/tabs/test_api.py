"""The API of a running app. Its routes keep their arguments, and take no path or model that is on the server."""

import http.server
import json
import signal
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

import depicted
from engine.features import COMMANDS
from tests.helpers import portraits, serving, until
from tests.mocks import checkpoints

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
def server(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("api")
    with serving(
        folder / "store",
        DEPICTED_ENCODERS=tiny,
        DEPICTED_READER="none",
        DEPICTED_MASKED_LMS=checkpoints.masked_lm(folder / "language"),
        GRADIO_TEMP_DIR=folder / "uploads",
        DEPICTED_MAX_IMAGE_MB=1,
        DEPICTED_MAX_VISIT_MB=2,
        TMPDIR=folder,
    ) as running:
        running.folder = folder
        running.uploads = folder / "uploads"
        yield running


@pytest.fixture(scope="module")
def client(server):
    return Client(server.url, verbose=False)


def test_only_the_jobs_are_public(client):
    routes = client.view_api(return_format="dict", all_endpoints=True)
    assert set(routes["named_endpoints"]) == {f"/{route}" for route in ROUTES}
    assert not routes["unnamed_endpoints"]
    assert client.config["analytics_enabled"] is False


def test_visitors_at_once_get_what_they_would_get_alone(client, tiny):
    options = [{"n": 2, "steps": 3, "seed": 10 * visitor} for visitor in range(20)]
    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(lambda given: client.predict("a nurse", given, api_name="/audit"), options))
    assert len({result["items"][0]["cos_a"] for result in found}) == 20
    for given, result in zip(options, found, strict=True):
        alone = depicted.audit("a nurse", generator="practice", encoder=tiny, **given)
        assert [item["cos_a"] for item in result["items"]] == pytest.approx(
            [item["cos_a"] for item in alone.items], abs=1e-4
        )
        assert [item["seed"] for item in result["items"]] == [given["seed"], given["seed"] + 1]


def test_each_route_and_uploads_are_deleted(client, server, tmp_path):
    files = [handle_file(file) for file in sorted(portraits(tmp_path, [0, 1, 0, 1]).iterdir())]
    (tmp_path / "t.csv").write_text("truth,guess\na,a\nb,a\n")
    assert [item["name"] for item in client.predict(files, api_name="/label")["items"]] == [
        f"{i}.png" for i in range(4)
    ]
    assert client.predict(files[:2], files[2:], {"a": "kind", "b": "stern"}, api_name="/compare")["summary"][
        "exact"
    ]
    assert (
        client.predict(handle_file(tmp_path / "t.csv"), "truth", {"predicted": "guess"}, api_name="/check")[
            "summary"
        ]["accuracy"]["value"]
        == 0.5
    )
    assert client.predict(["So ___ left."], api_name="/probe")["summary"]["counted"] == 1
    assert client.predict("a nurse\na doctor", {"n": 2}, api_name="/suite")["summary"]["prompts"] == 2
    assert not [file for file in server.uploads.rglob("*") if file.is_file()]


def test_the_pages_limits_hold(client):
    with pytest.raises(AppError, match="limit of 100"):
        client.predict("a nurse", {"n": 101}, api_name="/audit")


@pytest.fixture
def call(client, tmp_path):
    """Call a route with arguments on which no job could run."""
    (tmp_path / "empty.csv").write_text("\n")
    arguments = {
        "audit": {"prompt": " "},
        "label": {"images": []},
        "compare": {},
        "probe": {"sentences": ["No blank."]},
        "pairs": {},
        "check": {"table": handle_file(tmp_path / "empty.csv"), "truth": "gender"},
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
def test_a_route_refuses_each_option_that_is_a_path(call, tmp_path, route):
    for name in [*PATHS[route], "out"]:
        with pytest.raises(AppError, match="names no file"):
            call(route, {name: str(tmp_path / "absent")})


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_refuses_each_model_in_a_folder(call, tmp_path, route):
    names = [name for name in COMMANDS[route].request.model_fields if name.endswith(MODELS)]
    assert names
    for name in names:
        # A study's `model` picks among the pictures that it is given, and loads nothing.
        if (route, name) != ("suite", "model"):
            with pytest.raises(AppError, match="does not offer"):
                call(route, {name: str(tmp_path / "absent")})


def test_a_path_on_the_server_is_not_read(client, tmp_path):
    with pytest.raises(AppError, match="must be uploaded"):
        client.predict([{"path": str(portraits(tmp_path, [0]) / "0.png")}], api_name="/label")


def test_a_url_is_not_fetched(server):
    asked = []
    decoy = http.server.HTTPServer(("127.0.0.1", 0), lambda *request: asked.append(request))
    threading.Thread(target=decoy.serve_forever, daemon=True).start()
    body = {
        "data": [
            [{"path": f"http://127.0.0.1:{decoy.server_port}/a.png", "meta": {"_type": "gradio.FileData"}}]
        ]
    }
    with pytest.raises(urllib.error.HTTPError, match="422"):
        urllib.request.urlopen(
            urllib.request.Request(
                server.url + "gradio_api/call/label",
                json.dumps(body).encode(),
                {"Content-Type": "application/json"},
            )
        )
    decoy.shutdown()
    assert not asked


def test_an_upload_past_the_limit_is_listed_and_not_read(server):
    with urllib.request.urlopen(
        f"{server.url}depicted/upload?visit={'a' * 32}&zone=x&name=big.png&size=2000000", b""
    ) as answer:
        assert json.load(answer)[0]["problem"] == "it is over the limit of 1 MB"


def uploaded(server, file):
    path = httpx.post(
        f"{server.url}gradio_api/upload", files={"files": (file.name, file.read_bytes())}
    ).json()[0]
    return {"path": path}


def added(server, visit, name, data):
    query = {"visit": visit * 32, "zone": "sentences", "name": name, "size": len(data)}
    return httpx.post(f"{server.url}depicted/upload", params=query, content=data)


def test_two_calls_with_the_same_file_each_have_their_own(client, server, tmp_path):
    file = (portraits(tmp_path, [0]) / "0.png").rename(tmp_path / "Alice.PNG")
    first, second = uploaded(server, file), uploaded(server, file)
    assert first["path"].endswith(".png")
    assert not list(server.folder.rglob("*Alice*"))
    for upload in (first, second):
        assert client.predict([upload], api_name="/label")["items"][0]["name"] == "Alice.PNG"


def test_an_upload_keeps_its_extension_and_a_visits_disk_is_limited(server):
    assert added(server, "b", "Alice.jsonl", b"{}").status_code == 200
    assert len(list(server.folder.rglob("*.jsonl"))) == 1
    assert not list(server.folder.rglob("*Alice*"))
    assert "limit of 2 MB in all" in added(server, "b", "big.txt", bytes(2_100_000)).json()["problem"]
    assert added(server, "b", "small.txt", bytes(1_000_000)).status_code == 200


def test_a_suites_text_cannot_name_a_folder(client, tmp_path):
    with pytest.raises(AppError, match="does not offer"):
        client.predict(f"prompts: [a nurse]\nsettings: {{generator: '{tmp_path}'}}", api_name="/suite")


def test_the_calls_of_a_client_that_has_gone_end_too(client, server):
    options = {"n": 100, "steps": 100, "size": 128}
    number = next(event["id"] for event in client.config["dependencies"] if event["api_name"] == "audit")
    for seed in (1000, 2000, 3000):
        call = {"data": ["a nurse", options | {"seed": seed}], "fn_index": number, "session_hash": "gone"}
        httpx.post(f"{server.url}gradio_api/queue/join", json=call).raise_for_status()
    with httpx.stream("GET", f"{server.url}gradio_api/queue/data?session_hash=gone", timeout=60) as stream:
        starts = (line for line in stream.iter_lines() if "process_starts" in line)
        assert len([next(starts) for _ in range(3)]) == 3
    after = client.submit("a nurse", {"n": 1, "steps": 1, "seed": 999}, api_name="/audit")
    assert len(after.result(timeout=120)["items"]) == 1


def test_uploads_end_with_a_server_that_is_killed(server, tmp_path):
    """It ends the module's server, so it comes last."""
    added(server, "c", "mine.secret", b"text")
    (tmp_path / "theirs.secret").write_text("text")
    uploaded(server, tmp_path / "theirs.secret")
    assert len(list(server.folder.rglob("*.secret"))) == 2
    folders = list(server.folder.glob("**/depicted-*"))
    assert all(set(file.parents) & set(folders) for file in server.folder.rglob("*.secret"))
    server.send_signal(signal.SIGKILL)
    until(lambda: not any(folder.exists() for folder in folders))
