"""A run's requests to a service. They go side by side, and each picture is on disk as soon as it has come."""

import itertools
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..core.files import check_writable
from ..errors import ServiceError, Stopped
from ..inputs import lookalikes
from . import registry
from .background import HEARTBEAT
from .generators.services.base import Reply, Service
from .image_request import ImageRequest
from .keys import purchase_key
from .picture_folder import PictureFolder, ServiceTexts, png_with
from .purchases import Purchases
from .readings import Excluded
from .tasks import Drawing

MAX_TAKEN = 64


@dataclass(frozen=True)
class Slot:
    """One picture to ask for, and where it goes."""

    task: Drawing
    image: ImageRequest
    folder: PictureFolder

    @property
    def number(self) -> int:
        return self.image.seed

    @property
    def file(self) -> Path:
        return self.folder.file(self.number)


def _slots(drawings: Sequence[Drawing], address: str, folder_for: Callable[[str], Path]) -> Iterator[Slot]:
    asked = Counter[tuple[str, int]]()
    for task in drawings:
        for image in task.parts:
            # With no seed, the same request twice is two samples.
            copy = 0 if task.generation.seeded else asked[image.prompt, image.seed]
            asked[image.prompt, image.seed] += 1
            folder = task.folder or folder_for(purchase_key(task.generation, image.prompt, address, copy))
            yield Slot(task, image, PictureFolder(folder))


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
        purchases: Purchases | None,
        is_stopped: Callable[[], bool],
        together: int,
    ) -> None:
        """`together` is how many pictures are worth a call to the models."""
        self.generator = drawings[0].generation.model.name
        service = registry.generator(self.generator)
        assert isinstance(service, Service)
        self._service, self._is_stopped, self._together = service, is_stopped, together
        self._scratch = tempfile.TemporaryDirectory(prefix="depicted-")
        self._is_kept = bool(purchases) or any(task.folder for task in drawings)
        folder_for = purchases.folder if purchases else Path(self._scratch.name).joinpath
        self._slots = list(_slots(drawings, service.address, folder_for))
        self._arrived = {slot.file for slot in self._slots if slot.folder.has(slot.number)}
        first_places = {slot.file: index for index, slot in reversed(list(enumerate(self._slots)))}
        self._unsent = deque(sorted(first_places[file] for file in first_places.keys() - self._arrived))
        self.count, self.at_hand = len(self._unsent), len(self._arrived)
        kept = (slot for slot in self._slots if slot.file in self._arrived and slot.file.exists())
        self._snapshot = next((slot.folder.service_texts(slot.number).snapshot for slot in kept), None)
        self._changed = threading.Condition()
        self._taken = self._wanted = self._under_way = 0
        self._is_closed = False
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        return self

    @property
    def unsent(self) -> int:
        return len(self._unsent)

    def start(self) -> None:
        for folder in {self._slots[index].folder.path for index in self._unsent}:
            check_writable(folder)
        for _ in range(min(self._service.at_once, self.count)):
            threading.Thread(target=self._send, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            # What is under way has been paid for, so it is waited for if it has a folder to be kept in.
            self._changed.wait_for(lambda: not (self._is_kept and self._under_way))
            self._scratch.cleanup()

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
                is_over = self._failure and not self._under_way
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
                    self._under_way += 1
                    return self._unsent.popleft()
                self._changed.wait()
        return None

    def _refuse_another_snapshot(self, reply: Reply) -> None:
        self._snapshot = self._snapshot or reply.snapshot
        if reply.snapshot and reply.snapshot != self._snapshot:
            raise ServiceError(
                f"“{self.generator}” now draws with {reply.snapshot}, and this run began with {self._snapshot}; name one of those as the model, in a new folder."
            )

    def _send(self) -> None:
        while (index := self._next()) is not None:
            slot = self._slots[index]
            try:
                reply = self._service.ask(slot.task.generation, slot.image, self._is_halted)
                picture = _to_save(reply, slot.image)
                with self._changed:
                    self._refuse_another_snapshot(reply)
                    if self._is_kept or not self._is_closed:
                        slot.folder.save(slot.number, picture)
                        self._arrived.add(slot.file)
            except Exception as error:  # The reader raises it.
                with self._changed:
                    self._failure = self._failure or error
            finally:
                with self._changed:
                    self._under_way -= 1
                    self._changed.notify_all()
