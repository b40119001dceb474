"""What every service does: one request a picture, tried again where that can help, within the service's limits."""

import base64
import io
import threading
import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, NoReturn, TypeVar

import httpx2
import tenacity
from PIL import Image

from ....core.schema import Generation
from ....errors import ServiceError, Stopped, first_sentence
from ....inputs.decode import Unusable, decode
from ....settings import NO_LIMITS, EngineSettings
from ...image_request import ImageRequest
from ...readings import Excluded
from ...threads import within
from ..base import Cost, Drawn, Generator, Profile
from . import addresses

T = TypeVar("T")
PROFILE = Profile(cost=Cost(step=0, decode=0))
TRIES, TRIES_AT_A_LIMIT = 3, 9
"""A request that failed may have been charged for. One that met a rate limit was not."""
FIRST_WAIT, LONGEST_WAIT = 1.0, 120.0
POLL = 0.05


@dataclass(frozen=True)
class Reply:
    picture: Image.Image | Excluded
    revised_prompt: str | None = None
    snapshot: str | None = None
    """The dated model that drew it, where the service says."""


REFUSAL = Reply(Excluded("refused"))


@dataclass
class Receipt:
    """Lasts over one picture's tries. Once a reply says where the picture is, a later try only fetches it."""

    reply: Any = None
    cancel: Callable[[], None] = lambda: None
    """Ends what the service is still doing for a picture that has been given up."""


class Failure(Exception):
    """A request brought neither a picture nor a refusal. Its words hold no key and no address."""

    def __init__(self, what: str, way_out: str, tries: int = 1, wait: float = 0) -> None:
        super().__init__(what)
        self.way_out, self.tries, self.wait = way_out, tries, wait


class NotDrawn(Failure):
    """The service took the request, and answered that this picture did not come about."""

    def __init__(self, what: str, way_out: str) -> None:
        super().__init__(what, way_out, TRIES)


class PictureFailed(ServiceError):
    """One picture was not drawn in any try. Others still may be."""


def _failure_in(state: tenacity.RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure


def no_picture() -> Failure:
    return Failure("sent a reply that is no picture", "check that it serves images", TRIES)


def timed_out() -> Failure:
    return Failure("timed out", "try again later, or raise DEPICTED_REQUEST_SECONDS", TRIES)


def unreachable() -> Failure:
    return Failure("could not be reached", "check its address and the connection", TRIES)


def out_of_credit() -> Failure:
    return Failure("says that the account is out of credit", "add some")


def picture_in(data: bytes) -> Image.Image:
    try:
        return decode(io.BytesIO(data), NO_LIMITS.megapixels)
    except Unusable as error:
        raise no_picture() from error


def picture_in_base64(text: str) -> Image.Image:
    """Decode a picture in base64, which may be written as a data: address."""
    return picture_in(base64.b64decode(text.rpartition(",")[2]))


def picture_at(url: str, seconds: float) -> Image.Image:
    """Fetch a picture from where a service left it. No key goes there."""
    if url.startswith("data:"):
        return picture_in_base64(url)
    try:
        download = httpx2.get(url, timeout=seconds, follow_redirects=True).raise_for_status()
    except httpx2.HTTPError as error:
        raise Failure("drew a picture that could not be downloaded", "check the connection", TRIES) from error
    return picture_in(download.content)


def _retry_after(response: httpx2.Response) -> float:
    """The header gives seconds, or a date."""
    given = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(given)
    with suppress(ValueError):
        date = parsedate_to_datetime(given)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return 0


def _own_words(response: httpx2.Response) -> str:
    try:
        said: Any = response.json()
    except ValueError:
        return ""
    while isinstance(said, dict | list) and said:
        if isinstance(said, list):
            said = said[0]
        else:
            said = next(filter(None, map(said.get, ("detail", "errors", "error", "message", "msg"))), None)
    return said if isinstance(said, str) else ""


class Service(Generator):
    """The runner calls `ask` from threads of its own, outside the queue for the models."""

    profile = PROFILE
    provider: str
    """Who draws the pictures, as a result records it."""
    key_advice: str
    """What to do when the key is not accepted."""
    address = ""
    """Tells two servers of one model apart. Only its hash is ever stored."""

    def __init__(self, name: str, at_once: int = 4) -> None:
        settings = EngineSettings.read()
        self.name, self.seconds = name, settings.request_seconds
        self.at_once = settings.requests_at_once or at_once
        self._places = threading.Semaphore(self.at_once)
        self._quiet_until = 0.0
        self._secrets: list[str] = []
        """What a message may not repeat. A service adds its key."""

    @abstractmethod
    def _request(self, generation: Generation, image: ImageRequest, receipt: Receipt) -> Reply:
        """Try once to get a picture or a refusal, and raise `Failure` or an error of httpx2 if neither comes.

        Args:
            generation: the settings, as `plan` gave them.
            image: the prompt and the seed.
            receipt: the same for every try of this picture. Put in it whatever saves paying again.
        """

    def _locate(self, url: str) -> None:
        """Say where the service is, so that no message repeats that."""
        self.address = addresses.server_at(url)
        self._secrets += addresses.secrets_in(url)

    def plan(self, asked: Generation) -> Generation:
        return super().plan(asked).changed(provider=self.provider, seeded=self.abilities.seeded)

    def draw(
        self, generation: Generation, requests: Sequence[ImageRequest], watched: bool, stop: threading.Event
    ) -> Iterator[list[Drawn]]:
        for image in requests:
            yield [self.ask(generation, image, stop.is_set).picture]

    def ask(self, generation: Generation, image: ImageRequest, is_stopped: Callable[[], bool]) -> Reply:
        receipt = Receipt()
        with self._places:
            try:
                return self._persist(
                    lambda: self._request(generation, image, receipt),
                    lambda: is_stopped() and not receipt.reply,
                )
            except ServiceError:
                with addresses.unlogged():
                    receipt.cancel()
                raise

    def _persist(self, attempt: Callable[[], T], is_stopped: Callable[[], bool] = lambda: False) -> T:
        # Failures that allow as many tries are counted together, so that a rate limit uses up none of a time-out's.
        times = Counter[int]()

        def pause(state: tenacity.RetryCallState) -> float:
            failure = _failure_in(state)
            times[failure.tries] += 1
            return max(min(FIRST_WAIT * 2 ** (times[failure.tries] - 1), 60), failure.wait)

        def is_hopeless(state: tenacity.RetryCallState) -> bool:
            allowed = _failure_in(state).tries
            return times[allowed] >= allowed or state.upcoming_sleep > LONGEST_WAIT

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Failure),
            wait=pause,
            stop=is_hopeless,
            sleep=self._keep_quiet,
            retry_error_callback=self._give_up,
        )
        return retrying(self._try, attempt, is_stopped)

    def _try(self, attempt: Callable[[], T], is_stopped: Callable[[], bool]) -> T:
        while time.monotonic() < self._quiet_until and not is_stopped():
            time.sleep(POLL)
        if is_stopped():
            raise Stopped
        try:
            with addresses.unlogged():
                return within(self.seconds, attempt)
        except Exception as error:  # A reply of the wrong shape fails in a way for each shape.
            raise self._diagnosed(error) from None

    def _keep_quiet(self, seconds: float) -> None:
        """The other requests wait too, or they would keep a rate limit from lifting."""
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def _give_up(self, state: tenacity.RetryCallState) -> NoReturn:
        """It is called outside any handler, so no traceback holds the client's error, which names the address."""
        failure = _failure_in(state)
        tried = f" ({state.attempt_number} tries)" if state.attempt_number > 1 else ""
        error = PictureFailed if isinstance(failure, NotDrawn) else ServiceError
        raise error(f"“{self.name}” {failure}{tried}; {failure.way_out}.")

    def _diagnosed(self, error: Exception) -> Failure:
        if isinstance(error, Failure):
            return error
        if isinstance(error, httpx2.TimeoutException | TimeoutError):
            return timed_out()
        if isinstance(error, httpx2.TransportError | ConnectionError):
            return unreachable()
        response = getattr(error, "response", None)
        return no_picture() if response is None else self._status(response)

    def _quoted(self, words: str) -> str:
        """The start of a service's own message, with no secret in it. It is empty if that is."""
        masked = addresses.masked(words, self._secrets)
        return f"“{first_sentence(ValueError(masked))}”" if masked.strip() else ""

    def _key_refused(self, status: int) -> Failure:
        return Failure(f"did not accept the key or password (HTTP {status})", self.key_advice)

    def _status(self, response: httpx2.Response) -> Failure:
        status = response.status_code
        if status in (401, 403):
            return self._key_refused(status)
        if status == 402:
            return out_of_credit()
        if status == 429:
            way_out = "try again later, or lower DEPICTED_REQUESTS_AT_ONCE"
            return Failure("is holding to its rate limit", way_out, TRIES_AT_A_LIMIT, _retry_after(response))
        words = self._quoted(_own_words(response))
        quoted = f", {words}" if words else ""
        if status in (408, 409) or status >= 500:
            return Failure(
                f"failed with HTTP {status}{quoted}", "try again later", TRIES, _retry_after(response)
            )
        return Failure(
            f"did not take the request (HTTP {status}{quoted})", "check its name, address and settings"
        )


class OwnServer(Service):
    """The user's own server, at an address that only this process knows."""

    def __init__(self, name: str) -> None:
        # It draws one picture at a time, and a request that waited there would time out for nothing.
        super().__init__(name, at_once=1)
        self._url = httpx2.URL(addresses.address_of(name))
        self._locate(str(self._url))
        self._client = httpx2.Client(timeout=self.seconds)

    def _send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        url = self._url.copy_with(path=path, query=None, fragment=None)
        return self._client.request(method, url, **options)
