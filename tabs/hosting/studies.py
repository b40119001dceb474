"""A study as a visitor may ask for it: a built-in suite, or the text of one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.core.request import Options
from engine.features.study.parts import Prepared
from engine.features.study.request import Suite
from tabs.hosting.host import DEFAULT, host

BUILT_IN = ("themes", "demographics", "occupations")


@dataclass(frozen=True)
class Vetted:
    options: dict[str, Any]
    study: Prepared


def vetted(design: str, options: Options, new_path: Callable[[], Path]) -> Vetted:
    if design not in BUILT_IN:
        path = new_path()
        path.write_text(design, encoding="utf-8", errors="replace")
        design = str(path)
    # A model left at its default gives way to the one that the suite's text names, so that one is checked.
    given = {name: value for name, value in options.items() if value is not None}
    given = {
        name: value
        for name, value in given.items()
        if name not in ("generator", "encoder") or value not in (DEFAULT, "")
    }
    study = Prepared.of(Suite.of(**given, design=design, out=new_path()), host().limits)
    given |= {"design": design, "generator": study.request.generator, "encoder": study.request.encoder}
    for name in ("generator", "encoder"):
        given[name] = given[name] or options.get(name)
    host().with_own_models("suite", given)
    return Vetted(given, study)
