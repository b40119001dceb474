"""webui:URL, the API of AUTOMATIC1111 and Forge. It draws with the checkpoint that is loaded there."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import httpx2

from ....core.schema import Generation, ModelInfo
from ...tasks import ImageRequest
from ..base import Abilities, ignoring
from . import addresses
from .base import PROFILE, Failure, Receipt, Reply, Service, picture_in_base64

PROVIDER = "a web UI"
SAMPLERS = {
    "ddim": "DDIM",
    "ddpm": "DDPM",
    "dpm++": "DPM++ 2M",
    "euler": "Euler",
    "euler-a": "Euler a",
    "lms": "LMS",
    "pndm": "PLMS",
    "unipc": "UniPC",
}


class WebUI(Service):
    abilities = Abilities(local=False, negative_prompt=True)
    profile = replace(PROFILE, steps=20, guidance=7.0, size=512, sampler="euler")
    provider = PROVIDER
    key_advice = "give those of its --api-auth, as webui:http://USER:PASSWORD@HOST:PORT"

    def __init__(self, name: str) -> None:
        # It draws one picture at a time, and a request that waited there would time out for nothing.
        super().__init__(name, at_once=1)
        self._address = httpx2.URL(addresses.address_of(name))
        self.address = addresses.server_at(str(self._address))
        self._client = httpx2.Client(timeout=self.seconds)
        self.info = self._persist(self._loaded_checkpoint)

    def _secrets(self) -> list[str]:
        return addresses.secrets_in(str(self._address))

    def _call(self, route: str, body: dict[str, Any] | None = None) -> httpx2.Response:
        root = self._address.path.partition("/sdapi/")[0].rstrip("/")
        url = self._address.copy_with(path=f"{root}/sdapi/v1/{route}", query=None, fragment=None)
        return self._client.request("POST" if body else "GET", url, json=body)

    def _checkpoint(self, name: str | None, short_hash: str | None) -> ModelInfo:
        checkpoint = f"webui:{name or 'unnamed'}"[:200]
        return ModelInfo(name=self.name, id=checkpoint, revision=short_hash or "", precision="")

    def _drawn_with(self, info: dict[str, Any]) -> ModelInfo:
        return self._checkpoint(info.get("sd_model_name"), info.get("sd_model_hash"))

    def _loaded_checkpoint(self) -> ModelInfo:
        options = self._call("options")
        title = options.json().get("sd_model_checkpoint") if options.is_success else None
        if found := re.fullmatch(r"(.+) \[([0-9a-f]{10})\]", title or ""):
            return self._checkpoint(PureWindowsPath(found[1]).stem, found[2])
        # The options lack the hash of a checkpoint that was never loaded. The smallest picture tells it.
        trial = self._call("txt2img", {"prompt": "", "steps": 1, "width": 64, "height": 64})
        if trial.status_code == 404:
            raise Failure("has no API at that address", "start the web UI with --api")
        return self._drawn_with(json.loads(trial.raise_for_status().json()["info"]))

    def plan(self, asked: Generation, loras: Sequence[tuple[str, float]] = ()) -> Generation:
        sampler = self.profile.sampler if asked.sampler == "default" else asked.sampler
        planned = super().plan(asked.changed(sampler="default"), loras).changed(sampler=sampler)
        return ignoring(planned, asked, negative="") if planned.guidance == 1 else planned

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        body = {
            "prompt": image.prompt,
            "negative_prompt": generation.negative,
            "seed": image.seed,
            "steps": generation.steps,
            "cfg_scale": generation.guidance,
            "width": generation.size,
            "height": generation.size,
            "sampler_name": SAMPLERS[generation.sampler],
        }
        reply = self._call("txt2img", body).raise_for_status().json()
        picture, used = picture_in_base64(reply["images"][0]), self._drawn_with(json.loads(reply["info"]))
        if (used.revision or used.id) != (generation.model.revision or generation.model.id):
            self.info = used
            raise Failure(
                "drew with another checkpoint than the run began with",
                "load the one that you mean there, and run it again",
            )
        return Reply(picture)
