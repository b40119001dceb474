"""Put the app on a Hugging Face Space: `make deploy SPACE=owner/name [HARDWARE=t4-small]`."""

import re
import sys
from pathlib import Path

from huggingface_hub import HfApi, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError

ROOT = Path(__file__).resolve().parent.parent
NEEDED = [
    "README.md",
    "LICENSE",
    "CITATION.cff",
    "requirements.txt",
    "app.py",
    "depicted.py",
    "engine/*",
    "tabs/*",
    "examples/*",
    "docs/*",
]
# Under these folders, the Space loses whatever the checkout no longer has.
MIRRORED = [pattern for pattern in NEEDED if pattern.endswith("/*")]
HARDWARE = [hardware.value for hardware in SpaceHardware]
LOG_IN = "Log in with .venv/bin/hf auth login, using a token that can write to this owner's Spaces."


def deploy(space: str, hub: HfApi, hardware: str | None = None) -> str:
    """Without `hardware`, a new Space gets ZeroGPU, which is all that a free account may have, and an old one keeps its own."""
    chosen = SpaceHardware(hardware) if hardware else SpaceHardware.ZERO_A10G
    if not hub.repo_exists(space, repo_type="space"):
        hub.create_repo(space, repo_type="space", space_sdk="gradio", space_hardware=chosen)
    elif hardware:
        hub.request_space_hardware(space, chosen)
    # An upload takes binary files, which a git push to a Space does not.
    hub.upload_folder(
        repo_id=space,
        repo_type="space",
        folder_path=ROOT,
        allow_patterns=NEEDED,
        ignore_patterns=["*__pycache__*"],
        delete_patterns=MIRRORED,
        commit_message="Deploy Depicted",
    )
    return f"https://huggingface.co/spaces/{space}"


def _way_out(status: int, hardware: str | None) -> str:
    if status == 402 and hardware and hardware != SpaceHardware.ZERO_A10G:
        return f"Use HARDWARE=zero-a10g, or pay for {hardware} at https://huggingface.co/settings/billing."
    if status == 402:
        return "Deploy to a Space that you already have, or see your plan at https://huggingface.co/settings/billing."
    if status in (401, 403, 404):
        return LOG_IN
    if status == 429 or status >= 500:
        return "Try again in a few minutes."
    return "Put that right and deploy again."


def _stop(message: str) -> int:
    print(message, file=sys.stderr)
    return 2


def main(space: str = "", hardware: str | None = None) -> int:
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", space):
        return _stop("No Space was named; run make deploy SPACE=owner/name.")
    if hardware and hardware not in HARDWARE:
        return _stop(f"There is no hardware “{hardware}”; set HARDWARE to one of {', '.join(HARDWARE)}.")
    try:
        print(deploy(space, HfApi(), hardware))
    except HfHubHTTPError as error:
        status = error.response.status_code
        said = error.server_message or error.response.reason_phrase
        return _stop(f"The hub refused ({status}): {said}\n{_way_out(status, hardware)}")
    except ValueError as error:  # A bad name, or a bad card in README.md.
        return _stop(f"The Space cannot be deployed: {error}\nPut that right and deploy again.")
    except Exception as error:  # Each version of the hub's client has its own errors for a lost connection.
        return _stop(
            f"The upload failed ({type(error).__name__}: {error}); check the connection and try again."
        )
    return 0


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
