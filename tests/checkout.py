"""Copies of the checkout: all of it, or what a Space is sent."""

import shutil
import subprocess
from unittest.mock import create_autospec

from huggingface_hub import HfApi
from huggingface_hub.utils import filter_repo_objects

from tests.helpers import ROOT
from tools import deploy


def tracked():
    listed = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    return [name for name in listed.splitlines() if (ROOT / name).is_file()]


def copied(names, folder):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


def deployed(folder):
    hub = create_autospec(HfApi, instance=True)
    deploy.deploy("owner/name", hub)
    sent = hub.upload_folder.call_args.kwargs
    names = filter_repo_objects(
        tracked(), allow_patterns=sent["allow_patterns"], ignore_patterns=sent["ignore_patterns"]
    )
    return copied(names, folder)
