"""Where uploads lie: under names of our own, in folders that end with the server."""

import atexit
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Its input closes when the server ends, even by a signal that nothing can catch.
CLEANER = """
import shutil, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""
_cleaners: list["subprocess.Popen[bytes]"] = []


def scratch_folder(parent: Path) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    folder = tempfile.mkdtemp(prefix="depicted-", dir=parent)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    cleaner = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", CLEANER, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    _cleaners.append(cleaner)
    return Path(folder)


def random_name(name: str = "") -> str:
    """An upload's own name never reaches the disk. Its extension does, since readers go by it."""
    extension = re.search(r"\.[A-Za-z0-9]{1,8}\Z", name)
    return secrets.token_hex(8) + (extension[0].lower() if extension else "")
