"""A visit, driven as the page drives it, with no browser."""

import json

from tabs.live import actions
from tests.helpers import until

AUDIT = {"prompt": "a nurse", "n": 4, "steps": 4, "generator": None, "encoder": None, "keep_unclear": True}


def state(panel):
    return panel.news({})["state"]


def ended(panel):
    until(lambda: not ((now := state(panel))["busy"] or now["unsettled"]))
    return panel.shown().result if panel.shown() else None


def ran(visit, panel, command, options):
    visit.start(panel, command, options)
    result = ended(visit.panel(panel))
    assert visit.panel(panel).problem == ""
    return result


def act(visit, action, value=None, panel="audit", **more):
    return actions.act(visit, {"panel": panel, "action": action, "value": value, **more})


def downloaded(visit, panel="audit", **more):
    return json.loads(actions.download(visit, {"panel": panel, "form": "json", **more}))
