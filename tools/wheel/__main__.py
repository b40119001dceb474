from . import _command

raise SystemExit(_command())
