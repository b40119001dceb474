"""The "Why?" section's cost, and how it meets a quota."""

import dataclasses

import pytest

from engine.errors import DepictedError
from engine.models import time_estimates
from engine.models.cache import DiskCache
from engine.models.image_request import ImageRequest
from engine.models.tasks import Drawing
from tabs import why
from tabs.hosting import quota, zerogpu
from tabs.hosting.host import host
from tabs.live import job_requests
from tabs.live.layout import PANELS, PanelSpec
from tabs.live.visits import Visit
from tests import planted
from tests.helpers import until


@pytest.fixture
def audited(monkeypatch, tmp_path, tiny):
    """A visit with a finished audit of 30, on a GPU that charges a second a picture and has 70 left a call."""
    work = []

    def perform(tasks):
        if quota.requested(tasks) > 70:
            raise quota.OverQuota("You have exceeded your quota (70s left).", tasks)
        return planted.performer(planted.hospital, work)(tasks)

    def seconds(tasks):
        return sum(len(task.parts) for task in tasks if isinstance(task, Drawing))

    models = host().models | {"generator": ["practice"], "encoder": [tiny]}
    here = dataclasses.replace(host(), models=models, perform=perform, store=DiskCache(tmp_path))
    for module in (job_requests, why):
        monkeypatch.setattr(module, "host", lambda: here)
    monkeypatch.setattr(time_estimates, "seconds", seconds)
    monkeypatch.setattr(time_estimates, "audit_seconds", lambda generator, count, steps, size: count)
    monkeypatch.setitem(PANELS, "audit", PanelSpec(None, None))
    monkeypatch.setitem(PANELS, "why", PanelSpec(None, "audit"))
    visit, options = Visit(), {"prompt": "photo portrait of a nurse", "n": 30, "keep_unclear": True}
    visit.start("audit", "audit", options)
    until(visit.panel("audit").shown)
    work.clear()
    return visit, options, work


def test_the_cost_leaves_out_the_audits_pictures_and_names_the_quota(audited, monkeypatch):
    visit, options, work = audited
    monkeypatch.setattr(zerogpu, "is_active", lambda: True)
    said = why.cost(visit, options)
    assert said.startswith("4 prompts with 30 seeds each: 90 new pictures, about")
    assert "seconds of your GPU quota" in said
    assert work == []
    with pytest.raises(DepictedError, match="past the limit of 100"):
        why.cost(visit, options | {"n": "101"})


def test_a_run_is_cut_to_the_seeds_that_the_quota_covers(audited):
    visit, options, work = audited
    visit.start("why", "explain", options)
    kept = until(visit.panel("why").shown)
    # 16 seeds of 3 new prompts ask for 8 + 1.25 × 48 = 68 seconds.
    assert "covered 16 of the 30" in kept.notice
    assert sum(isinstance(part, ImageRequest) for part in work) == 48
    assert [found.feature for found in kept.result.summary.features] == ["scrubs"]
