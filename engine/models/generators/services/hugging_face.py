"""hf:MODEL or hf:MODEL:PROVIDER, through Hugging Face's inference providers, and hf:URL for an endpoint."""

import math
import re
import time
from dataclasses import replace
from typing import Any

from ....core.schema import Generation, ModelInfo
from ....errors import DepictedError
from ... import hub
from ...image_request import ImageRequest
from ..base import Abilities
from . import addresses
from .base import REFUSAL, Failure, NotDrawn, Receipt, Reply, Service, picture_at, picture_in
from .provider_jobs import API_ROOTS, ProviderJob

# There is no common code for a refusal. A complaint about a setting may repeat the prompt, so "nsfw" is too little.
REFUSED = re.compile(
    r"content_policy_violation|moderation_blocked|NSFW content (was )?detected", re.IGNORECASE
)
# Replicate and WaveSpeed take the request, and then report a failed job. That report never repeats the prompt.
FILTERED = re.compile(
    r"\bnsfw\b|flagged|(?<!case[ -])\bsensitive|content (policy|filter|moderation)", re.IGNORECASE
)
LONGEST_HOLD = 60
"""Seconds for which Replicate holds back its first reply, in case the picture is ready by then."""


class HuggingFace(Service):
    abilities = Abilities(negative_prompt=True)
    key_advice = "check that HF_TOKEN may call inference providers, and this model"

    def __init__(self, name: str) -> None:
        from huggingface_hub import get_token

        super().__init__(name)
        self._token = get_token()
        self._secrets.append(self._token or "")
        self._model, _, chosen = name.removeprefix("hf:").partition(":")
        self._is_endpoint = self._model.isdecimal()
        self.info = ModelInfo(
            name=name, id="hf:endpoint" if self._is_endpoint else f"hf:{self._model}", precision=""
        )
        if self._is_endpoint:
            self._model, self.provider = addresses.address_of(f"hf:{self._model}"), "an inference endpoint"
            self._locate(self._model)
        elif not hub.is_hub_id(self._model):
            raise DepictedError(f"“{name}” names no model on the hub; write it as hf:OWNER/NAME.")
        elif not self._token:
            raise DepictedError(f"“{name}” needs a token; set HF_TOKEN.")
        else:
            self.provider = self._persist(lambda: self._provider(chosen))
        if self.provider == "replicate" and "flux" in self._model.casefold():
            # It takes a seed, and still draws another picture each time.
            self.abilities = replace(self.abilities, seeded=False, ignores=("size", "guidance"))

    def _provider(self, chosen: str) -> str:
        """It is settled once, so that all of a run's pictures come from the one that is recorded."""
        from huggingface_hub import model_info
        from huggingface_hub.inference._providers import PROVIDERS

        found = model_info(self._model, expand=["inferenceProviderMapping"], timeout=self.seconds)
        offered = [
            mapping.provider
            for mapping in found.inference_provider_mapping or ()
            if mapping.task == "text-to-image" and mapping.task in PROVIDERS.get(mapping.provider, ())
        ]
        if not offered:
            raise Failure("has no provider that draws with it", "leave out “hf:” to run it here")
        if chosen and chosen not in offered:
            raise Failure("is not offered by that provider", f"choose from {', '.join(offered)}")
        return chosen or offered[0]

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        """These are the steps of the client's `text_to_image`, apart, so that a later one can be tried again unpaid."""
        from huggingface_hub import InferenceClient
        from huggingface_hub.errors import HfHubHTTPError
        from huggingface_hub.inference._providers import get_provider_helper

        deadline = time.monotonic() + self.seconds
        provider: Any = None if self._is_endpoint else self.provider
        client = InferenceClient(self._model, provider=provider, token=self._token, timeout=self.seconds)
        helper = get_provider_helper(provider, task="text-to-image", model=self._model)
        parameters = {
            "seed": image.seed,
            "negative_prompt": generation.negative or None,
            "num_inference_steps": generation.steps,
            "guidance_scale": generation.guidance,
            "width": generation.size,
            "height": generation.size,
        }
        request = helper.prepare_request(
            inputs=image.prompt,
            parameters=parameters,
            headers=client.headers,
            model=self._model,
            api_key=self._token,
        )
        if provider == "replicate" and self.seconds < 2 * LONGEST_HOLD:
            # A job whose first reply comes after our time-out would be paid for again.
            request.headers["prefer"] = f"wait={math.ceil(self.seconds / 2)}"
        try:
            reply = receipt.reply or client._inner_post(request)
        except HfHubHTTPError as error:
            if REFUSED.search(error.response.text):
                return REFUSAL
            raise
        if provider in API_ROOTS:
            job = receipt.reply = receipt.reply or ProviderJob(provider, request, reply)
            receipt.cancel = job.cancel
            job.wait(deadline)
            return self._outcome(job, receipt)
        # A reply that is no JSON is the picture itself.
        receipt.reply = reply if reply.lstrip().startswith(b"{") else None
        return Reply(picture_in(helper.get_response(reply, request)))

    def _outcome(self, job: ProviderJob, receipt: Receipt) -> Reply:
        if job.picture_url:
            return Reply(picture_at(job.picture_url, self.seconds))
        if job.status != "failed":
            # It may have been charged for, and whoever cancelled it wants no other.
            raise Failure(f"ended its job as {self._quoted(job.status)}, with no picture", "run it again")
        if FILTERED.search(job.error):
            return REFUSAL
        receipt.reply = None
        raise NotDrawn(f"failed with {self._quoted(job.error)}", "try again later")
