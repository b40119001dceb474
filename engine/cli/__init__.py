"""The `depicted` command."""

import io
import os
import sys
from collections.abc import Sequence

from engine.cli.arguments import parse
from engine.errors import DepictedError, explain


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        # Imported late, so that --help is instant.
        from engine.cli.commands import execute

        execute(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DepictedError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
