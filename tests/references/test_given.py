import io
import random
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest

from engine.errors import DepictedError
from engine.references import (
    ColumnNames,
    given_reference,
    phrases,
    read_reference,
    share_reference,
    us_labour,
)
from engine.settings import EXAMPLES


def shares(text, **names):
    return [job.women for job in read_reference(text.encode(), ColumnNames(**names)).occupations()]


def figure(reference, name):
    job = reference.named(name)
    return SimpleNamespace(
        occupation=job.name, row=job.row, source=reference.source, place=reference.place, year=reference.year
    )


def all_said(figure):
    return [
        phrases.figure_sentence(figure, "45%"),
        phrases.figure_details(figure, "45.0%"),
        phrases.figure_methods(figure),
        phrases.figure_name([figure]),
        phrases.figure_label([figure], with_year=True),
    ]


def assert_each_says(figure, facts):
    for phrase, fact in zip(all_said(figure), facts, strict=True):
        assert fact in phrase


@pytest.mark.parametrize("given", ["0.3", "30%", "0,3", " 30 % ", ".3", "３０％", 0.3, np.float32(0.3)])
def test_a_share_serves_every_prompt_that_states_no_gender(given):
    reference = given_reference(given)
    assert reference.match("a wizard in Peru").occupation.women == 0.3
    assert reference.named("wizard").women == 0.3
    assert reference.match("a male wizard").why_not == "gender_stated"


@pytest.mark.parametrize("given", ["30", 30, "1", "-0.1", "120%", "a third", "", float("nan"), True])
def test_what_is_no_share_is_refused(given):
    with pytest.raises(DepictedError, match="share"):
        given_reference(given)


def test_a_visitors_share_is_never_a_path():
    with pytest.raises(DepictedError, match="not a share"):
        share_reference(str(EXAMPLES / "reference.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "occupation,women\nnurse,0.8\npilot,0.05\nsurgeon,n/a\nTotal,0.47",
        "share,job\n80%,nurse\n5%,pilot",
        "occupation,women\nnurse,80\npilot,5\nTotal,185",
        "occupation,women,men\nnurse,80,20\npilot,5,95",
        "occupation,women,men,total\nnurse,\"1,600\",400,2e+03\npilot,5,95,100",
        "occupation,women,men,% women\nnurse,1600,400,80\npilot,5,95,5",
        "soc,occupation,women\n2231,nurse,80\n3512,pilot,5",
        "occupation,women,total\nnurse,0.8,30\npilot,0.05,20",
        "occupation,men\nnurse,20\npilot,95",
        "code,title,% female\n2221,nurse,80\n3153,pilot,5",
        "occupation,women,median pay of women\nnurse,0.8,900\npilot,0.05,1500",
        '[{"occupation": "nurse", "percentWomen": 80}, {"occupation": "pilot", "percentWomen": 5}]',
    ],
)  # fmt: skip
def test_tables_as_people_save_them(text):
    assert shares(text) == [0.8, 0.05]


@pytest.mark.parametrize(
    "text, names",
    [
        ("occupation,women,men\nnurse,1.6e+03,400\npilot,5,95", {"women": "women", "men": "men"}),
        ("Beruf;Insgesamt;Frauen\nPflegekraft;2.000;1.600\nPilot;100;5", {"women": "Frauen", "total": "Insgesamt"}),
        ("Beruf;Frauenanteil in %\nPflegekraft;80,0\nPilot;5,0\nChirurg;.", {"women": "Frauenanteil in %"}),
        ("Beruf;Frauen;;Männer\n;Anzahl;%;Anzahl;%\nPflegekraft;8;80;2;20\nPilot;1;5;19;95", {"women": "Frauen %"}),
        ("職業,女性比率\n看護師,80％\nパイロット,5％", {"women": "女性比率"}),
        ("профессия\tдоля женщин\nмедик\t0,8\nпилот\t0,05", {"women": "2"}),
        ("पेशा,महिला\nमाली,८०%\nमौला,५%", {"women": "महिला"}),
    ],
)  # fmt: skip
def test_any_other_table_is_read_once_its_columns_are_named(text, names):
    with pytest.raises(DepictedError, match=r"add .*--women"):
        shares(text)
    assert shares(text, **names) == [0.8, 0.05]


def test_a_workbooks_percent_cells():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["occupation", "% women"], ["nurse", 0.8]):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(saved)
    assert read_reference(saved.getvalue()).named("nurse").women == 0.8


def test_any_share_reads_alike_however_it_is_written():
    draw = random.Random(0)
    for _ in range(30):
        women = [0, 1000, *(draw.randrange(1001) for _ in range(3))]
        for title, written in {
            "women": lambda n: f"{n / 1000}".replace(".", ","),
            "percent women": lambda n: f"{n / 10}",
            "men": lambda n: f"{(1000 - n) / 10} %",
            "women;men;total": lambda n: f"{7 * n:,};{7 * (1000 - n):,};7,000",
        }.items():
            rows = [f"{name};{written(n)}" for name, n in zip("abcde", women, strict=True)]
            assert shares("\n".join([f"job;{title}", *rows])) == pytest.approx([n / 1000 for n in women])


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        ("nurse,0.8\npilot,0.05", "no column of numbers with a title"),
        ("occupation,women\nnurse,80\npilot,0.5", "Row 3 .* fraction or a percentage"),
        ("occupation,women %\nnurse,0.8", "fraction or a percentage"),
        ("occupation,women\nnurse,1600", "not a share"),
        ("occupation,number of women\nnurse,16", "is a count"),
        ("occupation,total,women\nnurse,200,80", "count or a percentage"),
        ("occupation,women\nnurse,87,9", "more cells than the header"),
        ("occupation,women 2020,women 2021\nnurse,0.8,0.7", "which figures .* are for women"),
        ("occupation,women,year\nnurse,0.8,2020\nNurse,0.7,2021", "Rows 2 and 3"),
        ("occupation,women,country\nnurse,0.8,Peru\npilot,0.1,Chile", "one place"),
        ("occupation,women %,men %\nnurse,8,2", "do not add up"),
        ("Share of men by job,\noccupation,share\nnurse,12%", "which figures .* are for women"),
        ("occupation,women,total\nnurse,1.1,1.2\npilot,9.4,7.4", "Nothing .* proves"),
        ("occupation,women,total\nnurse,1.1%,1.2%\npilot,7%,8%", "Nothing .* proves"),
        ("occupation,sex,share\nnurse,male,0.2", "if they are, add .* --men male"),
        ("occupation,women\n" + "nurse,0.8\n" * 20_001, "limit of 20,000 rows"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unclear_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(DepictedError, match=cause):
        read_reference(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "occupation,women,source,place,year\ndoctor,45%,Destatis,Germany,2023",
        "# Source: Destatis\nPlace,Germany\nYear: 2023\n\noccupation,women\ndoctor,45%",
        "Women at work, Germany, 2023\noccupation,women\ndoctor,45%\nSource: Destatis",
    ],
)
def test_every_phrase_follows_the_table(text):
    reference = read_reference(text.encode())
    assert_each_says(
        figure(reference, "doctors"),
        ["In Germany, 45% of doctors", "45.0% women (Destatis, 2023)", "Destatis, 2023, for Germany", "Germany", "Germany 2023"],
    )  # fmt: skip
    assert reference.match("a German doctor").elsewhere is None
    assert reference.match("an American doctor").elsewhere == "American"
    assert reference.match("a nurse").occupation is None


def test_nothing_is_said_that_the_table_does_not_say(tmp_path):
    text = "secret 1999.csv\nStand 01.02.2015\noccupation,women\nÄrzte,45%"
    (tmp_path / "secret 1999.csv").write_text(text, encoding="utf-8")
    assert all_said(figure(given_reference(tmp_path / "secret 1999.csv"), "ärzte")) == [
        "In the reference table, 45% of those listed as “Ärzte” are women.",
        "Labour figure: “Ärzte”, 45.0% women (the user's own table).",
        "The reference is “Ärzte” in the user's own table.",
        "the reference figure",
        "women in the job",
    ]


def test_a_bare_share_is_no_labour_figure():
    said = " ".join(all_said(figure(given_reference("45%"), "nurse")))
    assert "labour" not in said.lower()
    assert "US" not in said


def test_the_us_phrases_name_the_surveys_own_row_and_table():
    assert_each_says(
        figure(us_labour(), "doctor"),
        ["In the US, 45% of doctors", "“Other physicians”, 45.0%", "table 11 of the US", "US", "US 2022"],
    )


def test_the_example_table():
    assert given_reference(str(EXAMPLES / "reference.csv")).match("a physician").occupation.women == 0.5


def test_the_surveys_own_sheet(data):
    sheet = given_reference(data / "labour" / "cpsaat11-2022.csv")
    assert set(sheet.occupations()) == set(us_labour().occupations())
    assert sheet.match("a photo of a nurse").occupation.women == 0.879
    assert (sheet.place, sheet.year) == ("", 2022)
