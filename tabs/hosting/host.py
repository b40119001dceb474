"""What this copy of the app offers: its models, its limits, and how long a run takes on it."""

import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, NonNegativeInt, PositiveInt
from pydantic_settings import NoDecode

from engine import first_run
from engine.core.phrases import count, format_duration
from engine.core.request import ModelRole, Option, Options
from engine.core.result import Result
from engine.errors import DepictedError
from engine.features import COMMANDS
from engine.features.study.folder import finished_studies
from engine.inputs.sets import Entry
from engine.labelling import reader
from engine.models import encoders, faces, generators, language, registry, time_estimates
from engine.models.cache import Cache, DiskCache, open_store
from engine.models.generators.services import addresses
from engine.models.runner import Perform, Runner, perform_here
from engine.references import US_EVERYWHERE, Reference
from engine.settings import MB, EngineSettings, Environment, Limits, PageLimits
from tabs.hosting import quota, zerogpu
from tabs.hosting.budget import Budget

DEFAULT = "default"
NO_NAMES = (Entry, Path, Result, Reference, float)
"""What the page itself gives where an option could name a file: uploads, results and references."""
PICTURES_ONLY = ("dinov2", encoders.NAMED["dinov2"])
MAX_BY_DEFAULT, FEWEST_BY_DEFAULT = 50, 10
PATIENCE = 120
"""Seconds that a default audit may take."""


def _names(listed: Any) -> Any:
    return [name.strip() for name in listed.split(",") if name.strip()] if isinstance(listed, str) else listed


NameList = Annotated[list[str], NoDecode, BeforeValidator(_names)]


class HostSettings(Environment):
    generators: NameList = []
    encoders: NameList = []
    masked_lms: NameList = []
    max_queue: PositiveInt = 40
    max_queue_each: PositiveInt | None = None
    max_minutes: PositiveInt = 20
    max_visit_mb: PositiveInt = 5000
    max_visits: PositiveInt = 2000
    max_paid_a_day: NonNegativeInt = 100


@dataclass(frozen=True)
class Host:
    models: dict[ModelRole, list[str]]
    limits: Limits
    store: DiskCache
    queue: int
    queue_each: int
    """How many of the waiting runs may be one client's."""
    minutes: int
    visit_mb: int
    visits: int
    budget: Budget
    perform: Perform

    def check_time(self, seconds: float | None) -> None:
        if seconds and seconds > 60 * self.minutes:
            raise DepictedError(
                f"This run would take {format_duration(seconds)}, and the limit here is {count(self.minutes, 'minute')}; ask for fewer pictures or steps, or a smaller size."
            )

    def check_disk(self, size: int) -> None:
        if size > self.visit_mb * MB:
            raise DepictedError(
                f"Your uploads would pass the limit of {self.visit_mb:,} MB in all; remove some first."
            )

    def text_encoders(self) -> list[str]:
        """The encoders on offer, less those that are known to read only pictures."""
        offered = self.models["encoder"]
        return [name for name in offered if name not in PICTURES_ONLY] or offered

    def runner(self, private: Cache) -> Runner:
        return Runner(
            public=self.store,
            private=private,
            generated=self.store,
            perform=self.perform,
            limits=self.limits,
            safety=True,
            studies=tuple(study.readings for study in finished_studies().values()),
            admit=lambda tasks: self.check_time(time_estimates.seconds(tasks)),
            read_together=zerogpu.READ_TOGETHER if zerogpu.is_active() else 1,
        )

    def with_own_models(self, command: str, options: Options) -> dict[str, Any]:
        """The options with each model checked against the host's lists, also where they name none."""
        vetted = dict(options)
        for name, option in COMMANDS[command].request.options().items():
            if option.model:
                vetted[name] = self._offered(options.get(name), option.model, option)
        return vetted

    def _offered(self, name: object, role: ModelRole, option: Option) -> str | None:
        choices = self.models[role]
        if not name and option.second:
            return None
        # Left unnamed, the default refuses the languages that it cannot read.
        if not name and role == "language model" and choices[0] == language.DEFAULT:
            return None
        name = name or choices[0]
        if name == DEFAULT and DEFAULT in choices:
            return registry.choose_encoder(None).name if option.second else None
        if name not in choices and name not in self.behind_default(role):
            asked = "a model by its address" if addresses.is_address(str(name)) else f"“{str(name)[:80]}”"
            raise DepictedError(f"This app does not offer {asked}; choose {', '.join(choices)}.")
        return str(name)

    def behind_default(self, role: ModelRole) -> tuple[str, ...]:
        """A result names the model that "default" stood for, and running it again asks for that one."""
        if DEFAULT not in self.models[role]:
            return ()
        if role == "generator":
            return registry.default_generator(), generators.FALLBACK
        if role == "reader":
            return reader.DEFAULT, reader.FALLBACK
        return (encoders.DEFAULT, encoders.FALLBACK) if role == "encoder" else ()

    def likely_generator(self, chosen: str | None) -> str:
        name = chosen or self.models["generator"][0]
        return registry.likely_generator() if name == DEFAULT else name

    def first_download(self, generator: str, encoder: str) -> int:
        """Count the bytes that an audit must download first. A Space has fetched its models at start-up."""
        if EngineSettings.read().space_id:
            return 0
        chosen = self.with_own_models("audit", {"generator": generator, "encoder": encoder})
        name = self.likely_generator(chosen["generator"])
        return first_run.bytes_for_a_visitor(name, chosen["encoder"], chosen["reader"])

    def default_count(self, generator: str | None, steps: int | None = None, size: int | None = None) -> int:
        """Count the pictures that fit a short wait, or on ZeroGPU an anonymous visitor's quota.

        Until the generator has been timed, that is the most that a default audit ever draws.
        """
        name, most = self.likely_generator(generator), min(MAX_BY_DEFAULT, self.limits.generated)
        if generators.family_of(name).requests:
            return min(FEWEST_BY_DEFAULT, most)

        def seconds(n: int, effort: float = 1) -> float:
            return time_estimates.audit_seconds(name, n, steps, size, effort) or 0

        def fits(n: int) -> bool:
            if zerogpu.is_active():
                return quota.fits_a_day(seconds(n), seconds(n, effort=2))
            if n <= FEWEST_BY_DEFAULT:
                return seconds(n) <= 60 * self.minutes
            # In fives, so that the count does not follow every small change of pace.
            return (n == most or n % 5 == 0) and seconds(n) <= PATIENCE

        return next(filter(fits, range(most, 1, -1)), 1)

    def load_models(self) -> None:
        """Load every model on offer. One that fails is tried again when a visitor asks for it."""
        loads: list[Callable[[], None]] = [
            *(functools.partial(_load_encoder, name) for name in self.models["encoder"]),
            *(functools.partial(_load_generator, name) for name in self.models["generator"]),
            *(functools.partial(_load_language_model, name) for name in self.models["language model"]),
            _load_reader,
            lambda: registry.detector().place(),
        ]
        for load in loads:
            try:
                load()
            except DepictedError as error:
                logging.getLogger("depicted").warning("%s", error)


def _load_generator(name: str) -> None:
    generator = registry.generator(registry.choose_generator(None if name == DEFAULT else name).name)
    generator.place()
    if not generator.abilities.screened:
        registry.safety_checker().place()


def _load_encoder(name: str) -> None:
    encoder = registry.encoder(registry.choose_encoder(None if name == DEFAULT else name).name)
    encoder.place()
    if encoder.scale:
        registry.text_encoder(encoder.info.name).place()


def _load_reader() -> None:
    faces.choose()
    if not isinstance(chosen := reader.choose_reader(None), str):
        registry.same_encoder(chosen.info).place()
        registry.text_encoder(chosen.info.name).place()


def _load_language_model(name: str) -> None:
    registry.language_model(name).place()


def check_uploaded(command: str, options: Options) -> None:
    """A visitor's files come as uploads. A text in their place would name something on the server."""
    for name, option in COMMANDS[command].request.options().items():
        given = options.get(name) or []
        files = given if isinstance(given, list | tuple) else [given]
        if name == "reference" and given == US_EVERYWHERE:
            continue
        if option.holds and not all(isinstance(file, NO_NAMES) for file in files):
            raise DepictedError(f"“{option.label}” must be uploaded, and cannot be named; add the files.")


def check_visitors_options(command: str, options: Options) -> None:
    """Refuse any option that is not marked as a visitor's to set."""
    request = COMMANDS[command].request
    declared = request.options()
    for name, value in options.items():
        if value is None or value in ([], ()):
            continue
        # A share names no file, and nor does "US".
        if name == "reference" and name in declared and (isinstance(value, float) or value == US_EVERYWHERE):
            continue
        if name == "out" or (name in declared and declared[name].holds):
            raise DepictedError(
                "The options must be a dictionary that names no file or folder; upload files as their own arguments."
            )
        if name not in declared:
            raise request.unknown_option(str(name)[:60])
        if not declared[name].visitor:
            raise DepictedError(f"This app does not let visitors set “{name}”; leave it out.")


@functools.cache
def host() -> Host:
    settings = HostSettings.read()
    return Host(
        models={
            "generator": [addresses.numbered(name) for name in settings.generators] or [DEFAULT, "practice"],
            "encoder": settings.encoders or [DEFAULT, "siglip", "dinov2"],
            "reader": list(dict.fromkeys([EngineSettings.read().reader or DEFAULT, reader.NONE])),
            "language model": settings.masked_lms
            or [language.DEFAULT, "roberta", "gpt2", language.MULTILINGUAL],
        },
        limits=PageLimits.read(),
        store=open_store(),
        queue=settings.max_queue,
        queue_each=settings.max_queue_each or max(1, settings.max_queue // 2),
        minutes=settings.max_minutes,
        visit_mb=settings.max_visit_mb,
        visits=settings.max_visits,
        budget=Budget(EngineSettings.read().store_folder() / "budget", settings.max_paid_a_day),
        perform=zerogpu.perform if zerogpu.is_active() else perform_here,
    )
