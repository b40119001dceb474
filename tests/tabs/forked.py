"""Runs each job as ZeroGPU would, in a forked worker with everything pickled, and names those that match."""

import multiprocessing
import pickle
import sys

import gradio as gr

from engine import api
from engine.errors import DepictedError
from engine.jobs.backend import Backend
from engine.results.store import MemoryShelf
from tabs import gpu

task, calls = gpu.on_gpu, []


def in_a_worker(tasks):
    calls.append(gpu.duration(tasks))
    fork = multiprocessing.get_context("fork")
    ours, theirs = fork.Pipe()

    def serve(packed):
        try:
            for batch in task(pickle.loads(packed)):
                theirs.send(batch)
            theirs.send(None)
        except Exception as error:
            theirs.send(error if isinstance(error, gr.Error) else gr.Error("", title="ZeroGPU worker error"))

    fork.Process(target=serve, args=(pickle.dumps(tasks),), daemon=True).start()
    while (batch := ours.recv()) is not None:
        if isinstance(batch, Exception):
            raise batch
        yield batch


def run(job, options, **backend):
    shelf = MemoryShelf(10)
    *_, last = api.start(job, options, Backend(shelf, shelf, shelf, **backend))
    return last.result("done")


if __name__ == "__main__":
    gpu.on_gpu, (encoder, folder) = in_a_worker, sys.argv[1:]
    made = {"generator": "practice", "encoder": encoder, "steps": 3, "n": 2}
    jobs = {
        "audit": {"prompt": "a nurse", "balance": True, **made},
        "label": {"images": folder, "encoder": encoder},
        "compare": {"x": folder, "y_prompt": "a nurse", "mcas": True, **made},
        "probe": {"sentences": "So ___ left."},
        "slider": {"prompt": "a nurse", **made},
    }
    for name, given in jobs.items():
        calls.clear()
        if run(name, given, perform=gpu.perform) == run(name, given) and len(calls) == 1:
            print(name)
    try:
        run("audit", jobs["audit"] | {"sampler": "euler-a"}, perform=gpu.perform)
    except DepictedError as error:
        print("error" * ("try another sampler" in str(error)))
