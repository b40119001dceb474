"""comfy:URL, a ComfyUI server that runs the user's own workflow."""

import json
import secrets
import time
from pathlib import Path
from typing import Any

import httpx2

from ....core.schema import Generation, ModelInfo, Weights
from ....errors import DepictedError
from ....settings import EngineSettings
from ...image_request import ImageRequest
from ..base import Abilities, ignoring
from .base import TRIES, Failure, OwnServer, Receipt, Reply, picture_in, timed_out
from .comfy_workflow import SETTINGS, Workflow

PROVIDER = "ComfyUI"
POLL_SECONDS = 0.1


class Comfy(OwnServer):
    abilities = Abilities(negative_prompt=True, own_settings=("workflow",))
    provider = PROVIDER
    key_advice = "give those of the proxy before it, as comfy:http://USER:PASSWORD@HOST:PORT"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._workflows: dict[str, Workflow] = {}
        self.info = ModelInfo(name=name, id="comfy:unnamed", precision="")

    def plan(self, asked: Generation) -> Generation:
        file = Path(asked.workflow.id) if asked.workflow else EngineSettings.read().comfy_workflow
        if not file:
            raise DepictedError(
                "ComfyUI needs a workflow; give its file, or a PNG that it made, with --workflow."
            )
        workflow = Workflow.read(file)
        self._workflows[workflow.fingerprint] = workflow
        # A host's path is not for its visitors.
        name = str(file) if asked.workflow else file.name
        planned = super().plan(asked)
        planned = planned.changed(
            model=asked.model.changed(id=f"comfy:{workflow.model}"[:200]),
            workflow=Weights(name=name, id=name, revision=workflow.fingerprint),
        )
        for setting in (*SETTINGS, "negative"):
            unset = "" if setting == "negative" else None
            if not workflow.takes(setting):
                planned = ignoring(planned, asked, **{setting: unset})
            elif getattr(asked, setting) == unset:
                own = workflow.own_value(setting)
                planned = planned.changed(**{setting: unset if own is None else own})
        if planned.guidance is not None:
            planned = planned.changed(guidance=float(planned.guidance))
        if workflow.is_distilled:
            return planned if workflow.has_cfg else ignoring(planned, asked, negative="")
        # As in the web UI, no guidance is 1, and at 0 only the negative prompt is drawn.
        if planned.guidance is not None and planned.guidance <= 1:
            return ignoring(planned, asked, guidance=1.0, negative="")
        return planned

    def _call(self, method: str, route: str, **options: Any) -> httpx2.Response:
        path = f"{self._url.path.rstrip('/')}/{route}"
        return self._send(method, path, **options).raise_for_status()

    def _finished_job(self, job: str) -> dict[str, Any]:
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline:
            if history := self._call("GET", f"history/{job}").json().get(job):
                return history
            time.sleep(POLL_SECONDS)
        raise timed_out()

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        assert generation.workflow
        workflow = self._workflows[generation.workflow.revision]
        if not receipt.reply:
            # The server skips what it has just done, and then reports no picture. A new file name makes it save one.
            graph = workflow.graph_for(generation, image, f"depicted/{secrets.token_hex(4)}")
            # The client's own encoder refuses NaN and Infinity, which the server writes and reads.
            body, headers = json.dumps({"prompt": graph}), {"Content-Type": "application/json"}
            receipt.reply = self._call("POST", "prompt", content=body, headers=headers).json()["prompt_id"]
        history = self._finished_job(receipt.reply)
        if history["status"]["status_str"] != "success":
            receipt.reply = None
            errors = (event.get("exception_message") for _, event in history["status"]["messages"])
            said = self._quoted(next(filter(None, errors), "it was interrupted"))
            raise Failure(f"could not run the workflow ({said})", "check that it runs in ComfyUI", TRIES)
        (saved,) = history["outputs"][workflow.output]["images"]
        data = self._call("GET", "view", params=saved).content
        # A file that came whole and is no picture must be drawn again.
        receipt.reply = None
        return Reply(picture_in(data))

    def _status(self, response: httpx2.Response) -> Failure:
        if response.status_code == 400 and '"node_errors"' in response.text:
            nodes = dict(response.json()["node_errors"]).values()
            problems = [problem for node in nodes for problem in node["errors"]]
            if problems:
                said = self._quoted(f"{problems[0]['message']}: {problems[0]['details']}")
                return Failure(f"did not take the workflow ({said})", "check that it runs in ComfyUI")
        return super()._status(response)
