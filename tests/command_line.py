"""Run the command line in this process, so that the libraries and models load only once."""

import contextlib
import io
from typing import NamedTuple

from engine.cli import main


class Finished(NamedTuple):
    status: int
    out: str
    error: str


def run(*arguments):
    out, error = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(error):
        status = main([str(argument) for argument in arguments])
    return Finished(status, out.getvalue(), error.getvalue())
