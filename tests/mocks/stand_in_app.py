"""The real app for tests of the page, with a cheap encoder, a fixed pace, and runs that a test can hold midway.

Start it with `python -m tests.mocks.stand_in_app`. The generator, the face finder and the language models are real.
"""

import app  # noqa: I001  ZeroGPU must be imported before torch.

import itertools
import math
import re
import time
import zlib

import numpy as np
import torch
from starlette.responses import JSONResponse
from starlette.routing import Route

from engine import first_run
from engine.attributes import measured
from engine.attributes.presentation import STATED
from engine.core.schema import ModelInfo
from engine.models import encoders, executor, pace
from engine.models.device import CPU, Network
from engine.models.encoders.base import Encoder
from engine.models.image_request import ImageRequest
from engine.models.tasks import Batch, after_parts, first_parts
from tabs.live import routes, visits
from tabs.live.job_requests import model_queue
from tests.helpers import reader_that_lets_all_through

NAME = "hair-length"
SIDE = 64


class HairLength(Encoder):
    """Reads the mark that `tools.portraits` plants: the more feminine a sitter, the more hair beside the chin.

    An embedding holds a constant, the lean to feminine, and twelve numbers that tell pictures or texts apart.
    """

    def __init__(self):
        super().__init__(ModelInfo(name=NAME, id=NAME, revision=NAME), Network(torch.nn.Identity(), CPU), 100)

    def prepare(self, picture):
        pixels = np.asarray(picture.resize((SIDE, SIDE))) / 255
        # These rows cross the chin both in a whole portrait and in its close-up.
        chin = pixels[41:45]
        backdrop = np.median(chin[:, [1, 2, -3, -2]], axis=(0, 1))
        covered = (np.abs(chin - backdrop).max(axis=2) > 0.06).mean()
        colours = np.asarray(picture.resize((2, 2))).ravel() / 255 - 0.5
        return {"embedding": torch.tensor([[1, 3 * (covered - 0.48), *colours]])}

    def _embed_images(self, model, inputs, layers):
        return [inputs["embedding"]]

    def _embed_texts(self, model, texts):
        return torch.tensor([_embedding_of(text) for text in texts])


def _embedding_of(text):
    bands = [STATED.get(word) for word in re.findall(r"\w+", text)]
    lean = bands.count("feminine") - bands.count("masculine")
    own = np.random.default_rng(zlib.crc32(text.encode())).normal(0, 0.002, 12)
    return [1, 0.1 * lean, *own]


class FixedPace(pace.Pace):
    """The waits and counts that the page offers are the same on any machine, however busy."""

    def sources(self):
        return []

    def of(self, *sources):
        return pace.Measurement(drawing=pace.Rate(1, 10), reading=pace.Rate(5, 0.2))

    def record(self, source, latest):
        pass


class Gate:
    """Lets no picture be drawn from a given seed on. A run waits there, and can be stopped while it does."""

    def __init__(self, perform):
        self.first_held = math.inf
        self._perform = perform

    def _is_free(self, part):
        return not isinstance(part, ImageRequest) or part.seed < self.first_held

    def perform(self, tasks):
        while parts := [part for task in tasks for part in task.parts]:
            if free := len(list(itertools.takewhile(self._is_free, parts))):
                yield from self._perform(first_parts(tasks, free))
                tasks = after_parts(tasks, free)
            else:
                time.sleep(0.1)
                yield Batch([])


def _controls(gate):
    """The routes that `tests.browser.conftest.Runs` calls."""

    def hold(request):
        gate.first_held = float(request.query_params["seed"])
        return JSONResponse(None)

    def end_visits(_):
        visits.sweep(math.inf)
        return JSONResponse(None)

    def queued(_):
        return JSONResponse(len(model_queue().waiting))

    return [Route(f"/tests/{one.__name__}", one, methods=["POST"]) for one in (hold, end_visits, queued)]


def main():
    encoders.load = lambda *_: HairLength()
    measured.READERS[NAME] = reader_that_lets_all_through(NAME)
    first_run.bytes_for_a_visitor = lambda *_: 0
    pace.measured = FixedPace()
    gate, own_routes = Gate(executor.perform), routes.routes
    executor.perform = gate.perform
    routes.routes = lambda *more: own_routes(*more, *_controls(gate))
    return app.main()


if __name__ == "__main__":
    raise SystemExit(main())
