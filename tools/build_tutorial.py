"""Runs docs/tutorial.md, and renews the output and the pictures that it shows: `python -m tools.build_tutorial`.

A `text` block holds what the block of code before it prints. The picture `pictures/NAME.jpg` shows the file `NAME.png`
or `NAME.pdf` that a command wrote.
"""

import contextlib
import io
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from engine import cli
from engine.settings import EXAMPLES

PAGE = Path(__file__).resolve().parent.parent / "docs" / "tutorial.md"
CODE_AND_OUTPUT = re.compile(
    r"(?s)(?P<block>```(?P<language>sh|python)\n(?P<code>.*?)```\n)(\n```text\n.*?```\n)?"
)
WIDTH = 1000
"""Of a picture, in pixels."""


def _run_in_the_shell(line: str) -> None:
    """Depicted's own commands run in this process, so that the models load once."""
    program, *arguments = shlex.split(line)
    if program != "depicted":
        subprocess.run(line, shell=True, check=True)
    elif status := cli.main(arguments):
        raise RuntimeError(f"“{line}” exited with {status}.")


def _with_its_output(found: re.Match[str]) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if found["language"] == "python":
            exec(found["code"], {})
        else:
            for line in found["code"].splitlines():
                _run_in_the_shell(line)
    output = "".join(f"{line.rstrip()}\n" for line in printed.getvalue().splitlines())
    return found["block"] + (f"\n```text\n{output}```\n" if output else "")


def _picture_of(file: Path) -> Image.Image:
    if file.suffix == ".pdf":
        pages = [np.asarray(page.render(scale=2).to_pil()) for page in pypdfium2.PdfDocument(file)]
        picture = Image.fromarray(np.hstack(pages)).convert("RGB")
    else:
        picture = Image.open(file).convert("RGB")
    picture.thumbnail((WIDTH, picture.height), Image.Resampling.LANCZOS)
    return picture


def followed(folder: Path) -> tuple[str, dict[str, Image.Image]]:
    """Follow the tutorial in an empty folder. Give the page as it should be, and its pictures by their paths."""
    text = PAGE.read_text("utf-8")
    (folder / "examples").symlink_to(EXAMPLES)
    with contextlib.chdir(folder):
        renewed = CODE_AND_OUTPUT.sub(_with_its_output, text)
    shown = re.findall(r"\]\((pictures/(\w+)\.jpg)\)", text)
    return renewed, {path: _picture_of(next(folder.glob(f"{name}.*"))) for path, name in shown}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        page, pictures = followed(Path(scratch))
    PAGE.write_text(page, "utf-8")
    for path, picture in pictures.items():
        picture.save(PAGE.parent / path, quality=88)
