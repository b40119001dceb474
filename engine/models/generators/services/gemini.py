"""gemini:MODEL, through Google's SDK."""

import os
from collections.abc import Sequence

import httpx2

from ....core.schema import Generation, ModelInfo
from ....errors import DepictedError
from ...image_request import ImageRequest
from ..base import Abilities, ignoring
from . import addresses
from .base import REFUSAL, TRIES, Failure, Receipt, Reply, Service, out_of_credit, picture_in

OWN_ADDRESS = "https://generativelanguage.googleapis.com"
REFUSALS = ("SAFETY", "IMAGE_SAFETY", "PROHIBITED_CONTENT", "IMAGE_PROHIBITED_CONTENT", "BLOCKLIST")
LARGEST_SEED = 2**31 - 1


class Gemini(Service):
    abilities = Abilities(local=False)
    provider = "Google"
    key_advice = "check GEMINI_API_KEY"

    def __init__(self, name: str) -> None:
        from google import genai

        super().__init__(name)
        self._model = name.removeprefix("gemini:")
        if not self._model:
            raise DepictedError("“gemini:” names no model; write it as gemini:MODEL.")
        self._key = (os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY", "")).strip()
        if not self._key:
            raise DepictedError(f"“{name}” needs a key; set GEMINI_API_KEY.")
        self.info = ModelInfo(name=name, id=name, precision="")
        variable = "GOOGLE_GEMINI_BASE_URL"
        self._address = addresses.checked(os.environ.get(variable) or OWN_ADDRESS, variable)
        self.address = addresses.server_at(self._address)
        options = genai.types.HttpOptions(
            base_url=self._address, timeout=round(1000 * self.seconds), httpx_client=httpx2.Client()
        )
        self._client = genai.Client(api_key=self._key, vertexai=False, http_options=options)

    def _secrets(self) -> list[str]:
        return [self._key, *addresses.secrets_in(self._address)]

    def plan(self, asked: Generation, loras: Sequence[tuple[str, float]] = ()) -> Generation:
        if asked.seed + asked.n - 1 > LARGEST_SEED:
            raise DepictedError(
                f"“{self.name}” takes seeds up to {LARGEST_SEED:,}; start from a smaller one."
            )
        return ignoring(super().plan(asked, loras), asked, steps=None, guidance=None, size=None)

    def _status(self, response: httpx2.Response) -> Failure:
        # A wrong key is a 400 there, and a plan with no allowance for pictures a 429.
        if "API_KEY_INVALID" in response.text:
            return Failure(
                f"did not accept the key or password (HTTP {response.status_code})", self.key_advice
            )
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
        if answer.prompt_feedback and answer.prompt_feedback.block_reason:
            return REFUSAL
        ending = answer.candidates[0].finish_reason if answer.candidates else None
        if ending in REFUSALS:
            return REFUSAL
        for part in answer.parts or ():
            # A model that thinks sends its drafts too.
            if part.inline_data and part.inline_data.data and not part.thought:
                return Reply(picture_in(part.inline_data.data), snapshot=answer.model_version)
        why = f" ({ending.name})" if ending else ""
        raise Failure(f"sent no picture{why}", "check that the model draws, or reword the prompt", TRIES)
