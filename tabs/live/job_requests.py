"""A job that a visitor asks for, held to the host's models and limits."""

import functools
import shutil
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from engine.core.request import Options
from engine.core.result import Job
from engine.errors import DepictedError, Stopped
from engine.features import COMMANDS
from engine.inputs.sets import Entry
from engine.models import pace, time_estimates
from engine.models.cache import Cache
from engine.models.purchases import Purchases
from engine.models.readings import Extra
from engine.models.requests import Requests
from engine.models.runner import Runner
from engine.models.tasks import AnyTask, Batch, after_parts
from tabs.hosting import memory, quota, studies, zerogpu
from tabs.hosting.fitting import fitted_job
from tabs.hosting.host import check_uploaded, host
from tabs.live.queue import ModelQueue


@functools.cache
def model_queue() -> ModelQueue:
    return ModelQueue(host().queue, host().queue_each, side_by_side=zerogpu.is_active())


@dataclass(frozen=True)
class JobRequest:
    command: str
    options: Options
    client: str
    private: Cache
    new_path: Callable[[], Path]

    @property
    def uploads(self) -> dict[str, Sequence[Entry]]:
        """The pictures that were added for it, by option."""
        return {
            name: value
            for name, value in self.options.items()
            if value and isinstance(value, list) and isinstance(value[0], Entry)
        }

    def runner(
        self,
        is_stopped: Callable[[], bool],
        tell: Callable[[int], None] = lambda ahead: None,
        joined: Callable[[], None] = lambda: None,
        keep: Sequence[Extra] = (),
        announce: Callable[[str], None] = lambda sentence: None,
        working_on: Callable[[AnyTask], None] = lambda task: None,
    ) -> Runner:
        run, timed = object(), pace.measured.sources()

        def perform(tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
            nonlocal timed
            waiting = tasks
            with closing(host().perform(tasks)) as batches:
                for batch in batches:
                    if batch.readings:
                        waiting = after_parts(waiting, len(batch.readings))
                    if waiting:
                        working_on(waiting[0])
                    yield batch
                    if is_stopped():
                        raise Stopped
                    if batch.timing and pace.measured.sources() != timed:
                        # The run was let in before this had been timed, so its length was not known.
                        timed = pace.measured.sources()
                        host().check_time(time_estimates.seconds(tasks))

        @contextmanager
        def turn() -> Iterator[Callable[[], bool]]:
            with model_queue().turn(self.client, is_stopped, tell, run) as is_our_turn:
                joined()
                yield is_our_turn

        @contextmanager
        def at_service(requests: Requests) -> Iterator[None]:
            with model_queue().counted(self.client, run), host().budget.spent_on(requests):
                yield

        return replace(
            host().runner(self.private),
            perform=perform,
            turn=turn,
            at_service=at_service,
            keep=frozenset(keep),
            announce=announce,
            is_stopped=is_stopped,
        )

    def start(self, runner: Runner) -> Job:
        try:
            with Purchases(is_a_visitors=True, is_stopped=runner.is_stopped) as purchases:
                yield from self._checked_job(replace(runner, purchases=purchases))
        finally:
            memory.give_back()

    def _checked_job(self, runner: Runner) -> Job:
        """Every job starts here, so this is where its models and files are checked."""
        if not COMMANDS[self.command].on_page:
            raise DepictedError(f"This app does not offer “{self.command}”; run it on the command line.")
        if not COMMANDS[self.command].has_own_folder:
            check_uploaded(self.command, self.options)
            yield from fitted_job(self.command, host().with_own_models(self.command, self.options), runner)
            return
        folder = self.new_path()
        try:
            yield from fitted_job(self.command, studies.staged(self.options, folder), runner)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def with_count(self, count: int) -> "JobRequest":
        return replace(self, options={**self.options, "n": count})

    def count_that_fits(self, refusal: quota.OverQuota, runner: Runner) -> int | None:
        if refusal.left is None or "n" not in COMMANDS[self.command].request.model_fields:
            return None
        return quota.largest_count(
            lambda count, trial: self.with_count(count).start(trial), runner, refusal.left
        )
