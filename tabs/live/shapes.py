"""What the page's scripts send to each route. Anything else is refused, so any later error is a bug of ours."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class FromVisit(TypedDict):
    visit: str
    known: NotRequired[str]


class Restore(FromVisit):
    panel: str
    copies: list[str]
    shown: NotRequired[str | None]
    running: NotRequired[bool | None]


class Sync(FromVisit):
    have: dict[str, dict[str, int]]
    wait: NotRequired[bool]


class OfResult(FromVisit):
    panel: str
    id: NotRequired[str | None]


class OfPicture(TypedDict):
    value: Any
    index: int


class Act(OfResult):
    action: str
    value: NotRequired[Any]
    index: NotRequired[int]
    several: NotRequired[list[OfPicture]]


class OfDownload(OfResult):
    form: str
    figure: NotRequired[str]


class OfZone(FromVisit):
    zone: str


class Listing(OfZone):
    remove: NotRequired[str | None]
    had_file: NotRequired[bool]


class OfUpload(OfZone):
    name: str
    zip: NotRequired[bool]
    size: NotRequired[int]


class Thumbnail(OfZone):
    id: str
