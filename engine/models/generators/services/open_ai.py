"""openai:MODEL, at OpenAI or at whatever OPENAI_BASE_URL names."""

import os
from typing import Any

import httpx2

from ....core.schema import Generation, ModelInfo
from ....errors import DepictedError
from ...image_request import ImageRequest
from ..base import Abilities
from . import addresses
from .base import (
    REFUSAL,
    Failure,
    Receipt,
    Reply,
    Service,
    out_of_credit,
    picture_at,
    picture_in_base64,
    timed_out,
    unreachable,
)

OWN_ADDRESS = "https://api.openai.com/v1"
REFUSALS = ("moderation_blocked", "content_policy_violation", "contentFilter", "content_filter")
OUT_OF_CREDIT = ("insufficient_quota", "billing_hard_limit_reached")


class OpenAI(Service):
    abilities = Abilities(seeded=False, own_settings=("quality",), ignores=("steps", "guidance"))
    key_advice = "check OPENAI_API_KEY"

    def __init__(self, name: str) -> None:
        import openai

        super().__init__(name)
        self.model = name.removeprefix("openai:")
        if not self.model:
            raise DepictedError("“openai:” names no model; write it as openai:MODEL.")
        self.info = ModelInfo(name=name, id=name, precision="")
        url = addresses.checked(os.environ.get("OPENAI_BASE_URL") or OWN_ADDRESS, "OPENAI_BASE_URL")
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._secrets.append(key)
        self._locate(url)
        is_own = httpx2.URL(url).host == httpx2.URL(OWN_ADDRESS).host
        if is_own and not key:
            raise DepictedError(f"“{name}” needs a key; set OPENAI_API_KEY.")
        self.provider = "OpenAI" if is_own else "an OpenAI-compatible service"
        # The client's own retries could not be stopped. It insists on a key, which a local server may not need.
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", timeout=self.seconds, max_retries=0)

    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        if not (answer := receipt.reply or self._generate(generation, image)):
            return REFUSAL
        made = answer.data[0]
        if not made.url or made.b64_json:
            return Reply(picture_in_base64(made.b64_json), made.revised_prompt, answer.model)
        receipt.reply = answer
        return Reply(picture_at(made.url, self.seconds), made.revised_prompt, answer.model)

    def _generate(self, generation: Generation, image: ImageRequest) -> Any:
        """Ask for one picture. A refusal gives None."""
        import openai

        options: dict[str, Any] = {"size": f"{generation.size}x{generation.size}"} if generation.size else {}
        if generation.quality:
            options["quality"] = generation.quality
        # GPT image models reject this option, and at Azure they go by any name.
        if "dall" in self.model:
            options["response_format"] = "b64_json"
        try:
            return self._client.images.generate(model=self.model, prompt=image.prompt, n=1, **options)
        except openai.APITimeoutError as error:
            raise timed_out() from error
        except openai.APIConnectionError as error:
            raise unreachable() from error
        except openai.APIStatusError as error:
            if error.code in REFUSALS:
                return None
            if error.code in OUT_OF_CREDIT or error.type in OUT_OF_CREDIT:
                raise out_of_credit() from error
            if error.status_code == 403 and "verif" in error.message:
                raise Failure(
                    "needs a verified organisation",
                    "verify it in the account's settings, or choose another model",
                ) from error
            raise
