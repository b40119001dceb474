"""webui:URL, the API of AUTOMATIC1111 and Forge. It draws with the checkpoint that is loaded there."""

import json
import re
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import httpx2

from ....core.schema import Generation, ModelInfo
from ...image_request import ImageRequest
from ..base import Abilities, ignoring
from .base import PROFILE, Failure, OwnServer, Receipt, Reply, picture_in_base64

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
OUR_NAMES = {theirs: ours for ours, theirs in SAMPLERS.items()}
# The API does not say what a checkpoint's architecture is, so its name must.
LARGE = re.compile(r"xl|pony|illustrious|flux|sd_?3", re.IGNORECASE)
TRIAL = {"prompt": "", "steps": 1, "width": 64, "height": 64}


class WebUI(OwnServer):
    abilities = Abilities(negative_prompt=True)
    profile = replace(PROFILE, steps=20, guidance=7.0, size=512, sampler="euler")
    provider = PROVIDER
    key_advice = "give those of its --api-auth, as webui:http://USER:PASSWORD@HOST:PORT"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.info = self._persist(self._loaded_checkpoint)
        self._samplers_used = {self.profile.sampler: self.profile.sampler}
        if LARGE.search(self.info.id):
            guidance = 1.0 if "flux" in self.info.id.casefold() else self.profile.guidance
            self.profile = replace(self.profile, size=1024, guidance=guidance)

    def _call(self, route: str, body: dict[str, Any] | None = None) -> httpx2.Response:
        root = self._url.path.partition("/sdapi/")[0].rstrip("/")
        return self._send("POST" if body else "GET", f"{root}/sdapi/v1/{route}", json=body)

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
        trial = self._call("txt2img", TRIAL)
        if trial.status_code == 404:
            raise Failure("has no API at that address", "start the web UI with --api")
        return self._drawn_with(json.loads(trial.raise_for_status().json()["info"]))

    def _sampler_used_for(self, sampler: str) -> str:
        """A web UI that lacks a sampler silently takes another. The smallest picture tells which."""
        trial = self._call("txt2img", TRIAL | {"sampler_name": SAMPLERS[sampler]})
        used = json.loads(trial.raise_for_status().json()["info"]).get("sampler_name") or SAMPLERS[sampler]
        return OUR_NAMES.get(used, used)

    def plan(self, asked: Generation) -> Generation:
        sampler = self.profile.sampler if asked.sampler == "default" else asked.sampler
        if sampler not in self._samplers_used:
            self._samplers_used[sampler] = self._persist(lambda: self._sampler_used_for(sampler))
        planned = super().plan(asked.changed(sampler="default"))
        planned = ignoring(planned, asked.changed(sampler=sampler), sampler=self._samplers_used[sampler])
        # There, no guidance is 1, and at 0 only the negative prompt is drawn.
        return planned if (planned.guidance or 0) > 1 else ignoring(planned, asked, guidance=1.0, negative="")

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        body = {
            "prompt": image.prompt,
            "negative_prompt": generation.negative,
            "seed": image.seed,
            "steps": generation.steps,
            "cfg_scale": generation.guidance,
            "width": generation.size,
            "height": generation.size,
            "sampler_name": SAMPLERS.get(generation.sampler, generation.sampler),
            "restore_faces": False,
        }
        reply = self._call("txt2img", body).raise_for_status().json()
        picture, info = picture_in_base64(reply["images"][0]), json.loads(reply["info"])
        for name in ("steps", "cfg_scale", "width", "sampler_name"):
            if info.get(name, body[name]) != body[name]:
                said = self._quoted(f"{name} {info[name]}")
                raise Failure(
                    f"drew with {said}, and not with {body[name]}", "ask for that, or change its settings"
                )
        used = self._drawn_with(info)
        if (used.revision or used.id) != (generation.model.revision or generation.model.id):
            self.info = used
            raise Failure(
                "drew with another checkpoint than the run began with",
                "load the one that you mean there, and run it again",
            )
        return Reply(picture)
