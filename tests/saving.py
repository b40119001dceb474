"""Runs that save into folders, and ways to look at what they left."""

import contextlib
import csv
import io
import json
import os
import threading

import depicted
from engine import jobs

QUICK = {"generator": "practice", "steps": 2, "reader": "none", "whole_picture": True}


def sheet_rows(result, **options):
    return list(csv.DictReader(io.StringIO(depicted.review(result, **options))))


def written(path, rows, columns=("name", "label", "digest")):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled_sheet(result, path, size=2, label="androgynous"):
    return written(path, [row | {"label": label} for row in sheet_rows(result, sample=size)])


def shown_in(report):
    """The ids of the pictures in a report's text."""
    return set(json.loads("[" + report.rpartition(").show(")[2].rpartition(");")[0] + "]")[1])


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def dated(folder):
    return sorted(folder.glob("20*"))


def interrupted(command, options, out, after=1):
    def press_ctrl_c(update):
        if update.done >= after:
            raise KeyboardInterrupt

    return jobs.run(command, options, out, press_ctrl_c, stoppable=True)


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(write, monkeypatch):
    """From this renaming or removal on, the command changes nothing on disk. Requests under way still arrive."""
    left = [write]

    def dying(call):
        def guarded(*arguments, **options):
            if threading.current_thread() is threading.main_thread():
                left[0] -= 1
                # The system itself lets go of a dead process's lock.
                if left[0] < 0 and "._lock" not in str(arguments[0]):
                    raise Killed
            return call(*arguments, **options)

        return guarded

    with monkeypatch.context() as patch, contextlib.suppress(Killed):
        for name in ("replace", "unlink"):
            patch.setattr(os, name, dying(getattr(os, name)))
        yield
