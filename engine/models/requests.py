"""A run's requests to a service. They go side by side, and each picture is on disk as soon as it has come."""

import itertools
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..core.files import check_writable
from ..errors import ServiceError, Stopped
from ..inputs import lookalikes
from . import registry
from .generators.services.base import PictureFailed, Reply, Service
from .image_request import ImageRequest
from .keys import purchase_key
from .picture_folder import PictureFolder, ServiceTexts, png_with
from .purchases import Purchases
from .readings import Excluded
from .tasks import Drawing
from .threads import HEARTBEAT

MAX_TAKEN = 64
FAILURES_IN_A_ROW = 5
"""So many pictures that a service did not draw are its fault, or the prompt's, and end the run."""
PATIENCE = 60
"""Seconds that a visitor's run waits for the pictures that a stopped one had asked for."""


@dataclass(frozen=True)
class Slot:
    """One picture to ask for, and where it goes."""

    task: Drawing
    image: ImageRequest
    key: str
    shelf: PictureFolder
    folder: PictureFolder
    """The study's or the command's own folder. A run that has none uses its shelf."""

    @property
    def number(self) -> int:
        return self.image.seed

    @property
    def file(self) -> Path:
        return self.folder.file(self.number)

    def save(self, picture: bytes | Excluded) -> None:
        self.folder.save(self.number, picture)
        # The run needs only its own copy, so a store that is full does not end it.
        with suppress(OSError):
            self.shelf.save(self.number, picture)

    def forget_failure(self) -> None:
        for folder in (self.folder, self.shelf):
            with suppress(OSError):
                folder.file(self.number, "failed").unlink()


def _slots(drawings: Sequence[Drawing], address: str, purchases: Purchases) -> Iterator[Slot]:
    asked = Counter[tuple[str, int]]()
    for task in drawings:
        for image in task.parts:
            # With no seed, the same request twice is two samples.
            copy = 0 if task.generation.seeded else asked[image.prompt, image.seed]
            asked[image.prompt, image.seed] += 1
            key = purchase_key(task.generation, image.prompt, address, copy)
            folder = task.folder or (purchases.kept_in or purchases.shelf) / key
            yield Slot(task, image, key, PictureFolder(purchases.shelf / key), PictureFolder(folder))


def _to_save(reply: Reply, image: ImageRequest) -> bytes | Excluded:
    if isinstance(reply.picture, Excluded):
        return reply.picture
    if lookalikes.is_blank(reply.picture):
        return Excluded("blank")
    is_revised = isinstance(reply.revised_prompt, str) and reply.revised_prompt != image.prompt
    return png_with(reply.picture, ServiceTexts(reply.revised_prompt if is_revised else None, reply.snapshot))


class Requests:
    """Nothing is sent before `start`, or after the `with` block. All the drawings are for one service."""

    def __init__(
        self,
        drawings: Sequence[Drawing],
        purchases: Purchases,
        is_stopped: Callable[[], bool],
        together: int,
    ) -> None:
        """`together` is how many pictures are worth a call to the models."""
        self.generator = drawings[0].generation.model.name
        service = registry.generator(self.generator)
        assert isinstance(service, Service)
        self._service, self._is_stopped, self._together = service, is_stopped, together
        self._purchases = purchases
        self._slots = list(_slots(drawings, service.address, purchases))
        self._has_own_folder = self._slots[0].folder != self._slots[0].shelf
        self._arrived = {slot.file for slot in self._slots if slot.folder.has(slot.number)}
        kept = (slot for slot in self._slots if slot.file in self._arrived and slot.file.exists())
        self._snapshot = next((slot.folder.service_texts(slot.number).snapshot for slot in kept), None)
        in_a_study = len(self._arrived) if drawings[0].folder else 0
        self._take_what_was_left()
        self.count, self.at_hand = len(self._lacking()), len(self._arrived) - in_a_study
        self._unsent = deque[int]()
        self._changed = threading.Condition()
        self._taken = self._wanted = self._sent = 0
        self._failed_in_a_row: list[Slot] = []
        self._is_closed = self._is_stale = False
        self._failure: Exception | None = None

    def _lacking(self) -> list[int]:
        """Give the index of the first slot for each file that has not arrived."""
        first_places = {slot.file: index for index, slot in reversed(list(enumerate(self._slots)))}
        return sorted(first_places[file] for file in first_places.keys() - self._arrived)

    def _take_what_was_left(self) -> None:
        by_key = defaultdict(list)
        for slot in self._slots:
            by_key[slot.key].append(slot)
        # A run with a folder of its own can do without the store.
        with (
            suppress(OSError) if self._has_own_folder else nullcontext(),
            self._purchases.left_by_others(by_key) as folders,
        ):
            for left in map(PictureFolder, folders):
                found = [(left.held(slot.number), slot) for slot in by_key[left.path.name]]
                for file in {file for file, slot in found if file and self._adopt(left, slot)}:
                    file.unlink()

    def _adopt(self, left: PictureFolder, slot: Slot) -> bool:
        """Make a picture this run's, unless it has another for that place, or began with another snapshot."""
        picture, snapshot = left.read(slot.number), left.service_texts(slot.number).snapshot
        if slot.file in self._arrived and slot.folder.read(slot.number) != picture:
            return False
        if not self._is_of_one_snapshot(snapshot):
            return False
        slot.save(picture)
        self._arrived.add(slot.file)
        return True

    def __enter__(self) -> Self:
        return self

    @property
    def unsent(self) -> int:
        return self.count - self._sent

    def start(self) -> None:
        if self._purchases.is_a_visitors:
            self._wait_for_stopped_runs()
        self._unsent.extend(self._lacking())
        for folder in {self._slots[index].folder.path for index in self._unsent}:
            check_writable(folder)
        for _ in range(min(self._service.at_once, self.count)):
            threading.Thread(target=self._send, daemon=True).start()

    def _wait_for_stopped_runs(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while self._purchases.is_still_to_be_left() and time.monotonic() < deadline:
            if self._is_stopped():
                raise Stopped
            time.sleep(HEARTBEAT)
        self._take_what_was_left()

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            # What is under way has been paid for. A server outlives its runs, so only a command must wait for it.
            self._changed.wait_for(lambda: self._purchases.is_a_visitors or not self._purchases.under_way)
        # No later picture has shown that the service was working, so the next run asks for these again.
        for slot in self._failed_in_a_row if self._failure else ():
            slot.forget_failure()
        if self._is_stale:
            # The service can add nothing to these pictures, so every run that took them would fail too.
            self._purchases.clear()

    def take(self) -> list[Slot]:
        """The next pictures of one drawing, in order, or none at the end. It waits for them."""
        first = self._taken
        upcoming = self._slots[first : first + MAX_TAKEN]
        own = [slot for slot in upcoming if slot.task is upcoming[0].task]
        with self._changed:
            self._wanted = first + max(self._service.at_once, self._together)
            self._changed.notify_all()
            while True:
                ready = len(list(itertools.takewhile(lambda slot: slot.file in self._arrived, own)))
                is_over = self._failure and not self._purchases.under_way
                if self._is_stopped():
                    raise Stopped
                if ready >= min(self._together, len(own)) or (ready and is_over):
                    self._taken += ready
                    return own[:ready]
                if self._failure and is_over:
                    raise self._failure
                self._changed.wait(HEARTBEAT)

    def _is_halted(self) -> bool:
        return self._is_closed or self._failure is not None or self._is_stopped()

    def _next(self) -> int | None:
        with self._changed:
            while self._unsent and not self._is_halted():
                index = self._unsent[0]
                # Whoever watches may stop at any picture, so only the next few are asked for.
                if index < self._wanted or not self._slots[index].task.watched:
                    self._purchases.under_way += 1
                    self._sent += 1
                    return self._unsent.popleft()
                self._changed.wait()
        return None

    def _is_of_one_snapshot(self, snapshot: str | None) -> bool:
        self._snapshot = self._snapshot or snapshot
        return snapshot in (None, self._snapshot)

    def _keep(self, slot: Slot, picture: bytes | Excluded, snapshot: str | None) -> None:
        if not self._is_of_one_snapshot(snapshot or None):
            self._is_stale = True
            raise ServiceError(
                f"“{self.generator}” now draws with {snapshot}, and this run began with {self._snapshot}; run it again, in a new folder if it has one."
            )
        if self._is_closed and self._purchases.is_a_visitors:
            # The folder of a visitor's study has gone with its run.
            slot.shelf.save(slot.number, picture)
        else:
            slot.save(picture)
            self._arrived.add(slot.file)

    def _ask(self, slot: Slot) -> Reply:
        """A picture that fails in every try is set aside, since its seed would stop each later run too."""
        try:
            reply = self._service.ask(slot.task.generation, slot.image, self._is_halted)
        except PictureFailed:
            with self._changed:
                self._failed_in_a_row.append(slot)
                if len(self._failed_in_a_row) >= min(FAILURES_IN_A_ROW, len(self._slots)):
                    raise
                if not slot.task.watched:
                    self._ask_next_for_another_prompt(slot.image.prompt)
            return Reply(Excluded("failed"))
        with self._changed:
            self._failed_in_a_row.clear()
        return reply

    def _ask_next_for_another_prompt(self, prompt: str) -> None:
        """If that one is drawn, the service works, and a study need not end at a prompt that it never draws."""
        others = (index for index in self._unsent if self._slots[index].image.prompt != prompt)
        if (index := next(others, None)) is not None:
            self._unsent.remove(index)
            self._unsent.appendleft(index)

    def _send(self) -> None:
        while (index := self._next()) is not None:
            slot = self._slots[index]
            try:
                reply = self._ask(slot)
                picture = _to_save(reply, slot.image)
                with self._changed:
                    self._keep(slot, picture, reply.snapshot)
            except Exception as error:  # The reader raises it.
                with self._changed:
                    self._failure = self._failure or error
            finally:
                with self._changed:
                    self._purchases.under_way -= 1
                    self._changed.notify_all()
