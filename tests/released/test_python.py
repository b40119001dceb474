import inspect
import json
import re

import pytest

import depicted
from tests.released.common import changes, recorded
from tests.released.options import EACH_OPTION, MISTAKES, OPTIONS
from tests.released.runs import RUNS, meaning

pytestmark = pytest.mark.usefixtures("in_scratch")

POSITIONAL = {
    "audit": ["prompt"],
    "label": ["images"],
    "compare": ["x", "y"],
    "probe": ["sentences"],
    "check": ["table"],
    "suite": ["design"],
    "load": ["source"],
}


def refusal(job, **options):
    with pytest.raises(depicted.DepictedError) as caught:
        getattr(depicted, job)(**MISTAKES[job][0] | options)
    return str(caught.value)


def test_the_names():
    assert {*POSITIONAL, "Result", "DepictedError"} <= set(depicted.__all__)


@pytest.mark.parametrize("function, names", POSITIONAL.items())
def test_positional_parameters_keep_their_names_and_places(function, names):
    first = list(inspect.signature(getattr(depicted, function)).parameters.values())[: len(names)]
    assert [parameter.name for parameter in first] == names
    assert {parameter.kind for parameter in first} == {inspect.Parameter.POSITIONAL_OR_KEYWORD}


@pytest.mark.parametrize("job, name", EACH_OPTION)
def test_an_option_is_accepted_and_a_mistyped_one_is_not(job, name):
    late, value = MISTAKES[job][1], OPTIONS[job][name]
    assert re.search(late, refusal(job, **{name: value}))
    assert refusal(job, **{name: None}) == refusal(job)
    assert name + "q" in refusal(job, **{name + "q": value})


@pytest.mark.parametrize(
    "job, name", [pair for pair in EACH_OPTION if isinstance(OPTIONS[pair[0]][pair[1]], list)]
)
def test_an_option_that_repeats_takes_one_value_too(job, name):
    assert re.search(MISTAKES[job][1], refusal(job, **{name: OPTIONS[job][name][0]}))


@pytest.mark.parametrize("job", OPTIONS)
def test_every_job_takes_a_folder_to_save_into(job):
    assert re.search(MISTAKES[job][1], refusal(job, out="out"))
    assert "sentences.txt" in refusal(job, out="sentences.txt")


@pytest.mark.usefixtures("among_inputs")
@pytest.mark.parametrize("name", RUNS)
def test_options_mean_what_they_did_and_none_means_the_default(name, tmp_path):
    job, arguments, options = RUNS[name]
    unset = dict.fromkeys(OPTIONS[job])
    out = tmp_path / "study" if job == "suite" else None
    result = getattr(depicted, job)(*arguments, out=out, **unset | options)
    saved = json.loads(result.export("json"))
    assert changes(meaning(saved), recorded(f"runs/{name.replace(' ', '-')}")) == []
