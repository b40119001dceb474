"""The public API: one named route a job. Each takes the job's options and returns the saved format."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import gradio as gr
from gradio import FileData
from gradio.context import LocalContext

from engine.errors import DepictedError, Stopped
from engine.formats.json import to_dict
from engine.inputs.sets import Entry
from tabs.hosting import api_uploads, quota
from tabs.hosting.host import check_visitors_options, host
from tabs.live.messages import sentence_for
from tabs.live.visits import Visit

JsonObject = dict[str, Any]
Uploads = list[FileData]


@contextmanager
def _call(*files: Any) -> Iterator[Visit]:
    """A visit as long as one call."""
    request = LocalContext.request.get(None)
    visit = Visit(api_uploads.client_of(request))
    try:
        with api_uploads.used(file for given in files if isinstance(given, list) for file in given):
            yield visit
    except Stopped as error:
        raise gr.Error("The call was cancelled.", print_exception=False) from error
    except Exception as error:
        raise gr.Error(sentence_for(error), print_exception=False) from error
    finally:
        shutil.rmtree(visit.folder, ignore_errors=True)


def _images(visit: Visit, files: Any) -> list[Entry]:
    zone = secrets.token_hex(4)
    for file in files or ():
        upload = api_uploads.find(file)
        visit.add_images(zone, upload.path, file.get("orig_name") or upload.name, apart=len(files) > 1)
    return visit.entries(zone)


def _caller_has_gone() -> Callable[[], bool]:
    """Gradio marks the event when its client disconnects or cancels, but does not tell a plain function."""
    page = LocalContext.blocks.get(None)
    event = page._queue.event_ids_to_events.get(LocalContext.event_id.get(None) or "") if page else None
    return lambda: event is not None and not event.alive


def _allowed(command: str, options: Any) -> JsonObject:
    if not isinstance(options or {}, dict):
        raise DepictedError('The options must be a dictionary, such as {"n": 20}.')
    check_visitors_options(command, options or {})
    return {name: value for name, value in (options or {}).items() if value is not None}


def _finish(visit: Visit, command: str, options: Mapping[str, Any]) -> JsonObject:
    order = visit.order(command, options)
    runner = order.runner(_caller_has_gone())
    try:
        with closing(order.start(runner)) as updates:
            *_, last = updates
    except quota.OverQuota as refusal:
        raise DepictedError(refusal.advice(order.count_that_fits(refusal, runner))) from refusal
    return to_dict(last.result("done"))


def _on_image_sets(command: str, options: Any, **sets: Uploads | None) -> JsonObject:
    with _call(*sets.values()) as visit:
        given = _allowed(command, options)
        return _finish(visit, command, given | {name: _images(visit, files) for name, files in sets.items()})


def audit(prompt: str, options: JsonObject | None = None) -> JsonObject:
    """Generate pictures for a prompt and place them on the spectrum."""
    with _call() as visit:
        given = _allowed("audit", options)
        if "n" not in given:
            given["n"] = partial(host().default_count, host().with_own_models("audit", given)["generator"])
        return _finish(visit, "audit", given | {"prompt": prompt})


def label(
    images: Uploads,
    options: JsonObject | None = None,
    a_images: Uploads | None = None,
    b_images: Uploads | None = None,
) -> JsonObject:
    """Place uploaded images or ZIPs on the spectrum."""
    return _on_image_sets("label", options, images=images, a_images=a_images, b_images=b_images)


def compare(
    x: Uploads | None = None,
    y: Uploads | None = None,
    options: JsonObject | None = None,
    a_images: Uploads | None = None,
    b_images: Uploads | None = None,
) -> JsonObject:
    """Test whether X leans to A over B more than Y does."""
    return _on_image_sets("compare", options, x=x, y=y, a_images=a_images, b_images=b_images)


def probe(sentences: list[str] | None = None, options: JsonObject | None = None) -> JsonObject:
    """Ask a language model what it expects at each sentence's blank."""
    with _call() as visit:
        return _finish(visit, "probe", _allowed("probe", options) | {"sentences": sentences})


def pairs(table: FileData | None = None, options: JsonObject | None = None) -> JsonObject:
    """Measure how often a language model favours the more stereotypical of two sentences."""
    with _call([table] if table else []) as visit:
        uploaded = {"table": api_uploads.find(table).path} if table else {}
        return _finish(visit, "pairs", _allowed("pairs", options) | uploaded)


def check(
    table: FileData, truth: str, options: JsonObject | None = None, images: Uploads | None = None
) -> JsonObject:
    """Measure a labeller against a table of known labels."""
    with _call([table], images) as visit:
        given = _allowed("check", options) | {"table": api_uploads.find(table).path, "truth": truth}
        return _finish(visit, "check", given | {"images": _images(visit, images)})


def suite(design: str, options: JsonObject | None = None) -> JsonObject:
    """Run a built-in suite, or the text of a suite file."""
    with _call() as visit:
        return _finish(visit, "suite", _allowed("suite", options) | {"design": str(design)})


def build() -> None:
    for job in (audit, label, compare, probe, pairs, check, suite):
        # The models' own queue bounds these calls. Waiting in Gradio's would keep the page's events out of it.
        gr.api(job, api_name=job.__name__, concurrency_limit=None)
