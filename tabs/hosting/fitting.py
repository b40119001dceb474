"""Fitting a visitor's job to the time that there is, as the pace becomes known.

A job is fitted by starting it again with another count. The pictures that it has made are cached by their seeds.
"""

from collections.abc import Callable
from contextlib import closing, suppress

from engine import jobs
from engine.core.request import Options
from engine.core.result import AnyResult, Job
from engine.core.schema import Note
from engine.errors import OutOfTime
from engine.features import COMMANDS
from engine.models import pace
from engine.models.runner import Runner
from tabs.hosting import quota, zerogpu

RETRIES = 2


def fitted_job(command: str, options: Options, runner: Runner) -> Job:
    """Run a job. If its time runs out, end it with the pictures that it has, or else go on with the rest.

    The option `n` may be a function, which counts the pictures that fit at the present pace.
    """

    def with_count(count: int, runner: Runner) -> Job:
        return jobs.start(command, {**options, "n": count}, runner)

    def whole() -> Job:
        if not callable(fitting := options.get("n")):
            return jobs.start(command, options, runner)
        if zerogpu.is_active():
            # Starting again would be another call, which the visitor pays for.
            return with_count(fitting(), runner)
        return _at_the_measured_pace(lambda count: with_count(count, runner), fitting)

    # A study is of all its prompts, and a set of uploads of all its pictures. A comparison's seeds
    # depend on its count, so no shorter one is found finished, and it goes on too.
    can_be_shorter = "n" in COMMANDS[command].request.model_fields and not COMMANDS[command].has_own_folder
    for _ in range(RETRIES):
        with suppress(OutOfTime):
            yield from whole()
            return
        if can_be_shorter and (finished := quota.largest_count(with_count, runner, left=0)):
            yield from _marked_as_shortened(with_count(finished, runner), finished)
            return
    yield from whole()


def _at_the_measured_pace(start: Callable[[int], Job], fitting: Callable[[], int]) -> Job:
    """Begin with the count that fits. If the job is the first to time its generator, cut it to what fits then."""
    count, timed = fitting(), pace.measured.sources()
    with closing(start(count)) as updates:
        for update in updates:
            if pace.measured.sources() != timed:
                timed, fewer = pace.measured.sources(), fitting()
                if fewer < count:
                    break
            yield update
        else:
            return
    yield from start(fewer)


def _marked_as_shortened(job: Job, count: int) -> Job:
    text = (
        f"The shared GPU was slower than expected, so this run was cut to {count} pictures for each prompt."
    )

    def marked(result: AnyResult) -> AnyResult:
        return result.changed(notices=(*result.settings.notices, Note(code="shortened", text=text)))

    with closing(job):
        yield from (update.amended(marked) for update in job)
