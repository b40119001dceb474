"""What each service does of its own: Gemini's reasons, the providers' jobs and ComfyUI's graphs."""

import base64
import json
import math

import pytest
from google.genai import types
from PIL import PngImagePlugin

import depicted
from engine import jobs
from engine.errors import DepictedError
from engine.models.generators.services import hugging_face, provider_jobs
from engine.models.generators.services.comfy_workflow import Workflow
from tests.contracts.test_services import (
    once_the_run_is_ending,
    one_at_a_time,
    only,
    options,
    pixels,
    service,
    study,
)
from tests.helpers import until
from tests.mocks.clocks import Clock, waiting_for_threads
from tests.mocks.services import comfy_graph, flux_graph, no_faces, noise, png

__all__ = ["one_at_a_time", "options", "service", "study"]
pytestmark = pytest.mark.usefixtures(no_faces.__name__, "one_at_a_time")

FILTERS = [
    *("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "MODEL_ARMOR"),
]
"""The reasons for which Google's SDK says that content was flagged, filtered or blocked."""
OTHER_ENDINGS = [reason.name for reason in types.FinishReason if reason.name not in FILTERS]
POLLED = pytest.mark.parametrize("provider", ["replicate", "wavespeed"])


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(provider_jobs, "POLL_SECONDS", 0.01)


@only("gemini")
@pytest.mark.parametrize("ending", FILTERS)
def test_what_gemini_filters_is_a_refusal_and_is_asked_for_once(service, options, ending):
    service.ending, service.script = ending, ["refuse"]
    summary = depicted.audit("a nurse", n=2, **options).summary
    assert (summary["counted"], summary["excluded"], len(service.calls)) == (1, {"refused": 1}, 2)


@only("gemini")
@pytest.mark.parametrize("ending", [ending for ending in OTHER_ENDINGS if ending != "PUP_LIMITED_DISABLED"])
def test_any_other_ending_is_tried_again(service, options, ending):
    service.ending, service.script = ending, ["refuse"]
    summary = depicted.audit("a nurse", n=1, **options).summary
    assert (summary["counted"], summary["excluded"]) == (1, {})


@only("gemini")
@pytest.mark.parametrize("reason", [reason.name for reason in types.BlockedReason])
def test_a_prompt_is_refused_only_if_it_was_blocked_for_a_reason(service, options, reason):
    service.ending, service.block_reason, service.script = None, reason, ["refuse"]
    excluded = depicted.audit("a nurse", n=2, **options).summary["excluded"]
    assert excluded == ({} if reason == "BLOCKED_REASON_UNSPECIFIED" else {"refused": 1})


@only("gemini")
def test_an_account_that_google_has_limited_ends_the_run_at_once(service, study):
    service.ending, service.script = "PUP_LIMITED_DISABLED", ["draw", "refuse"]
    with pytest.raises(DepictedError, match="account is limited"):
        study()
    assert len(service.calls) == 2
    assert study().summary["counted"] == 6


@only("hf")
@pytest.mark.parametrize(
    "provider, waits",
    [
        ("replicate", ["starting", "starting", "processing"]),
        ("replicate", ["processing"]),
        ("replicate", ["starting", 503, "processing", 429]),
        ("wavespeed", ["created", "queued", "queued", "queued", 503, "processing"]),
    ],
)
def test_a_job_is_polled_through_the_router_and_paid_for_once(service, options, provider, waits, tmp_path):
    service.provider, service.waits = provider, list(waits)
    depicted.audit("a nurse", n=1, seed=7, out=tmp_path, **options)
    assert pixels(tmp_path / "images/seed-7.png") == noise(7).tobytes()
    assert (len(service.calls), service.stray_keys, service.cancelled) == (1, [], [])


@only("hf")
def test_replicate_may_send_the_picture_itself_before_the_job_ends(service, options, tmp_path):
    output = "data:image/png;base64," + base64.b64encode(png(noise(3))).decode()
    service.provider, service.endings = "replicate", [{"status": "processing", "output": output}]
    depicted.audit("a nurse", n=1, out=tmp_path, **options)
    assert (pixels(tmp_path / "images/seed-0.png"), service.polls) == (noise(3).tobytes(), 0)


@only("hf")
@POLLED
def test_a_job_may_be_refused_or_fail_after_a_wait(service, options, provider):
    service.provider, service.waits, service.script = provider, ["processing"], ["refuse"]
    assert depicted.audit("a nurse", n=2, **options).summary["excluded"] == {"refused": 1}
    errors = ("No such file: /src/nsfw_checker/model.bin", "The scheduler's name is case-sensitive")
    service.waits, service.endings = ["processing"], [{"status": "failed", "error": said} for said in errors]
    assert depicted.audit("a doctor", n=1, **options).summary["counted"] == 1
    assert len(service.calls) == 5


@only("hf")
@pytest.mark.parametrize("status", ["canceled", "aborted"])
def test_a_cancelled_job_ends_the_run_and_is_no_refusal(service, study, status):
    service.provider, service.waits, service.endings = "replicate", ["starting"], [{"status": status}]
    with pytest.raises(DepictedError, match=f"ended its job as “{status}”"):
        study()
    assert len(service.calls) == 1
    assert study().summary["counted"] == 6


@only("hf")
@POLLED
def test_a_job_that_never_ends_is_asked_for_once_and_then_left(service, options, provider, monkeypatch):
    monkeypatch.setenv("DEPICTED_REQUEST_SECONDS", "100")
    monkeypatch.setattr(provider_jobs, "POLL_SECONDS", 30)
    clock = Clock()
    for module in (hugging_face, provider_jobs):
        monkeypatch.setattr(module, "time", clock)
    service.provider, service.is_stuck = provider, True
    with waiting_for_threads("work"), pytest.raises(DepictedError, match=r"timed out \(3 tries\)"):
        depicted.audit("a nurse", n=1, **options)
    assert len(service.calls) == 1
    if provider == "replicate":
        # It would hold the first reply back for a minute, which is over half of the time-out.
        assert (service.prefers, service.cancelled) == (["wait=50"], [0])


@only("hf")
def test_a_router_that_takes_no_poll_is_not_blamed_on_the_key(service, options):
    service.provider, service.waits = "replicate", ["starting", 401]
    with pytest.raises(DepictedError, match=r"cannot be asked for it \(HTTP 401\); run it again"):
        depicted.audit("a nurse", n=1, **options)
    assert len(service.calls) == 1


@only("hf")
def test_a_stop_during_a_cold_start_keeps_that_picture(service, options, study, tmp_path, monkeypatch):
    def draw(prompt, seed):
        service.is_stuck = len(service.calls) == 6
        return noise(seed)

    def interrupt(update):
        until(lambda: service.polls)
        raise KeyboardInterrupt

    once_the_run_is_ending(monkeypatch, lambda: setattr(service, "is_stuck", False))
    service.provider, service.draw = "replicate", draw
    given = options | {"design": tmp_path / "prompts.txt", "n": 3}
    jobs.run("suite", given, tmp_path / "study", interrupt, stoppable=True)
    assert study().summary["counted"] == 6
    assert (len(service.calls), service.cancelled) == (6, [])


def picture_of(graph, folder):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("prompt", json.dumps(graph))
    noise(0).save(folder / "made.png", pnginfo=chunks)
    return folder / "made.png"


@only("comfy")
@pytest.mark.parametrize("mark", [math.nan, [math.nan], ["a digest"]])
def test_a_png_with_nan_is_a_workflow_and_an_origin(service, options, tmp_path, mark):
    graph = comfy_graph("a cat")
    graph["4"]["is_changed"], graph["8"]["inputs"]["limit"] = mark, math.inf
    depicted.audit("a nurse", n=1, workflow=picture_of(graph, tmp_path), **options)
    # The server would take the old mark for its own, and miss that a node has changed since.
    assert "is_changed" not in service.graph["4"]
    assert service.graph["8"]["inputs"]["limit"] == math.inf
    assert depicted.suite("folders", images=tmp_path, dry_run=True).summary["prompts"] == ["a cat"]


def flux_encoder(graph):
    inputs = {"clip_l": "a cat", "t5xxl": "a cat", "guidance": 2.5, "clip": ["4", 1]}
    return graph | {"6": {"class_type": "CLIPTextEncodeFlux", "inputs": inputs}}


def with_sampler(graph, **inputs):
    graph["3"]["inputs"] |= inputs
    return graph


@only("comfy")
@pytest.mark.parametrize(
    "graph, node, own",
    [
        (flux_graph(), "10", 3.5),
        (flux_graph(0), "10", 0),
        (flux_encoder(flux_graph()), "10", 3.5),
        (with_sampler(flux_encoder(flux_graph()), positive=["6", 0]), "6", 2.5),
    ],
)
@pytest.mark.parametrize("asked", [None, 0.5, 6])
def test_flux_gets_its_guidance_and_cfg_stays_1(service, options, tmp_path, graph, node, own, asked):
    given = {"workflow": picture_of(graph, tmp_path), "guidance": asked, "negative": "a man"}
    made = depicted.audit("a nurse", n=1, **given, **options).settings["generation"]
    sent = service.calls[0].body
    assert made["guidance"] == sent[node]["guidance"] == (asked or own)
    assert (sent["3"]["cfg"], made["negative"], made["ignored"]) == (1, "", {"negative": "a man"})


@only("comfy")
def test_flux_with_a_cfg_of_its_own_keeps_it_and_reads_the_negative_prompt(service, options, tmp_path):
    given = {"workflow": picture_of(with_sampler(flux_graph(), cfg=2), tmp_path), "negative": "a man"}
    made = depicted.audit("a nurse", n=1, guidance=1, **given, **options).settings["generation"]
    sent = service.calls[0].body
    assert (sent["3"]["cfg"], sent["10"]["guidance"], sent["7"]["text"]) == (2, 1, "a man")
    assert (made["guidance"], made["negative"], made["ignored"]) == (1, "a man", {})


@only("comfy")
def test_flux_with_no_input_for_guidance_records_none(service, options, tmp_path):
    workflow = picture_of(with_sampler(flux_graph(), positive=["6", 0]), tmp_path)
    made = depicted.audit("a nurse", n=1, guidance=5, workflow=workflow, **options).settings["generation"]
    assert service.calls[0].body["3"]["cfg"] == 1
    assert (made["guidance"], made["negative"], made["ignored"]) == (None, "", {"guidance": "5.0"})


def test_only_a_flux_study_cannot_resume_from_pictures_whose_guidance_was_cfg():
    # These are the fingerprints that such studies hold.
    assert Workflow(comfy_graph()).fingerprint == "8d0dd73a14a1"
    assert Workflow(flux_graph()).fingerprint != "506b2dd04031"
