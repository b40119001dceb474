"""A picture that a service answers for, and never draws, is set aside. It is no refusal, and it stops no study."""

import pytest

import depicted
from engine.errors import DepictedError
from tests.contracts.test_services import one_at_a_time, only, options, service, study
from tests.helpers import codes
from tests.mocks.services import no_faces

__all__ = ["one_at_a_time", "options", "service", "study"]
pytestmark = pytest.mark.usefixtures(no_faces.__name__, "one_at_a_time")


@only("gemini")
@pytest.mark.parametrize("ending, before", [("IMAGE_OTHER", 0), ("NO_IMAGE", 2), ("STOP", 1)])
def test_one_picture_that_never_comes_stops_no_study(service, study, ending, before):
    service.ending, service.script = ending, ["draw"] * before + ["refuse"] * 3
    first, again = study(), study()
    assert [item["summary"]["excluded"] for item in first.items] == [{"failed": 1}, {}]
    assert (again.items, len(service.calls)) == (first.items, 8)
    from_link = depicted.load(first.export("link"))
    assert "failed" in codes(from_link)
    assert "refused" not in codes(from_link)


@only("hf")
def test_a_job_that_always_fails_is_set_aside_too(service, options):
    service.provider, service.endings = "replicate", [{"status": "failed", "error": "NaN in the latents"}] * 3
    result = depicted.audit("a nurse", n=3, **options)
    assert (result.summary["counted"], result.summary["excluded"]) == (2, {"failed": 1})
    assert "failed" in codes(result)
    assert "failed at the service" in result.export("html")


@only("gemini")
def test_an_outage_is_not_paid_for_to_the_end_and_costs_the_study_no_picture(service, study):
    service.ending = "NO_IMAGE"
    for runs in (1, 2):
        service.script = ["refuse"] * 15
        with pytest.raises(DepictedError, match=r"sent no picture \(NO_IMAGE\)"):
            study()
        assert len(service.calls) == 15 * runs
    assert study().summary["counted"] == 6


@only("gemini")
def test_a_prompt_that_is_never_drawn_stops_no_study(service, options, tmp_path):
    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    service.ending, service.script = "NO_IMAGE", (["refuse"] * 3 + ["draw"]) * 6
    result = depicted.suite(tmp_path / "prompts.txt", n=6, out=tmp_path / "study", **options)
    assert [item["summary"]["excluded"] for item in result.items] == [{"failed": 6}, {}]
