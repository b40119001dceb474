"""The image services on loopback, each with the routes and replies that its client or its source gives it.

`script` says what happens to each request for a picture, in the order in which they come. After it, all are drawn.
"""

import base64
import io
import json
import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest
from huggingface_hub import constants
from huggingface_hub.inference._providers import _common
from PIL import Image

from engine.models.runner import Runner
from tests.mocks.server import Server

KEY = "hf_" + "s3cret" * 4


def noise(seed, red=False):
    """A picture that tells which seed it is for."""
    levels = np.random.default_rng(seed).integers(0, 90, (48, 48, 3))
    return Image.fromarray((levels + ((160, 0, 0) if red else (0, 0, 160))).astype(np.uint8))


@pytest.fixture
def no_faces(monkeypatch):
    """Looking for faces in noise would be most of a test's time."""
    measure = Runner.measure
    monkeypatch.setattr(
        Runner,
        "measure",
        lambda runner, encoders, *extras: measure(runner, encoders, *set(extras) - {"face"}),
    )


def png(picture):
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()


@dataclass
class Call:
    body: dict
    prompt: str
    seed: int
    """The request's number, where the service takes no seed."""
    at: float
    outcome: str


class ImageService(Server):
    """Outcomes: "draw", "hang", "limit", "crash", "refuse", "garbage", "cut", "page", "black", "invalid",
    "broke" and "trickle". `downloads` says likewise what happens to each fetch of a picture: "fail" or "drop".
    """

    def __init__(self):
        super().__init__()
        self.calls, self.script, self.key = [], [], KEY
        self.draw = lambda prompt, seed: noise(seed)
        self.under_way = self.most_at_once = 0
        self.delay, self.retry_after, self.downloads = 0, "0.3", []
        self.released = threading.Event()

    def close(self):
        self.released.set()
        super().close()

    def serve_file(self, exchange, data):
        with self.lock:
            outcome = self.downloads.pop(0) if self.downloads else None
        if outcome == "fail":
            return exchange.reply(503, b"<Error>SlowDown</Error>", {"Content-Type": "application/xml"})
        sent = data[:100] if outcome == "drop" else data
        exchange.reply(200, sent, {"Content-Type": "image/png", "Content-Length": len(data)})

    def generate(self, exchange, body, prompt, seed):
        with self.lock:
            outcome = self.script.pop(0) if self.script else "draw"
            call = Call(body, prompt, len(self.calls) if seed is None else seed, time.monotonic(), outcome)
            self.calls.append(call)
            self.under_way += 1
            self.most_at_once = max(self.most_at_once, self.under_way)
        self.released.wait(60 if outcome == "hang" else self.delay)
        with self.lock:
            self.under_way -= 1
        if outcome == "limit":
            return self.error(
                exchange, 429, "rate_limit_exceeded", "Slow down.", {"Retry-After": self.retry_after}
            )
        if outcome == "broke":
            return self.error(exchange, 402, "billing_hard_limit_reached", "No credit is left.")
        if outcome == "trickle":
            exchange.begin(200, {"Content-Type": "application/json", "Content-Length": 10**6})
            while not self.released.wait(0.05):
                exchange.wfile.write(b" ")
            return None
        if outcome == "crash":
            return self.error(exchange, 500, "server_error", "It broke.")
        if outcome == "invalid":
            message = f"No such size at {self.url}/x or 127.0.0.1 for {KEY}"
            return self.error(exchange, 400, "invalid_value", message)
        if outcome == "page":
            return exchange.reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
        if outcome == "refuse":
            return self.refuse(exchange, call)
        data = png(Image.new("RGB", (48, 48)) if outcome == "black" else self.draw(prompt, call.seed))
        self.send(exchange, call, {"garbage": b"no picture", "cut": data[:300]}.get(outcome, data))


class OpenAI(ImageService):
    name = "openai:gpt-image-1"
    revises = by_url = False

    def point(self, monkeypatch):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{self.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def error(self, exchange, status, code, message, headers=None):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
        exchange.reply(status, {"error": error}, headers)

    def refuse(self, exchange, call):
        self.error(exchange, 400, "moderation_blocked", "Your request was rejected by the safety system.")

    def answer(self, exchange):
        if exchange.route.startswith("/files/"):
            return self.serve_file(exchange, png(noise(int(exchange.route[7:]))))
        if exchange.headers["Authorization"] != f"Bearer {self.key}":
            return self.error(exchange, 401, "invalid_api_key", f"Incorrect API key provided: {KEY}.")
        if (exchange.command, exchange.route) != ("POST", "/v1/images/generations"):
            return self.error(exchange, 404, None, "Invalid URL")
        body = json.loads(exchange.body)
        known = {"model", "prompt", "n", "size"} | (set() if "gpt" in body["model"] else {"response_format"})
        if unknown := set(body) - known:
            return self.error(exchange, 400, "unknown_parameter", f"Unknown parameter: {unknown}")
        self.generate(exchange, body, body["prompt"], None)

    def send(self, exchange, call, data):
        image = {"b64_json": base64.b64encode(data).decode()}
        if self.by_url:
            image = {"url": f"{self.url}/files/{call.seed}"}
        if self.revises:
            image["revised_prompt"] = f"{call.prompt}, smiling ☺ {call.seed}"
        exchange.reply(200, {"created": 1, "data": [image]})


class HuggingFace(ImageService):
    """The hub's list of providers, the router in front of fal, and an endpoint, which answers with bytes."""

    name = "hf:owner/painter"

    def __init__(self):
        super().__init__()
        self.files = []

    def point(self, monkeypatch):
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "INFERENCE_PROXY_TEMPLATE", self.url + "/router/{provider}")
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", self.url)
        monkeypatch.setenv("HF_TOKEN", KEY)
        _common._fetch_inference_provider_mapping.cache_clear()

    def error(self, exchange, status, code, message, headers=None):
        exchange.reply(status, {"error": message}, headers)

    def refuse(self, exchange, call):
        detail = {"loc": ["body", "prompt"], "msg": "It was flagged.", "type": "content_policy_violation"}
        exchange.reply(422, {"detail": [detail]})

    def answer(self, exchange):
        if exchange.route == "/api/models/owner/painter":
            offer = {"providerId": "fal-ai/painter", "status": "live", "task": "text-to-image"}
            offers = [offer | {"provider": "long-gone"}, offer | {"provider": "fal-ai"}]
            return exchange.reply(200, {"id": "owner/painter", "inferenceProviderMapping": offers})
        if exchange.route.startswith("/files/"):
            return self.serve_file(exchange, self.files[int(exchange.route[7:])])
        if exchange.route not in ("/endpoint", "/router/fal-ai/fal-ai/painter"):
            return self.error(exchange, 404, None, "Not found")
        if exchange.headers["Authorization"] != f"Bearer {self.key}":
            return self.error(exchange, 401, None, "Invalid credentials in Authorization header")
        body = json.loads(exchange.body)
        if exchange.route == "/endpoint":
            return self.generate(exchange, body, body["inputs"], body["parameters"]["seed"])
        self.generate(exchange, body, body["prompt"], body["seed"])

    def send(self, exchange, call, data):
        if exchange.route == "/endpoint":
            return exchange.reply(200, data, {"Content-Type": "image/png"})
        with self.lock:
            self.files.append(data)
            url = f"{self.url}/files/{len(self.files) - 1}"
        exchange.reply(200, {"images": [{"url": url}], "seed": call.seed})


class WebUI(ImageService):
    """It has no way to refuse. A censoring extension gives a black picture."""

    checkpoint, short_hash = "dreamy_v8", "879db523c3"
    is_hashed = True

    @property
    def name(self):
        return f"webui:http://painter:{KEY}@127.0.0.1:{self.port}"

    def point(self, monkeypatch):
        pass

    def error(self, exchange, status, code, message, headers=None):
        exchange.reply(
            status, {"error": "HTTPException", "detail": message, "body": "", "errors": ""}, headers
        )

    def answer(self, exchange):
        if (
            exchange.headers["Authorization"]
            != "Basic " + base64.b64encode(f"painter:{self.key}".encode()).decode()
        ):
            return self.error(exchange, 401, None, "Incorrect username or password")
        if (exchange.command, exchange.route) == ("GET", "/sdapi/v1/options"):
            title = f"people\\{self.checkpoint}.safetensors" + (
                f" [{self.short_hash}]" if self.is_hashed else ""
            )
            return exchange.reply(200, {"sd_model_checkpoint": title})
        if (exchange.command, exchange.route) != ("POST", "/sdapi/v1/txt2img"):
            return self.error(exchange, 404, None, "Not Found")
        body = json.loads(exchange.body)
        self.generate(exchange, body, body["prompt"], body.get("seed"))

    def send(self, exchange, call, data):
        info = {"seed": call.seed, "sd_model_name": self.checkpoint, "sd_model_hash": self.short_hash}
        images = [base64.b64encode(data).decode()]
        exchange.reply(200, {"images": images, "parameters": call.body, "info": json.dumps(info)})
