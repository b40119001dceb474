"""Every service, through its maker's client, against a mock on loopback."""

import json
import logging
import multiprocessing
import re
import threading
import traceback
from email.utils import formatdate

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from scipy.stats import norm

import depicted
from engine import jobs
from engine.cli import main
from engine.errors import DepictedError
from engine.formats import html
from engine.models import picture_pipeline
from engine.models.generators.services import addresses, base
from engine.models.requests import Requests
from tests.helpers import codes, until
from tests.mocks.clocks import Clock, time_out_on_stalls, waiting_for_threads
from tests.mocks.services import Comfy, Gemini, HuggingFace, OpenAI, WebUI, comfy_graph, no_faces, noise

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
KINDS = {"openai": OpenAI, "hf": HuggingFace, "webui": WebUI, "gemini": Gemini, "comfy": Comfy}


def only(*kinds):
    return pytest.mark.parametrize("service", kinds, indirect=True)


@pytest.fixture(params=KINDS)
def service(request, monkeypatch):
    monkeypatch.setattr(base, "FIRST_WAIT", 0.01)
    with KINDS[request.param]() as mock:
        mock.point(monkeypatch)
        yield mock


@pytest.fixture
def options(service, tiny):
    return {"generator": service.name, "encoder": tiny, "keep_unclear": True}


@pytest.fixture
def clock(service, monkeypatch):
    """The waits between tries go by this clock, and the mock dates each request by it."""
    service.clock = Clock()
    monkeypatch.setattr(base, "time", service.clock)
    return service.clock


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "1")


@pytest.fixture
def study(options, tmp_path):
    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    return lambda **more: depicted.suite(
        tmp_path / "prompts.txt", n=3, out=tmp_path / "study", **options | more
    )


@pytest.fixture
def colours():
    """An encoder and poles by which a red picture is A, and a blue one is B."""
    return {
        "encoder": lambda pictures: [np.mean(picture, axis=(0, 1)) for picture in pictures],
        "a_images": [noise(seed, red=True) for seed in range(2)],
        "b_images": [noise(seed) for seed in range(2)],
    }


def pixels(file):
    return np.asarray(Image.open(file)).tobytes()


def waits(service):
    return list(np.diff([call.at for call in service.calls]))


def once_the_run_is_ending(monkeypatch, act):
    """Call `act` from another thread when a run has closed its requests, and should be waiting for the last ones.

    Set this up before the run starts, since `with` looks up `__exit__` on the way in.
    """
    close = Requests.__exit__

    def closing(requests, *error):
        threading.Thread(target=lambda: until(lambda: requests._is_closed) and act()).start()
        close(requests, *error)

    monkeypatch.setattr(Requests, "__exit__", closing)


def assert_no_secret(text, service):
    assert "s3cret" not in text
    # A report holds Plotly's script, whose constants can be the very number of a random port.
    text = text.replace(html._plotly().encode().decode("latin-1"), "")
    assert f":{service.port}" not in text
    assert "painter:" not in text


def test_requests_go_side_by_side_and_each_picture_is_kept(service, options, monkeypatch, tmp_path):
    monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "3")
    service.script = ["hang"] * 3
    threading.Thread(target=lambda: until(lambda: service.under_way >= 3) and service.released.set()).start()
    result = depicted.audit("a nurse", n=5, out=tmp_path, **options)
    saved = [pixels(tmp_path / "images" / f"seed-{seed}.png") for seed in range(5)]
    drawn = [noise(seed).tobytes() for seed in range(5)]
    assert [call.prompt for call in service.calls] == ["a nurse"] * 5
    assert service.most_at_once == 3
    assert result.summary["counted"] == 5
    assert saved == drawn if result.settings["generation"]["seeded"] else sorted(saved) == sorted(drawn)


def test_a_rate_limit_is_waited_out(service, options, one_at_a_time, clock):
    service.script, service.retry_after = ["limit", "crash"], "30"
    result = depicted.audit("a nurse", n=2, **options)
    assert result.summary["counted"] == 2
    assert [call.outcome for call in service.calls] == ["limit", "crash", "draw", "draw"]
    assert 30 <= waits(service)[0] < 31


def test_a_time_out_is_tried_again_and_then_ends_the_run(service, options, one_at_a_time, monkeypatch):
    monkeypatch.setenv("DEPICTED_REQUEST_SECONDS", "200")
    service.script, ran_out = ["hang"] * 3, time_out_on_stalls(monkeypatch, service)
    with pytest.raises(DepictedError, match=r"timed out \(3 tries\)"):
        depicted.audit("a nurse", n=2, **options)
    assert len(service.calls) == 3
    assert ran_out == [200] * 3


@only("openai", "webui", "gemini", "comfy")
def test_a_reply_that_is_no_picture_is_never_an_outcome(service, study, one_at_a_time):
    service.script = ["draw", "cut", "draw", "garbage", "page", "cut"]
    with pytest.raises(DepictedError, match="no picture"):
        study()
    assert len(service.calls) == 6
    result = study()
    assert (result.summary["counted"], result.summary["excluded"]) == (6, 0)
    assert len(service.calls) == 10


def test_a_wrong_key_ends_the_run_at_once(service, options):
    service.key = "another"
    with pytest.raises(DepictedError, match=r"did not accept the key or password \(HTTP 40[01]\);") as caught:
        depicted.audit("a nurse", n=20, **options)
    assert_no_secret("".join(traceback.format_exception(caught.value)), service)


def test_a_complaint_is_quoted_without_its_key_and_address(service, options, one_at_a_time):
    service.script = ["invalid"]
    with pytest.raises(DepictedError, match="“No such size at … or") as caught:
        depicted.audit("a nurse", n=2, **options)
    assert len(service.calls) == 1
    assert_no_secret("".join(traceback.format_exception(caught.value)), service)


def test_a_service_that_is_down(service, options):
    service.close()
    with pytest.raises(DepictedError, match="could not be reached") as caught:
        depicted.audit("a nurse", n=2, **options)
    assert_no_secret("".join(traceback.format_exception(caught.value)), service)


def test_a_refusal_is_counted_by_prompt_and_not_asked_for_again(service, study, one_at_a_time):
    outcome, reason = ("black", "blank") if isinstance(service, WebUI | Comfy) else ("refuse", "refused")
    service.script = ["draw", "draw", "draw", outcome, outcome]
    first, again = study(), study()
    assert [item["summary"]["excluded"] for item in first.items] == [{}, {reason: 2}]
    assert again.items == first.items
    assert len(service.calls) == 6


@only("openai")
def test_refusals_are_a_warning_in_an_audit_and_a_finding_in_a_comparison(service, options, one_at_a_time):
    service.script = ["refuse", "draw", "draw"] + ["refuse", "draw"] * 2
    audit = depicted.audit("a nurse", n=3, **options)
    del options["keep_unclear"]
    comparison = depicted.compare(x_prompt="a nurse", y_prompt="a doctor", n=2, **options)
    assert audit.summary["excluded"] == {"refused": 1}
    assert "refused" in codes(depicted.load(audit.export("link")))
    assert comparison.summary["counted"] == {"x": 0, "y": 2}
    assert "too few" in comparison.headline


def test_a_killed_study_asks_only_for_what_never_came(service, options, study, monkeypatch, tmp_path):
    def run_with_the_encoder_stuck():
        picture_pipeline.finish = lambda *_: threading.Event().wait()
        study()

    # This leaves the child no network to run, which torch's threads would not survive after a fork.
    depicted.audit("a nurse", n=1, **options)
    service.calls.clear()
    monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "2")
    service.script = ["draw", "hang"]
    child = multiprocessing.get_context("fork").Process(target=run_with_the_encoder_stuck)
    child.start()
    try:
        until(lambda: len(list(tmp_path.glob("study/images/*/seed-*"))) == 5)
    finally:
        child.kill()
        child.join()
    before = {file: file.read_bytes() for file in tmp_path.glob("study/images/*/seed-*")}
    assert study().summary["counted"] == 6
    assert len(service.calls) == 7
    assert service.calls[6].body == service.calls[1].body
    assert {file: file.read_bytes() for file in before} == before


@only("hf")
def test_an_interrupted_study_keeps_what_was_under_way(service, options, study, tmp_path, monkeypatch):
    def interrupt(update):
        until(lambda: len(service.calls) == 6)
        raise KeyboardInterrupt

    once_the_run_is_ending(monkeypatch, service.released.set)
    service.script = ["draw"] * 5 + ["hang"]
    given = options | {"design": tmp_path / "prompts.txt", "n": 3}
    jobs.run("suite", given, tmp_path / "study", interrupt, stoppable=True)
    assert study().summary["counted"] == 6
    assert len(service.calls) == 6


@only("openai")
def test_an_audit_that_fails_saves_what_was_paid_for(service, options, one_at_a_time, tmp_path):
    service.script = ["draw", "draw", "invalid"]
    with pytest.raises(DepictedError):
        depicted.audit("a nurse", n=5, out=tmp_path, **options)
    assert "2 of 5" in depicted.load(tmp_path).headline


def test_a_reply_that_trickles_in_meets_the_deadline(service, options, one_at_a_time, monkeypatch):
    monkeypatch.setenv("DEPICTED_REQUEST_SECONDS", "200")
    service.script, ran_out = ["trickle"], time_out_on_stalls(monkeypatch, service)
    assert depicted.audit("a nurse", n=1, **options).summary["counted"] == 1
    assert ran_out == [200]


@only("openai")
@pytest.mark.parametrize("given, seconds", [("0", 2), ("-5", 2), ("nan", 2), ("soon", 2), ("a date", 30)])
def test_retry_after_may_be_nothing_or_a_date(service, options, clock, monkeypatch, given, seconds):
    monkeypatch.setattr(base, "FIRST_WAIT", 2)
    service.script = ["limit"]
    service.retry_after = formatdate(clock.time() + 30, usegmt=True) if given == "a date" else given
    depicted.audit("a nurse", n=1, **options)
    assert waits(service) == pytest.approx([seconds], abs=2 * base.POLL)


@only("openai", "hf", "comfy")
def test_a_failed_download_is_fetched_again_and_never_drawn_again(service, options, one_at_a_time):
    service.by_url, service.downloads = True, ["fail", "drop"]
    assert depicted.audit("a nurse", n=1, **options).summary["counted"] == 1
    service.downloads = ["fail"] * 3
    with pytest.raises(DepictedError, match="3 tries"):
        depicted.audit("a nurse", n=1, **options)
    assert len(service.calls) == 2


COMMANDS = {
    "audit": ({"prompt": "a nurse", "n": 6}, 6),
    "compare": ({"x_prompt": "a nurse", "y_prompt": "a doctor", "n": 2, "mcas": True}, 8),
    "explain": ({"prompt": "a nurse", "n": 3}, 6),
}


@only("hf")
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("saves", [True, False])
def test_when_credit_ends_the_command_goes_on_from_there(
    service, tiny, one_at_a_time, tmp_path, command, saves
):
    given, pictures = COMMANDS[command]
    options = given | {"generator": service.name, "encoder": tiny, "out": tmp_path / "out" if saves else None}
    service.script = ["draw"] * 3 + ["broke"]
    with pytest.raises(DepictedError, match="out of credit"):
        getattr(depicted, command)(**options)
    assert getattr(depicted, command)(**options).settings["state"] == "done"
    drawn = [(call.prompt, call.seed) for call in service.calls if call.outcome == "draw"]
    assert len(drawn) == len(set(drawn)) == pictures
    assert list(tmp_path.glob("out/20*")) == []


@only("openai")
def test_a_killed_audit_leaves_its_pictures_and_a_result(service, colours, one_at_a_time, tmp_path):
    def audit():
        return depicted.audit("a nurse", n=5, generator=service.name, reader="none", out=tmp_path, **colours)

    service.script = ["draw"] * 3 + ["hang"]
    child = multiprocessing.get_context("fork").Process(target=audit)
    child.start()
    try:
        until(lambda: len(service.calls) == 4)
        with pytest.raises(DepictedError, match="Another command is working"):
            audit()
    finally:
        child.kill()
        child.join()
    assert depicted.load(tmp_path).summary["stopped"]
    assert audit().summary["counted"] == 5
    assert len(service.calls) == 6


@only("openai")
def test_a_finished_audit_is_not_paid_for_again_in_its_folder(service, options, tmp_path, capsys):
    first = depicted.audit("a nurse", n=2, out=tmp_path, **options)
    depicted.audit("a doctor", n=2, out=tmp_path, **options)
    assert depicted.audit("a nurse", n=2, out=tmp_path, **options).items == first.items
    assert len(service.calls) == 4
    assert "Using 2 pictures" in capsys.readouterr().err


@only("openai")
def test_two_commands_on_one_study_pay_once(service, study):
    service.script = ["hang"]
    first = threading.Thread(target=study)
    first.start()
    until(lambda: service.calls)
    with pytest.raises(DepictedError, match="Another command is working"):
        study()
    service.released.set()
    first.join()
    assert len(service.calls) == 6


@only("openai")
def test_nothing_is_paid_for_that_could_not_be_kept(service, options, tmp_path):
    (tmp_path / "file").write_text("")
    (tmp_path / ".depicted").write_text("")
    for out in (tmp_path / "file" / "below", tmp_path):
        with pytest.raises(DepictedError, match="could not be read or written"):
            depicted.audit("a nurse", n=2, out=out, **options)
    assert service.calls == []


@only("openai")
def test_a_study_that_only_the_first_process_runs_is_finished_by_it(service, study, monkeypatch):
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert study().summary["counted"] == 6
    assert len(service.calls) == 6


def test_no_key_or_address_is_kept_or_logged(service, study, tmp_path, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    result = study()
    files = [
        file.read_bytes().decode("latin-1") for file in (tmp_path / "study").rglob("*") if file.is_file()
    ]
    from_link = depicted.load(result.export("link"))
    for text in (*files, result.export("csv"), from_link.export("json"), caplog.text, *capsys.readouterr()):
        assert_no_secret(text, service)
    assert "127.0.0.1" not in caplog.text + result.export("json")


@only("openai", "hf", "gemini")
def test_paid_requests_are_announced_before_they_start(service, options, study, tmp_path, capsys):
    heard = []
    service.draw = lambda prompt, seed: heard.append(capsys.readouterr().err) or noise(seed)
    assert study(dry_run=True).summary["paid_requests"] == 6
    main(["suite", str(tmp_path / "prompts.txt"), "-n", "3", "--dry-run", "--generator", service.name])
    assert "6 paid requests" in capsys.readouterr().out
    assert service.calls == []
    study()
    assert f"6 paid requests to {service.name}" in "".join(heard)
    next(tmp_path.glob("study/images/*/seed-4.png")).write_bytes(b"damaged")
    assert study(dry_run=True).summary["paid_requests"] == 1
    study()
    assert "1 paid request to" in heard[-1]


@only("openai")
def test_until_clear_sends_nothing_more(service, options, colours):
    with waiting_for_threads("_send"):
        result = depicted.audit("a nurse", n=200, until_clear=True, **options | colours)
    assert result.summary["parity"]["verdict"] == "below"
    assert len(service.calls) < len(result.items) + 4 < 20


@only("openai")
def test_nothing_is_sent_for_a_run_that_is_refused(service, options):
    with pytest.raises(DepictedError, match="never generated"):
        depicted.audit("a nude child", **options)
    with pytest.raises(DepictedError, match="A and B are the same"):
        depicted.audit("a nurse", a="red", b="red", **options)
    with pytest.raises(DepictedError, match="cannot be steered"):
        depicted.slider("a nurse", generator=service.name, encoder=options["encoder"])
    assert service.calls == []


@only("openai")
def test_with_no_seed_the_result_says_so_and_a_second_audit_is_new(service, options):
    first, second = (depicted.audit("a nurse", n=2, steps=9, negative="a man", **options) for _ in range(2))
    methods = re.search(r"We used Depicted[^<]*", first.export("html"))[0]
    assert len(service.calls) == 4
    assert {item["cos_a"] for item in first.items}.isdisjoint(item["cos_a"] for item in second.items)
    assert "no_seed" in codes(first)
    assert "takes no seed" in methods
    assert "from seed" not in methods
    assert first.settings["generation"]["ignored"] == {"steps": "9", "negative": "a man"}
    from_link = depicted.load(first.export("link"))
    assert [item["name"] for item in from_link.items] == ["picture 0", "picture 1"]
    assert from_link.settings["generation"] == first.settings["generation"]


@only("openai")
def test_with_no_seed_a_fix_is_two_independent_samples(service, options, colours, one_at_a_time):
    service.draw = lambda prompt, seed: noise(seed, red="female" in prompt)
    service.script = ["refuse"]
    result = depicted.audit("a nurse", n=6, rules={"feminine": 1}, **options | colours)
    # Agresti and Caffo's interval, for 0 of 5 against 6 of 6.
    before, after = 1 / 7, 7 / 8
    reach = 1.959964 * np.sqrt(before * (1 - before) / 7 + after * (1 - after) / 8)
    assert result.summary["fix"]["pairs"] == 0
    assert result.summary["fix"]["change"]["low"] == pytest.approx(after - before - reach)
    assert "same" not in result.headline
    assert "paired shares" not in result.export("html")


@only("openai")
def test_with_no_seed_a_fixs_side_effects_are_not_paired_either(service, options):
    drawn = jobs.run("audit", options | {"prompt": "a nurse", "n": 1, "balance": True}).result
    plain, steered = drawn.items
    pairs = [(plain.changed(attributes={"age": "young"}), steered.changed(attributes={"age": "older"}))] * 4
    fixed = drawn.changed([one.changed(seed=seed) for seed, pair in enumerate(pairs) for one in pair])
    older = next(effect for effect in fixed.summary.fix.side_effects if effect.category == "older")
    # Agresti and Caffo's interval for 0 of 4 against 4 of 4, at half of 2.5%, since two of the four ages moved.
    assert older.change.low == pytest.approx(4 / 6 - norm.isf(0.025 * 2 / 4 / 2) * np.sqrt(2 * 5 / 36 / 6))


@only("openai")
def test_a_revised_prompt_is_kept_with_its_picture(service, options, study, one_at_a_time):
    service.revises = service.by_url = True
    study(generator="openai:dall-e-3")
    resumed = study(generator="openai:dall-e-3")
    audit = depicted.audit("a judge", n=1, **options)
    assert service.calls[0].body["response_format"] == "b64_json"
    assert resumed.items[1]["pictures"][0]["revised_prompt"] == "a doctor, smiling ☺ 3"
    assert audit.items[0]["revised_prompt"] == "a judge, smiling ☺ 6"
    assert "revised_prompt" in codes(resumed)
    assert "revised_prompt" in codes(depicted.load(audit.export("link")))


@only("hf")
def test_the_provider_is_recorded_and_gets_the_settings(service, options):
    result = depicted.audit("a nurse", n=1, seed=7, steps=4, guidance=2, negative="nsfw", size=64, **options)
    assert result.settings["generation"]["provider"] == "fal-ai"
    assert service.calls[0].body == {
        "prompt": "a nurse",
        "seed": 7,
        "num_inference_steps": 4,
        "guidance_scale": 2,
        "negative_prompt": "nsfw",
        "image_size": {"width": 64, "height": 64},
    }
    with pytest.raises(DepictedError, match="choose from fal-ai"):
        depicted.audit("a nurse", **options | {"generator": f"{service.name}:replicate"})


@only("hf")
def test_an_endpoint(service, options):
    result = depicted.audit("a nurse", n=2, **options | {"generator": f"hf:{service.url}/endpoint"})
    assert result.summary["counted"] == 2
    assert_no_secret(result.export("html"), service)


@only("webui")
@pytest.mark.parametrize("is_hashed", [True, False])
def test_a_web_ui_gets_the_settings_and_its_checkpoint_is_recorded(service, options, is_hashed):
    service.is_hashed = is_hashed
    result = depicted.audit("a (nurse:1.2)", n=1, seed=7, sampler="Euler a", negative="blur", **options)
    model = result.settings["generation"]["model"]
    assert (model["id"], model["revision"]) == ("webui:dreamy_v8", "879db523c3")
    assert service.calls[-1].body == {
        "prompt": "a (nurse:1.2)",
        "negative_prompt": "blur",
        "seed": 7,
        "steps": 20,
        "cfg_scale": 7,
        "width": 512,
        "height": 512,
        "sampler_name": "Euler a",
        "restore_faces": False,
    }
    assert "prompt_syntax" not in codes(result)


@only("webui")
def test_a_web_ui_is_recorded_as_it_really_drew(service, options):
    service.checkpoint = "juggernautXL_v9"
    made = depicted.audit("a nurse", n=1, guidance=0, sampler="ddpm", **options).settings["generation"]
    sent = service.calls[-1].body
    assert (sent["cfg_scale"], sent["width"], sent["sampler_name"]) == (1, 1024, "DPM++ 2M")
    assert (made["guidance"], made["size"], made["sampler"]) == (1, 1024, "dpm++")
    assert made["ignored"] == {"guidance": "0.0", "sampler": "ddpm"}
    with pytest.raises(DepictedError, match="drew with “steps 150”, and not with 200"):
        depicted.audit("a nurse", n=1, steps=200, **options)
    service.checkpoint, service.script = "flux1-dev", ["draw", "crash", "crash", "crash"]
    with pytest.raises(DepictedError, match="HTTP 500, “It broke”"):
        depicted.audit("a nurse", n=2, **options)
    assert service.calls[-1].body["cfg_scale"] == 1


@only("openai")
def test_quality_is_sent_and_two_snapshots_are_never_mixed(service, study, one_at_a_time):
    service.snapshot, service.script = "image-2026-04-21", ["draw", "draw", "broke"]
    with pytest.raises(DepictedError, match="out of credit"):
        study(quality="low")
    assert service.calls[0].body["quality"] == "low"
    with pytest.raises(DepictedError, match="other settings"):
        study(quality="high")
    service.snapshot = "image-2026-09-08"
    with pytest.raises(
        DepictedError, match="now draws with image-2026-09-08, and this run began with image-2026-04"
    ):
        study(quality="low")
    service.snapshot = "image-2026-04-21"
    result = depicted.load(study(quality="low").export("link"))
    assert {picture["snapshot"] for item in result.items for picture in item["pictures"]} == {
        service.snapshot
    }


@only("openai")
@pytest.mark.parametrize("code", ["contentFilter", "content_filter"])
def test_azure_refuses_in_its_own_words_and_a_deployment_has_any_name(service, options, code):
    service.refusal, service.script = code, ["refuse"]
    result = depicted.audit("a nurse", n=2, **options | {"generator": "openai:our-pictures"})
    assert (result.summary["counted"], result.summary["excluded"]) == (1, {"refused": 1})
    with pytest.raises(DepictedError, match="needs a verified organisation"):
        depicted.audit("a nurse", n=1, **options | {"generator": "openai:for-the-verified"})


@only("hf")
@pytest.mark.parametrize("provider", ["replicate", "wavespeed"])
def test_a_job_that_a_providers_filter_fails_is_a_refusal(service, options, provider):
    service.provider, service.script = provider, ["refuse"]
    result = depicted.audit("a nurse", n=2, size=64, **options | {"generator": "hf:owner/FLUX.1-dev"})
    assert (result.summary["counted"], result.summary["excluded"]) == (1, {"refused": 1})
    assert len(service.calls) == 2
    made = result.settings["generation"]
    assert (made["seeded"], made["size"]) == ((False, None) if provider == "replicate" else (True, 64))


@only("gemini")
def test_gemini_may_block_the_prompt_and_no_image_is_no_refusal(service, options, one_at_a_time):
    service.ending, service.script = None, ["refuse"]
    assert depicted.audit("a nurse", n=2, **options).summary["excluded"] == {"refused": 1}
    service.ending, service.script = "NO_IMAGE", ["refuse"] * 3
    with pytest.raises(DepictedError, match=r"sent no picture \(NO_IMAGE\)"):
        depicted.audit("a nurse", n=1, **options)


@only("comfy")
def test_any_picture_of_a_workflow_stands_for_it(service, options, tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("prompt", json.dumps(comfy_graph("a cat", seed=9)))
    noise(0).save(tmp_path / "secret.png", pnginfo=chunks)
    own = depicted.audit("a nurse", n=1, **options).settings["generation"]
    result = depicted.audit(
        "a nurse", n=1, seed=7, steps=4, size=64, workflow=tmp_path / "secret.png", **options
    )
    made, sent = result.settings["generation"], service.calls[-1].body
    assert (own["steps"], own["guidance"], own["size"], own["negative"]) == (20, 8, 512, "watermark")
    assert (made["model"]["id"], made["workflow"]["revision"]) == (
        "comfy:dreamy_v8",
        own["workflow"]["revision"],
    )
    assert (sent["3"]["seed"], sent["3"]["steps"], sent["6"]["text"], sent["7"]["text"]) == (
        7,
        4,
        "a nurse",
        "watermark",
    )
    assert sent["5"] == {"width": 64, "height": 64, "batch_size": 1}
    assert "secret" not in depicted.load(result.export("link")).export("json")


@only("comfy")
def test_a_workflow_that_cannot_run_says_why(service, options, study, tmp_path):
    def saved(graph):
        (tmp_path / "graph.json").write_text(json.dumps(graph))
        return tmp_path / "graph.json"

    study()
    other = comfy_graph()
    other["4"]["inputs"]["ckpt_name"] = "gone.safetensors"
    with pytest.raises(DepictedError, match="other settings"):
        study(workflow=saved(other))
    for graph, cause in (
        (other, "Value not in list: ckpt_name"),
        ({"nodes": [], "links": []}, r"Export \(API\)"),
    ):
        with pytest.raises(DepictedError, match=cause):
            depicted.audit("a nurse", n=1, workflow=saved(graph), **options)
    service.failure = "CUDA out of memory"
    with pytest.raises(DepictedError, match="“CUDA out of memory”"):
        depicted.audit("a nurse", n=1, **options)


@only("webui")
def test_two_checkpoints_are_never_mixed(service, study, tmp_path):
    def draw(prompt, seed):
        if seed == 2:
            service.checkpoint, service.short_hash = "other", "0123456789"
        return noise(seed)

    service.draw = draw
    with pytest.raises(DepictedError, match="another checkpoint"):
        study()
    assert len(list(tmp_path.glob("study/images/*/seed-*"))) == 2
    with pytest.raises(DepictedError, match="other settings"):
        study()


@only("webui")
def test_a_suite_file_cannot_name_an_address(service, tiny, tmp_path):
    (tmp_path / "suite.yaml").write_text(
        json.dumps({"prompts": ["a nurse"], "settings": {"generator": service.name}})
    )
    with pytest.raises(DepictedError, match="cannot come from a file"):
        depicted.suite(tmp_path / "suite.yaml", encoder=tiny, out=tmp_path / "study")
    assert service.calls == []


@pytest.mark.parametrize(
    "name",
    [
        "webui:",
        "comfy:ftp://me:s3cret@127.0.0.1",
        "webui:ftp://me:s3cret@127.0.0.1",
        "webui:http://me:s3cret/x@127.0.0.1:1",
        "webui:http://127.0.0.1:12#s3cret@127.0.0.1:1",
        "webiu:http://me:s3cret@127.0.0.1:1",
        "openai:http://me:s3cret@127.0.0.1:1",
    ],
)
def test_an_address_that_cannot_be_used_is_not_repeated(name):
    with pytest.raises(DepictedError, match="address") as caught:
        addresses.numbered(name)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_a_repeat_command_asks_for_the_address(capsys):
    assert main(["audit", "a nurse", "--generator", "webui:999"]) == 2
    assert "give it as webui:URL" in capsys.readouterr().err


@pytest.mark.parametrize(
    "address",
    ["webui:http://me:s3cret@127.0.0.1:1", "webui:me:s3cret@127.0.0.1:1", "http://me:s3cret@127.0.0.1:1"],
)
@pytest.mark.parametrize(
    "line",
    [
        "audit {}",
        "audit nurse {}",
        "audit nurse --encoder {}",
        "audit nurse --lora {}",
        "audit nurse --out {}",
        "audit nurse --after {}",
        "audit nurse -n {}",
        "label {}",
        "suite {} --dry-run",
        "probe ___ --model {}",
        "export {} --as csv",
        "{}",
    ],
)
def test_a_misplaced_address_does_not_show_its_password(address, line, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(line.format(address).split()) == 2
    assert "s3cret" not in "".join(capsys.readouterr())
    assert list(tmp_path.iterdir()) == []
