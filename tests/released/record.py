"""Record what has no record yet: `python -m tests.released.record`. It never changes an existing file."""

import contextlib
import json
import tempfile
from pathlib import Path

import depicted
from tests.released import runs, samples
from tests.released.common import SURFACE


def dumps(value, indent=""):
    """JSON in which whatever is short stays on one line."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(line) <= 400 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + dumps(part, inner) for part in value) + f"\n{indent}]"
    parts = [f"{inner}{dumps(key)}: {dumps(part, inner)}" for key, part in value.items()]
    return "{\n" + ",\n".join(parts) + f"\n{indent}}}"


def save(name, value):
    file = SURFACE / f"{name}.json"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text(dumps(value) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for name in samples.NAMES:
        save(f"samples/{name}", samples.observe(name))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(runs.prepare(Path(folder))):
        for name, (job, arguments, options) in runs.RUNS.items():
            result = getattr(depicted, job)(*arguments, out=name if job == "suite" else None, **options)
            save(f"runs/{name.replace(' ', '-')}", runs.meaning(json.loads(result.export("json"))))
