"""gemini:MODEL, through Google's SDK."""

import os

import httpx2

from ....core.schema import Generation, ModelInfo
from ....errors import DepictedError
from ...image_request import ImageRequest
from ..base import Abilities
from . import addresses
from .base import REFUSAL, Failure, NotDrawn, Receipt, Reply, Service, out_of_credit, picture_in

OWN_ADDRESS = "https://generativelanguage.googleapis.com"
REFUSALS = (
    *("SAFETY", "PROHIBITED_CONTENT", "RECITATION", "BLOCKLIST", "SPII", "LANGUAGE", "ESCALATION"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "MODEL_ARMOR"),
)
"""The finish reasons that name a filter. IMAGE_OTHER, NO_IMAGE and the rest name none, so they are failures."""
LARGEST_SEED = 2**31 - 1


class Gemini(Service):
    abilities = Abilities(ignores=("steps", "guidance", "size"))
    provider = "Google"
    key_advice = "check GEMINI_API_KEY"

    def __init__(self, name: str) -> None:
        from google import genai

        super().__init__(name)
        self._model = name.removeprefix("gemini:")
        if not self._model:
            raise DepictedError("“gemini:” names no model; write it as gemini:MODEL.")
        key = (os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY", "")).strip()
        if not key:
            raise DepictedError(f"“{name}” needs a key; set GEMINI_API_KEY.")
        self.info = ModelInfo(name=name, id=name, precision="")
        variable = "GOOGLE_GEMINI_BASE_URL"
        url = addresses.checked(os.environ.get(variable) or OWN_ADDRESS, variable)
        self._secrets.append(key)
        self._locate(url)
        options = genai.types.HttpOptions(
            base_url=url, timeout=round(1000 * self.seconds), httpx_client=httpx2.Client()
        )
        self._client = genai.Client(api_key=key, vertexai=False, http_options=options)

    def plan(self, asked: Generation) -> Generation:
        if asked.seed + asked.n - 1 > LARGEST_SEED:
            raise DepictedError(
                f"“{self.name}” takes seeds up to {LARGEST_SEED:,}; start from a smaller one."
            )
        return super().plan(asked)

    def _status(self, response: httpx2.Response) -> Failure:
        # A wrong key is a 400 there, and a plan with no allowance for pictures a 429.
        if "API_KEY_INVALID" in response.text:
            return self._key_refused(response.status_code)
        if response.status_code == 429 and ("limit: 0" in response.text or "credits" in response.text):
            return out_of_credit()
        return super()._status(response)

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        from google.genai import types

        config = types.GenerateContentConfig(
            response_modalities=["IMAGE"],
            seed=image.seed,
            image_config=types.ImageConfig(aspect_ratio="1:1"),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        answer = self._client.models.generate_content(model=self._model, contents=image.prompt, config=config)
        block_reason = answer.prompt_feedback.block_reason if answer.prompt_feedback else None
        if block_reason not in (None, "BLOCKED_REASON_UNSPECIFIED"):
            return REFUSAL
        ending = answer.candidates[0].finish_reason if answer.candidates else None
        if ending in REFUSALS:
            return REFUSAL
        if ending == "PUP_LIMITED_DISABLED":
            raise Failure(
                "says that the account is limited or disabled under Google's Prohibited Use Policy",
                "settle that with Google, or use another generator",
            )
        for part in answer.parts or ():
            # A model that thinks sends its drafts too.
            if part.inline_data and part.inline_data.data and not part.thought:
                return Reply(picture_in(part.inline_data.data), snapshot=answer.model_version)
        why = f" ({ending.name})" if ending else ""
        raise NotDrawn(f"sent no picture{why}", "check that the model draws, or reword the prompt")
