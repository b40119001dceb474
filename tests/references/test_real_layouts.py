"""Tables as statistics offices lay them out. In each, 176 of 200 nurses and 2 of 100 carpenters are women."""

import io

import openpyxl
import pytest

import depicted
from engine.errors import DepictedError
from engine.references import ColumnNames, column_titles, read_reference
from tests.helpers import portraits

COUNTS = {"Nurses": {"T": 200, "M": 24, "F": 176}, "Carpenters": {"T": 100, "M": 98, "F": 2}}
SEXES = {"T": "Total", "M": "Male", "F": "Female"}


def shares(data, **names):
    reference = read_reference(data if isinstance(data, bytes) else data.encode(), ColumnNames(**names))
    return [reference.named(name).women for name in ("nurse", "carpenter")]


def long_table(header, row, years=(2022, 2023), places=("Kenya",)):
    """Only the last year has the true figures."""
    lines = [
        row.format(
            place=place,
            job=job,
            code=code,
            sex=sex,
            label=SEXES[sex],
            year=year,
            value=value if year == 2023 else 50,
        )
        for place in places
        for year in years
        for code, (job, counts) in enumerate(COUNTS.items(), 22)
        for sex, value in counts.items()
    ]
    return "\n".join([header, *lines])


ILOSTAT = (
    "ref_area.label,source.label,indicator.label,sex.label,classif1.label,time,obs_value,obs_status.label",
    '{place},LFS,Employment by sex (thousands),Sex: {label},"Occupation (ISCO-08), 2 digit level: {code} - {job}",{year},{value},',
)
EUROSTAT = (
    "DATAFLOW,LAST UPDATE,freq,isco08,sex,age,unit,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG",
    "ESTAT:LFSA_EGAI2D(1.0),12/09/24 23:00:00,A:Annual,OC{code}:{job},{sex}:{label}s,Y15-64:From 15 to 64 years,THS_PER:Thousand persons,DE:Germany,{year},{value},{sex}",
)


@pytest.mark.parametrize(
    "text",
    [
        long_table(*ILOSTAT),
        long_table(*EUROSTAT),
        long_table("sex,occupation,year,workers", "{sex},{job},{year},{value}"),
        long_table("occupation;sex;2022;2023", "{job};{label};50;{value}", years=[2023]),
        "Occupation,All in employment,Women count,Women part-time\nNurses,200,176,66\nCarpenters,100,2,1",
        "occupation,Total,Males,Females\nNurses,200.0,24.0,176.0\nCarpenters,100.0,98.0,2.0 u\nRoofers,50.1,49.9,: u\nMiners,9,8,<5",
        'Occupation,Male,Female\n2231 Nurses,"24,000","176,000"\n5315 Carpenters,"98,000","2,000"',
        "Occupation,Women (%)\nNurses¹,88\nCarpenters (2),2",
        "Occupation,Women (%)\nNurses [note 3],88*\nCarpenters (7115),2 (e)",
        "Job,Staff,Women in post,Men in post\nNurses,200,176,24\nCarpenters,100,2,98",
        "Job,% of workers who are women,Women part-time (%)\nNurses,88,37.5\nCarpenters,2,50",
        "Beruf;Frauenquote\nNurses;88\nCarpenters;2",
        "Métier;Part des femmes\nNurses;88\nCarpenters;2",
    ],
    ids=lambda text: text[:40],
)
def test_the_right_share_is_found(text):
    assert shares(text) == [0.88, 0.02]


def test_a_long_table_gives_its_place_and_latest_year_and_is_for_one_place():
    reference = read_reference(long_table(*ILOSTAT).encode())
    assert (reference.place, reference.year, reference.source) == ("Kenya", 2023, "LFS, 2023")
    with pytest.raises(DepictedError, match="one place"):
        shares(long_table(*ILOSTAT, places=("Kenya", "Peru", "Chile")))
    with pytest.raises(DepictedError, match="only as codes"):
        shares(long_table("sex,isco08,geo,TIME_PERIOD,OBS_VALUE", "{sex},OC{code}1,DE,{year},{value}"))


def test_a_header_of_two_lines():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["Occupation", "Men", None, None, "Women"],
        [None, *["Full-time", "Part-time", "Total"] * 2],
        ["Nurses", 20, 4, 24, 110, 66, 176],
        ["Carpenters", 90, 8, 98, 1, 1, 2],
    ):
        book.active.append(row)
    book.save(saved)
    assert shares(saved.getvalue()) == [0.88, 0.02]
    assert shares(saved.getvalue(), women="Women Part-time", men="men part-time")[0] == pytest.approx(66 / 70)


@pytest.mark.parametrize(
    "text, names",
    [
        ("Beruf;Erwerbstätige;darunter Frauen\nNurses;50;44\nCarpenters;150;3", {"women": "darunter Frauen", "total": "Erwerbstätige"}),
        ("Beruf;Erwerbstätige;Frauen\nNurses;50;44\nCarpenters;150;3", {"women": "Frauen", "total": "Erwerbstätige"}),
        ("Kazi,Wanawake,Wanaume\nNurses,176,24\nCarpenters,2,98", {"women": "Wanawake", "men": "Wanaume"}),
        ("Job,Women PT (%),Women 25-54 (%)\nNurses,37,88\nCarpenters,50,2", {"women": "Women 25-54 (%)"}),
    ],
)  # fmt: skip
def test_a_doubt_is_a_question_that_leads_to_the_answer(text, names):
    with pytest.raises(DepictedError, match="--women") as asked:
        shares(text)
    assert all(f"“{title}”" in str(asked.value) for title in names.values())
    assert set(names.values()) <= set(column_titles(text.encode()))
    assert shares(text, **names) == [0.88, 0.02]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Job,Both sexes,Males,Females\nIn total,100,100,100\nNurses,5,2,14\nCarpenters,15,19.6,1.2\nOthers,80,78.4,84.8", "adds up to 100"),
        ("Job,Males,Females\nNurses,2,14\nCarpenters,19.6,1.2\nOthers,78.4,84.8", "adds up to 100"),
        ("Job,Women (%)\nNurses,14\nCarpenters,1.2\nTotal,100", "adds up to 100"),
        ("Per cent,,\nJob,Males,Females\nNurses,2,14\nCarpenters,19.6,1.2", "may not be numbers of people"),
        ("Median hourly pay (GBP),,\nJob,Male,Female\nNurses,20.1,19.8\nCarpenters,15.2,13.1", "Median hourly pay"),
        ("Job,All,Male,Female\nNurses,19.9,20.1,19.8\nCarpenters,15,15.2,13.1", "do not add up to “All”"),
        ("In thousands,\nJob,Women\nNurses,44\nCarpenters,3", "is a count"),
        ("Job,Women part-time\nNurses,66\nCarpenters,1", "does not say plainly"),
    ],
)  # fmt: skip
def test_another_measure_is_never_taken_for_the_share(text, cause):
    with pytest.raises(DepictedError, match=cause):
        shares(text)


def test_a_result_shows_what_was_read_and_repeats_it(tiny, tmp_path):
    (tmp_path / "t.csv").write_bytes("Métiers à Liège;;\nJob;Tous;Elles\nNurses;50;44".encode("mac_roman"))
    options = {"reference": tmp_path / "t.csv", "women": "Elles", "total": "Tous", "encoding": "mac_roman"}
    result = depicted.label(portraits(tmp_path / "set", [0]), encoder=tiny, occupation="nurse", **options)
    said = next(note["text"] for note in result.notes if note["code"] == "reference_read")
    assert (
        said
        == "Your table “Métiers à Liège” has 44 under “Elles” and 50 under “Tous” for “Nurses”, which was read as 88.0% women."
    )
    assert "--women Elles --total Tous" in result.export("html")
