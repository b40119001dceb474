"""What the page says can be read with no knowledge of the code or of the command line."""

import ast
import re

import pytest

from engine.core.pictures import PictureId
from engine.core.request import refuse_addresses
from engine.errors import DepictedError
from engine.features.spectrum.captions import captions
from engine.features.study.prompt_warnings import about_studies
from engine.features.study.view import view
from engine.formats.json import from_json
from engine.labelling.schema import Person, SpectrumItem
from engine.labelling.table import spectrum_groups
from tabs.live.messages import in_page_words, note_in_page_words
from tests.contracts.page_text import FLAG, SNAKE_CASE, jargon, plots_without_a_caption
from tests.features import planted
from tests.helpers import FROZEN, ROOT, item

STORED = [
    file
    for folder in (FROZEN, ROOT / "examples" / "results")
    for file in sorted(folder.glob("**/*.json"))
    if b'"kind"' in file.read_bytes()
]
NEVER_ON_THE_PAGE = (
    *("engine/arguments.py", "engine/cli.py", "engine/doctor.py", "engine/terminal.py"),
    *("engine/formats/command.py", "engine/formats/folder.py", "engine/public.py", "engine/python/"),
    *("engine/formats/notebook.py", "engine/labelling/selection.py", "engine/labelling/shares.py"),
    "tabs/hosting/api_uploads.py",
)
NOT_OUR_NAMES = re.compile(r"--api\b(-auth)?|mac_roman|shift_jis|adults_only")
"""A web UI's own flags, the names of encodings, and a key that the user's own suite file holds."""


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_stored_result_is_shown_in_plain_words(file):
    result = from_json(file.read_bytes())
    assert jargon(result) == []
    assert plots_without_a_caption(result) == []


def as_written(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(part.value if isinstance(part, ast.Constant) else "…" for part in parts)


def messages(file):
    """Find the source's notes and errors: the texts that a `Note` or an error gets, or that are named for one."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and re.search(r"^Note$|Error$", ast.unparse(node.func)):
            given = [*node.args, *(word.value for word in node.keywords if word.arg == "text")]
            given = [] if re.search("ValueError|TypeError|KeyError", ast.unparse(node.func)) else given
        elif isinstance(node, ast.Assign | ast.AugAssign) and ast.unparse(node).startswith("text "):
            given = [node.value]
        else:
            continue
        yield from (
            as_written(text)
            for text in given
            if isinstance(text, ast.JoinedStr) or isinstance(getattr(text, "value", None), str)
        )


def test_no_note_or_error_in_the_source_brings_a_flag_or_a_name_of_the_code_to_the_page():
    files = [file for folder in ("engine", "tabs") for file in (ROOT / folder).glob("**/*.py")]
    shown = [
        note_in_page_words(text)
        for file in files
        if not file.relative_to(ROOT).as_posix().startswith(NEVER_ON_THE_PAGE)
        for text in messages(file)
        # The page drops this note, which spells out a command.
        if not text.startswith("To teach")
    ]
    assert len(shown) > 300
    assert [text for text in shown if re.search(f"{FLAG}|{SNAKE_CASE}", NOT_OUR_NAMES.sub("", text))] == []


def test_a_flag_gets_its_label_unless_the_user_wrote_it():
    text = "For “a nurse --seed 3”: to count them all, read each person (--each-person)."
    said = "For “a nurse --seed 3”: to count them all, read each person (“Read each person in a scene”)."
    assert note_in_page_words(text) == said


def test_an_error_calls_an_option_by_its_label():
    with pytest.raises(DepictedError) as raised:
        refuse_addresses({"x_prompt": "webui:http://localhost:1"})
    assert in_page_words(raised.value).startswith("The value of “Prompt for X” is")


def test_a_studys_warnings_are_named_in_words():
    (note,) = about_studies([("one", ["gate_moves_share", "reviewed_people", "of_a_later_version"], [])])
    assert note.text.endswith(
        "one (pictures set aside could change the answer; labels were corrected by eye; another warning)."
    )
    prompts = [planted.prompt("nurse", 0.9, 5, 10), planted.prompt("pilot", 0.1, 0, 0, unclear=3)]
    table = next(block.table for block in view(planted.study(prompts)).blocks if block.id == "prompts")
    assert [row[-1] for row in table.rows] == ["–", "every picture was set aside"]


def test_a_caption_gives_a_scores_scale_and_each_persons_readings():
    persons = (
        Person(score=0.1, attributes={"skin_tone": "light", "age": "young"}, by_eye={"skin_tone": "dark"}),
        Person(score=0.9, by_eye={"age": "older"}),
    )
    scene = SpectrumItem(**dict(item(0, -0.05)) | {"score": 0.04, "persons": persons, "excluded": "unclear"})
    settings = planted.prompt("nurse", 0.9, 1, 1, each_person=True).settings
    caption = captions(spectrum_groups(settings, [scene]))[PictureId(0)]
    assert "reads as feminine (0.04, where 0 is feminine and 1 is masculine)" in caption.text
    assert [person.text for person in caption.persons] == [
        "feminine; skin tone: dark (by eye); age: young",
        "masculine; age: older (by eye)",
    ]
