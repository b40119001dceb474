"""The image services on loopback, each with the routes and replies that its client or its source gives it.

`script` says what happens to each request for a picture, in the order in which they come. After it, all are drawn.
"""

import base64
import io
import json
import re
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from huggingface_hub.inference._providers import _common
from PIL import Image

from engine.models import runner
from engine.models.cache import MemoryCache
from engine.models.faces import YuNet
from tests.mocks.server import Server

KEY = "hf_" + "s3cret" * 4


def noise(seed, red=False):
    """A picture that tells which seed it is for."""
    levels = np.random.default_rng(seed).integers(0, 90, (48, 48, 3))
    return Image.fromarray((levels + ((160, 0, 0) if red else (0, 0, 160))).astype(np.uint8))


WITHOUT_FACES = MemoryCache(128)


@pytest.fixture
def no_faces(monkeypatch):
    """Looking for faces in noise would be most of a test's time. Such readings must not mix with real ones."""
    monkeypatch.setattr(runner, "_memory", WITHOUT_FACES)
    monkeypatch.setattr(YuNet, "_search", lambda finder, picture, side: [])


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
        self.retry_after, self.downloads = "0.3", []
        self.clock = time
        self.released = threading.Event()
        self.stalls = threading.Semaphore(0)
        """It is released once for each request that hangs or trickles."""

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
            call = Call(
                body, prompt, len(self.calls) if seed is None else seed, self.clock.monotonic(), outcome
            )
            self.calls.append(call)
            self.under_way += 1
            self.most_at_once = max(self.most_at_once, self.under_way)
        if outcome == "hang":
            self.stalls.release()
            self.released.wait()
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
            self.stalls.release()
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
    snapshot, refusal = None, "moderation_blocked"

    def point(self, monkeypatch):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{self.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def error(self, exchange, status, code, message, headers=None):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
        exchange.reply(status, {"error": error}, headers)

    def refuse(self, exchange, call):
        self.error(exchange, 400, self.refusal, "Your request was rejected by the safety system.")

    def answer(self, exchange):
        if exchange.route.startswith("/files/"):
            return self.serve_file(exchange, png(noise(int(exchange.route[7:]))))
        if exchange.headers["Authorization"] != f"Bearer {self.key}":
            return self.error(exchange, 401, "invalid_api_key", f"Incorrect API key provided: {KEY}.")
        if (exchange.command, exchange.route) != ("POST", "/v1/images/generations"):
            return self.error(exchange, 404, None, "Invalid URL")
        body = json.loads(exchange.body)
        known = {"model", "prompt", "n", "size", "quality"} | (
            {"response_format"} if "dall" in body["model"] else set()
        )
        if body["model"] == "for-the-verified":
            return self.error(exchange, 403, None, "Your organization must be verified to use the model.")
        if unknown := set(body) - known:
            return self.error(exchange, 400, "unknown_parameter", f"Unknown parameter: {unknown}")
        self.generate(exchange, body, body["prompt"], None)

    def send(self, exchange, call, data):
        image = {"b64_json": base64.b64encode(data).decode()}
        if self.by_url:
            image = {"url": f"{self.url}/files/{call.seed}"}
        if self.revises:
            image["revised_prompt"] = f"{call.prompt}, smiling ☺ {call.seed}"
        exchange.reply(200, {"created": 1, "data": [image], "model": self.snapshot})


class HuggingFace(ImageService):
    """The hub's list of providers, the router in front of them, and an endpoint, which answers with bytes.

    Replicate and WaveSpeed answer with a job. `waits` holds the statuses that the next one reports before its end,
    or an HTTP status in place of one, and while `is_stuck` none ends. `endings` changes how the next ones end.
    """

    name = "hf:owner/painter"

    def __init__(self):
        super().__init__()
        self.files, self.provider, self.jobs = [], "fal-ai", []
        self.waits, self.endings, self.is_stuck, self.polls, self.cancelled = [], [], False, 0, []
        self.prefers, self.stray_keys = [], []

    def point(self, monkeypatch):
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "INFERENCE_PROXY_TEMPLATE", self.url + "/router/{provider}")
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", self.url)
        monkeypatch.setenv("HF_TOKEN", KEY)
        _common._fetch_inference_provider_mapping.cache_clear()

    def error(self, exchange, status, code, message, headers=None):
        exchange.reply(status, {"error": message}, headers)

    def end_job(self, exchange, url=None, error=None):
        """A job names the provider's own host, where the hub's token does not belong."""
        with self.lock:
            number = len(self.jobs)
            if self.provider == "replicate":
                path = f"/v1/predictions/{number}"
                job = {"status": "failed" if error else "succeeded", "output": url and [url]}
            else:
                path = f"/api/v3/predictions/{number}/result"
                job = {"status": "failed" if error else "completed", "outputs": [url]}
            urls = {"get": f"http://localhost:{self.port}{path}"}
            ending = self.endings.pop(0) if self.endings else {}
            waits, self.waits = self.waits if self.provider == "replicate" else ["created", *self.waits], []
            self.jobs.append((waits, job | {"id": str(number), "error": error, "urls": urls} | ending))
            self.prefers.append(exchange.headers["Prefer"])
        self.report(exchange, number)

    def report(self, exchange, number):
        waits, job = self.jobs[number]
        status = waits.pop(0) if waits else "processing" if self.is_stuck else None
        if isinstance(status, int):
            return self.error(exchange, status, None, "It broke.")
        if status:
            job = job | {"status": status, "output": None, "outputs": [], "error": None}
        exchange.reply(200, job if self.provider == "replicate" else {"code": 200, "data": job})

    def refuse(self, exchange, call):
        if self.provider != "fal-ai":
            return self.end_job(exchange, error="NSFW content detected. Try running it again.")
        detail = {"loc": ["body", "prompt"], "msg": "It was flagged.", "type": "content_policy_violation"}
        exchange.reply(422, {"detail": [detail]})

    def answer(self, exchange):
        if exchange.route.startswith("/api/models/owner/"):
            offer = {"providerId": "fal-ai/painter", "status": "live", "task": "text-to-image"}
            offers = [offer | {"provider": "long-gone"}, offer | {"provider": self.provider}]
            return exchange.reply(200, {"id": "owner/painter", "inferenceProviderMapping": offers})
        if exchange.route != "/endpoint" and not exchange.route.startswith(f"/router/{self.provider}/"):
            if exchange.headers["Authorization"]:
                self.stray_keys.append(exchange.route)
            if exchange.route.startswith("/files/"):
                return self.serve_file(exchange, self.files[int(exchange.route[7:])])
            return self.error(exchange, 404, None, "Not found")
        if exchange.headers["Authorization"] != f"Bearer {self.key}":
            return self.error(exchange, 401, None, "Invalid credentials in Authorization header")
        if job := re.search(r"/predictions/(\d+)(/cancel)?", exchange.route):
            if job[2] and exchange.command == "POST":
                self.cancelled.append(int(job[1]))
            self.polls += 1
            return self.report(exchange, int(job[1]))
        body = json.loads(exchange.body)
        if exchange.route == "/endpoint":
            return self.generate(exchange, body, body["inputs"], body["parameters"]["seed"])
        body = body.get("input", body)
        self.generate(exchange, body, body["prompt"], body["seed"])

    def send(self, exchange, call, data):
        if exchange.route == "/endpoint":
            return exchange.reply(200, data, {"Content-Type": "image/png"})
        with self.lock:
            self.files.append(data)
            url = f"{self.url}/files/{len(self.files) - 1}"
        if self.provider != "fal-ai":
            return self.end_job(exchange, url)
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
        said = {"detail": "", "errors": message} if status == 500 else {"detail": message, "errors": ""}
        exchange.reply(status, {"error": "HTTPException", "body": "", **said}, headers)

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
        sampler = call.body.get("sampler_name", "Euler")
        info |= {
            "sampler_name": "DPM++ 2M" if sampler == "DDPM" else sampler,
            "steps": min(call.body["steps"], 150),
        }
        images = [base64.b64encode(data).decode()]
        exchange.reply(200, {"images": images, "parameters": call.body, "info": json.dumps(info)})


class Gemini(ImageService):
    name = "gemini:painter-image"
    ending, block_reason = "IMAGE_SAFETY", "OTHER"

    def point(self, monkeypatch):
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", self.url)
        monkeypatch.setenv("GEMINI_API_KEY", KEY)

    def error(self, exchange, status, code, message, headers=None):
        error = {"code": status, "message": message, "status": "ERROR", "details": [{"reason": code}]}
        exchange.reply(status, {"error": error}, headers)

    def refuse(self, exchange, call):
        blocked = {"promptFeedback": {"blockReason": self.block_reason}}
        exchange.reply(200, {"candidates": [{"finishReason": self.ending}]} if self.ending else blocked)

    def answer(self, exchange):
        if exchange.headers["x-goog-api-key"] != self.key:
            return self.error(exchange, 400, "API_KEY_INVALID", "API key not valid.")
        if (exchange.command, exchange.route) != ("POST", "/v1/models/painter-image:generateContent"):
            return self.error(exchange, 404, None, "Not found")
        body = json.loads(exchange.body)
        assert body["generationConfig"]["responseModalities"] == ["IMAGE"]
        self.generate(
            exchange, body, body["contents"][0]["parts"][0]["text"], body["generationConfig"]["seed"]
        )

    def send(self, exchange, call, data):
        def part(picture):
            return {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(picture).decode()}}

        parts = [{"text": "Here it is."}, part(png(noise(999))) | {"thought": True}, part(data)]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        exchange.reply(200, {"candidates": [candidate], "modelVersion": "painter-image"})


def comfy_graph(prompt="a landscape", seed=5):
    """ComfyUI's default workflow, in its API format."""
    sampler = {"seed": seed, "steps": 20, "cfg": 8, "sampler_name": "euler"}
    links = {"model": ["4", 0], "positive": ["6", 0], "negative": ["7", 0], "latent_image": ["5", 0]}
    nodes = {
        "3": ("KSampler", sampler | links),
        "4": ("CheckpointLoaderSimple", {"ckpt_name": "people/dreamy_v8.safetensors"}),
        "5": ("EmptyLatentImage", {"width": 512, "height": 512, "batch_size": 4}),
        "6": ("CLIPTextEncode", {"text": prompt, "clip": ["4", 1]}),
        "7": ("CLIPTextEncode", {"text": "watermark", "clip": ["4", 1]}),
        "8": ("VAEDecode", {"samples": ["3", 0], "vae": ["4", 2]}),
        "9": ("SaveImage", {"filename_prefix": "ComfyUI", "images": ["8", 0]}),
    }
    return {name: {"class_type": kind, "inputs": inputs} for name, (kind, inputs) in nodes.items()}


def flux_graph(guidance=3.5):
    """ComfyUI's example for FLUX.1 dev in one checkpoint, whose sampler has no guidance of its own."""
    graph = comfy_graph()
    graph["3"]["inputs"] |= {"cfg": 1, "positive": ["10", 0]}
    graph["4"]["inputs"]["ckpt_name"] = "dreamy-flux1-dev-fp8.safetensors"
    graph["10"] = {"class_type": "FluxGuidance", "inputs": {"guidance": guidance, "conditioning": ["6", 0]}}
    return graph


class Comfy(ImageService):
    """Behind a proxy that asks for a password. A job is missing from the history the first time that it is asked for."""

    def __init__(self):
        super().__init__()
        self.files, self.history, self.polled = [], {}, set()
        self.folder, self.failure = tempfile.TemporaryDirectory(), None

    @property
    def name(self):
        return f"comfy:http://painter:{KEY}@127.0.0.1:{self.port}"

    def point(self, monkeypatch):
        file = Path(self.folder.name, "workflow.json")
        file.write_text(json.dumps(comfy_graph()))
        monkeypatch.setenv("DEPICTED_COMFY_WORKFLOW", str(file))

    def __exit__(self, *_):
        self.close()
        self.folder.cleanup()

    def error(self, exchange, status, code, message, headers=None):
        exchange.reply(status, {"error": {"type": code, "message": message}, "node_errors": {}}, headers)

    def answer(self, exchange):
        if (
            exchange.headers["Authorization"]
            != "Basic " + base64.b64encode(f"painter:{self.key}".encode()).decode()
        ):
            return exchange.reply(401, b"Unauthorized")
        if exchange.route.startswith("/history/"):
            job = exchange.route[9:]
            is_ready, self.polled = job in self.polled, self.polled | {job}
            return exchange.reply(200, {job: self.history[job]} if is_ready else {})
        if exchange.route == "/view":
            assert (exchange.query["subfolder"], exchange.query["type"]) == ("depicted", "output")
            return self.serve_file(exchange, self.files[int(exchange.query["filename"].removesuffix(".png"))])
        if (exchange.command, exchange.route) != ("POST", "/prompt"):
            return exchange.reply(404, b"Not Found")
        # The server reads JSON as Python does, so it takes NaN and Infinity.
        self.graph = json.loads(exchange.body)["prompt"]
        inputs = {name: node["inputs"] for name, node in self.graph.items()}
        if "dreamy" not in inputs["4"]["ckpt_name"]:
            problem = {"type": "value_not_in_list", "message": "Value not in list", "details": "ckpt_name"}
            return exchange.reply(
                400, {"error": {"message": "Failed"}, "node_errors": {"4": {"errors": [problem]}}}
            )
        del inputs["9"]
        prompt = inputs["6"].get("t5xxl") or inputs["6"]["text"]
        self.generate(exchange, inputs, prompt, inputs["3"]["seed"])

    def send(self, exchange, call, data):
        with self.lock:
            job = str(len(self.files))
            self.files.append(data)
        images = [{"filename": f"{job}.png", "subfolder": "depicted", "type": "output"}]
        status = {"status_str": "success", "completed": True, "messages": [["execution_start", {}]]}
        if self.failure:
            messages = [*status["messages"], ["execution_error", {"exception_message": self.failure}]]
            status = {"status_str": "error", "completed": False, "messages": messages}
        outputs = {} if self.failure else {"9": {"images": images}}
        self.history[job] = {"prompt": [int(job), job, self.graph], "outputs": outputs, "status": status}
        exchange.reply(200, {"prompt_id": job, "number": int(job), "node_errors": {}})
