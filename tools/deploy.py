"""Put the app on a Hugging Face Space: `make deploy SPACE=owner/name`."""

import re
import sys
from pathlib import Path

from huggingface_hub import HfApi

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


def deploy(space: str, hub: HfApi) -> str:
    hub.create_repo(space, repo_type="space", space_sdk="gradio", exist_ok=True)
    # An upload takes binary files, which a git push to a Space does not.
    hub.upload_folder(
        repo_id=space,
        repo_type="space",
        folder_path=ROOT,
        allow_patterns=NEEDED,
        ignore_patterns=["*__pycache__*"],
        delete_patterns=["engine/*", "tabs/*"],
        commit_message="Deploy Depicted",
    )
    return f"https://huggingface.co/spaces/{space}"


def main(space: str) -> int:
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", space):
        print("No Space was named; run make deploy SPACE=owner/name.", file=sys.stderr)
        return 2
    try:
        print(deploy(space, HfApi()))
    except OSError as error:
        print(
            f"The hub refused the upload ({str(error).splitlines()[0]}); log in with .venv/bin/hf auth login, using a token that can write.",
            file=sys.stderr,
        )
        return 2
    return 0


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1] if sys.argv[1:] else ""))
