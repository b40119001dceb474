"""hf:MODEL or hf:MODEL:PROVIDER, through Hugging Face's inference providers, and hf:URL for an endpoint."""

import json
import re
from dataclasses import replace
from typing import Any

from ....core.schema import Generation, ModelInfo
from ....errors import DepictedError
from ....inputs.objects import as_rgb
from ... import hub
from ...image_request import ImageRequest
from ..base import Abilities
from . import addresses
from .base import REFUSAL, TRIES, Failure, Receipt, Reply, Service

# There is no common code for a refusal. A complaint about a setting may repeat the prompt, so "nsfw" is too little.
REFUSED = re.compile(
    r"content_policy_violation|moderation_blocked|NSFW content (was )?detected", re.IGNORECASE
)
# Replicate and WaveSpeed take the request, and then report a failed job. That report never repeats the prompt.
FILTERED = re.compile(r"nsfw|flagged|sensitive|content (policy|filter|moderation)", re.IGNORECASE)


def _failed_job(error: Exception, reply: bytes | None) -> str | None:
    """What the provider said of a job that it took and that failed, if that is what this error is."""
    if isinstance(error, ValueError) and "task failed" in str(error):
        return str(error)
    job = json.loads(reply) if reply else {}
    return str(job.get("error")) if job.get("status") == "failed" else None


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
        from huggingface_hub import InferenceClient
        from huggingface_hub.errors import HfHubHTTPError

        class Client(InferenceClient):
            """The stock one asks and downloads in one call, so a failed download would be paid for again."""

            def _inner_post(self, *arguments: Any, **options: Any) -> Any:
                reply = receipt.reply or super()._inner_post(*arguments, **options)
                # A reply that is no JSON is the picture itself.
                receipt.reply = reply if reply.lstrip().startswith(b"{") else None
                return reply

        provider: Any = None if self._is_endpoint else self.provider
        client = Client(self._model, provider=provider, token=self._token, timeout=self.seconds)
        try:
            picture = client.text_to_image(
                image.prompt,
                seed=image.seed,
                negative_prompt=generation.negative or None,
                num_inference_steps=generation.steps,
                guidance_scale=generation.guidance,
                width=generation.size,
                height=generation.size,
            )
        except HfHubHTTPError as error:
            if REFUSED.search(error.response.text):
                return REFUSAL
            raise
        except (TimeoutError, ValueError) as error:
            if not (report := _failed_job(error, receipt.reply)):
                raise
            receipt.reply = None
            if FILTERED.search(report):
                return REFUSAL
            raise Failure(f"failed with {self._quoted(report)}", "try again later", TRIES) from error
        return Reply(as_rgb(picture))
