"""Tables as statistics offices lay them out. In each, 176 of 200 nurses and 2 of 100 carpenters are women."""

import io
import random
import shlex

import openpyxl
import pytest

import depicted
from engine.arguments import parse
from engine.errors import DepictedError
from engine.references import COLUMN_OPTIONS, ColumnNames, column_choices, read_reference
from tests.helpers import portraits
from tests.notes import note

COUNTS = {"Nurses": {"T": 200, "M": 24, "F": 176}, "Carpenters": {"T": 100, "M": 98, "F": 2}}
SEXES = {"T": "Total", "M": "Male", "F": "Female"}


def shares(data, **names):
    reference = read_reference(data if isinstance(data, bytes) else data.encode(), ColumnNames(**names))
    return [reference.named(name).women for name in ("nurse", "carpenter")]


def advised(data, **names):
    """The options that a refusal's own flags give, as the command line reads them."""
    with pytest.raises(DepictedError, match="; if they are, add --") as asked:
        shares(data, **names)
    flags = shlex.split(str(asked.value).rpartition(", add ")[2].removesuffix("."))
    options = parse(["review", "result", *flags])
    return {name: options[name] for name in COLUMN_OPTIONS}


def long_table(header, row, years=(2022, 2023), places=("Kenya",), sexes="TMF"):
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
        if sex in sexes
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
        "job,sex,value\nNurses,Female,176\nnurses,Male,24\nNurses,All,200\nCarpenters,FEMALE,2\nCarpenters,male.,98",
        long_table("sex,occupation,year,workers", "{sex},{job},{year},{value}"),
        long_table("occupation;sex;2022;2023", "{job};{label};50;{value}", years=[2023]),
        "occupation,Total,Males,Females\nNurses,200.0,24.0,176.0\nCarpenters,100.0,98.0,2.0 u\nRoofers,50.1,49.9,: u\nMiners,9,8,<5",
        "Occupation,Women (%)\nNurses¹,88\nCarpenters (2),2",
        "Occupation,Women (%)\nNurses [note 3],88*\nCarpenters (7115),2 (e)",
        "Job,% of workers who are women,Women part-time (%)\nNurses,88,37.5\nCarpenters,2,50",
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
    with pytest.raises(DepictedError, match="only codes"):
        shares(long_table("sex,isco08,geo,TIME_PERIOD,OBS_VALUE", "{sex},OC{code}1,DE,{year},{value}"))


STATCAN = (
    "REF_DATE,GEO,Labour force characteristics,National Occupational Classification (NOC),Sex,UOM,UOM_ID,VECTOR,VALUE,STATUS,DECIMALS",
    "{year},Canada,Employment,{job} [{code}],{label}s,Persons,249,v{code}{sex},{value},,1",
)
CODES_AND_LABELS = (
    "STRUCTURE_NAME,isco08,Classification of Occupations (ISCO-08),sex,Sex,geo,Geopolitical entity,TIME_PERIOD,Time,OBS_VALUE,Observation value,OBS_FLAG",
    "Employed persons,OC{code},{job},{sex},{label}s,AT,Austria,{year},,{value},,",
)
CENSUS = (
    "England and Wales Code,England and Wales,Occupation (105 categories) Code,Occupation (105 categories),Sex (2 categories) Code,Sex (2 categories),Observation",
    "K04000001,England and Wales,{code},2{code} {job},{sex},{label},{value}",
)
TAX_OFFICE = (
    ",gender_rank,occupation,gender,individuals,average_taxable_income",
    "{code},5{code},{job},{label},{value},5{value}",
)


@pytest.mark.parametrize(
    "text",
    [
        *(long_table(*layout, sexes="MF") for layout in (ILOSTAT, EUROSTAT, STATCAN, CODES_AND_LABELS)),
        *(long_table(*layout, years=[2023], sexes="MF") for layout in (CENSUS, TAX_OFFICE)),
        long_table(*STATCAN, sexes="TF"),
        "Occupation,All in employment,Women count,Women part-time\nNurses,200,176,66\nCarpenters,100,2,1",
        'Occupation,Male,Female\n2231 Nurses,"24,000","176,000"\n5315 Carpenters,"98,000","2,000"',
    ],
    ids=lambda text: text[:40],
)
def test_a_table_with_no_proof_is_refused_and_its_own_flags_read_it(text):
    assert shares(text, **advised(text)) == [0.88, 0.02]


@pytest.mark.parametrize(
    "layout, place, year",
    [(STATCAN, "Canada", 2023), (CODES_AND_LABELS, "Austria", 2023), (CENSUS, "England and Wales", None)],
)
def test_totals_prove_a_long_table_which_gives_its_place(layout, place, year):
    reference = read_reference(long_table(*layout, years=[2022, 2023] if year else [2023]).encode())
    assert (reference.named("nurse").women, reference.place, reference.year) == (0.88, place, year)


def test_titles_that_differ_only_by_case_are_two_columns():
    text, value = long_table(*CODES_AND_LABELS), "OBS_VALUE"
    assert shares(text, sex_column="sex", value_column=value, women="F", men="M") == [0.88, 0.02]
    assert shares(text, sex_column="Sex", value_column=value, women="females", total="Totals") == [0.88, 0.02]
    with pytest.raises(DepictedError, match=r"no one value “F”.*choose from “Totals”, “Males”, “Females”"):
        shares(text, sex_column="Sex", value_column=value, women="F")


def test_a_long_table_in_another_language_is_named_step_by_step():
    text = "Jahr;Beruf;Geschlecht;Anzahl\n2022;Nurses;weiblich;1\n2022;Nurses;männlich;1\n2023;Nurses;weiblich;176\n2023;Nurses;männlich;24\n2023;Carpenters;weiblich;2\n2023;Carpenters;männlich;98"
    names = {"sex_column": "Geschlecht", "value_column": "Anzahl"}
    with pytest.raises(
        DepictedError, match=r"“Geschlecht”, “Anzahl”.*--sex-column COLUMN --value-column COLUMN"
    ):
        shares(text)
    with pytest.raises(DepictedError, match="--women VALUE --men VALUE, from “weiblich”, “männlich”"):
        shares(text, **names)
    with pytest.raises(DepictedError, match="not clear of how many"):
        shares(text, **names, women="weiblich")
    assert shares(text, **names, women="weiblich", men="männlich") == [0.88, 0.02]
    assert column_choices(text.encode(), "Geschlecht")["men"] == ["weiblich", "männlich"]


@pytest.mark.parametrize(
    "title, values",
    [("age", ["15-24", "25-64"]), ("Bundesland", ["Tirol", "Wien"]), ("year", ["2023", "2023-Q1"])],
)
def test_rows_that_differ_by_anything_but_period_are_never_summed_or_picked(title, values):
    rows = [
        f"{job},{SEXES[sex]},{value},{count * size}"
        for size, value in enumerate(values, 1)
        for job, counts in COUNTS.items()
        for sex, count in counts.items()
    ]
    for names in ({}, {"sex_column": "sex", "value_column": "value", "women": "Female", "men": "Male"}):
        with pytest.raises(DepictedError, match=f"one value of “{title}” .“{values[0]}”, “{values[1]}”"):
            shares("\n".join([f"occupation,sex,{title},value", *rows]), **names)


def both_layouts(rows, about=""):
    """A table of (job, women, men[, everyone]) with a column for each sex, and with a row for each."""
    sexes = ["Female", "Male", "Total"][: len(rows[0]) - 1]
    wide = [about, ",".join(["Occupation", *sexes]), *(",".join(map(str, row)) for row in rows)]
    long = [
        f"{about},{job},{sex},{value}"
        for job, *values in rows
        for sex, value in zip(sexes, values, strict=True)
    ]
    named = {"women": "Female", "men": "Male"}
    yield "\n".join(wide), named
    yield (
        "\n".join(["indicator,occupation,sex,value", *long]),
        named | {"sex_column": "sex", "value_column": "value"},
    )


@pytest.mark.parametrize(
    "about, rows, cause",
    [
        ("", [("Nurses", 0.333, 0.03), ("Carpenters", 0.024, 0.247), ("Others", 0.643, 0.725)], "adds up to 1 "),
        ("", [("Nurses", 0.333, 0.03), ("Carpenters", 0.024, 0.247)], "do not add up to 100%"),
        ("", [("Nurses", 14, 2, 16), ("Carpenters", 86, 98, 184)], "adds up to 100 "),
        ("Average monthly earnings of employees", [("Nurses", 2900, 3100), ("Carpenters", 2100, 2600)], "earnings"),
        ("Total hours worked", [("Nurses", 5000, 900, 5900), ("Carpenters", 70, 4000, 4070)], "hours"),
        ("Unemployment rate", [("Nurses", 1.1, 1.6), ("Carpenters", 9.4, 7.2)], "Unemployment rate"),
        ("Unemployed persons", [("Nurses", 40, 10, 50), ("Carpenters", 5, 45, 50)], "Unemployed persons"),
        ("Turnover rate", [("Nurses", 11, 16, 27), ("Carpenters", 9, 7, 16)], "holds rates"),
        ("Verdienst", [("Nurses", 2900, 3100, 2930), ("Carpenters", 2100, 2600, 2590)], "lies between"),
    ],
)  # fmt: skip
def test_naming_the_columns_admits_no_other_measure(about, rows, cause):
    for text, named in both_layouts(rows, about):
        for names in ({}, named, named | {"men": None}):
            with pytest.raises(DepictedError, match=cause) as refused:
                shares(text, **names)
            assert "--" not in str(refused.value)


def test_random_counts_are_read_unasked_and_random_averages_never_are():
    draw = random.Random(0)
    for _ in range(40):
        counts = [(job, draw.randint(100, 999), draw.randint(100, 999)) for job in COUNTS]
        # Each figure is rounded apart, as an office would.
        rounded = [(job, round(w, -1) / 10, round(m, -1) / 10, round(w + m, -1) / 10) for job, w, m in counts]
        for text, _ in both_layouts(rounded):
            assert shares(text) == pytest.approx([w / (w + m) for _, w, m in counts], abs=0.02)
        scale = draw.choice([0.002, 0.1, 0.5, 30])
        means = [(job, *(round(scale * draw.uniform(90, 110), 1) for _ in "fm")) for job in COUNTS]
        with_mean = [(job, w, m, round((w + m) / 2, 1)) for job, w, m in means]
        for text, _ in (*both_layouts(means), *both_layouts(with_mean)):
            with pytest.raises(DepictedError):
                shares(text)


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
    assert shares(saved.getvalue(), **advised(saved.getvalue())) == [0.88, 0.02]
    assert shares(saved.getvalue(), women="Women Part-time", men="men part-time")[0] == pytest.approx(66 / 70)


@pytest.mark.parametrize(
    "text, names",
    [
        ("Beruf;Erwerbstätige;darunter Frauen\nNurses;50;44\nCarpenters;150;3", {"women": "darunter Frauen", "total": "Erwerbstätige"}),
        ("Beruf;Erwerbstätige;Frauen\nNurses;50;44\nCarpenters;150;3", {"women": "Frauen", "total": "Erwerbstätige"}),
        ("Job,Staff,Women in post,Men in post\nNurses,200,176,24\nCarpenters,100,2,98", {"women": "Women in post", "men": "Men in post"}),
        ("Beruf;Frauenquote\nNurses;88\nCarpenters;2", {"women": "Frauenquote"}),
        ("Kazi,Wanawake,Wanaume\nNurses,176,24\nCarpenters,2,98", {"women": "Wanawake", "men": "Wanaume"}),
        ("Job,Women PT (%),Women 25-54 (%)\nNurses,37,88\nCarpenters,50,2", {"women": "Women 25-54 (%)"}),
    ],
)  # fmt: skip
def test_a_doubt_is_a_question_that_leads_to_the_answer(text, names):
    with pytest.raises(DepictedError, match="--women") as asked:
        shares(text)
    assert all(f"“{title}”" in str(asked.value) for title in names.values())
    assert set(names.values()) <= set(column_choices(text.encode())["women"])
    assert shares(text, **names) == [0.88, 0.02]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Job,Both sexes,Males,Females\nIn total,100,100,100\nNurses,5,2,14\nCarpenters,15,19.6,1.2\nOthers,80,78.4,84.8", "adds up to 100"),
        ("Job,Males,Females\nNurses,2,14\nCarpenters,19.6,1.2\nOthers,78.4,84.8", "adds up to 100"),
        ("Job,Women (%)\nNurses,14\nCarpenters,1.2\nTotal,100", "adds up to 100"),
        ("Per cent,,\nJob,Males,Females\nNurses,2,14\nCarpenters,19.6,1.2", "do not add up to 100%"),
        ("Median hourly pay (GBP),,\nJob,Male,Female\nNurses,20.1,19.8\nCarpenters,15.2,13.1", "Median hourly pay"),
        ("Job,All,Male,Female\nNurses,19.9,20.1,19.8\nCarpenters,15,15.2,13.1", "“All” lies between"),
        ("Median pay,Women,Men,Total\nNurses,40,50,90\nCarpenters,30,45,75", "Median pay"),
        ("Job,Women\nUnemployment rate\nNurses,1.1\nCarpenters,9.4", "Unemployment rate"),
        ("Job,Staff,Women\nNurses,200,176\nCarpenters,100,2", "is a count"),
        ("In thousands,\nJob,Women\nNurses,44\nCarpenters,3", "is a count"),
        ("Job,Women part-time\nNurses,66\nCarpenters,1", "not clear which figures"),
    ],
)  # fmt: skip
def test_another_measure_is_never_taken_for_the_share(text, cause):
    with pytest.raises(DepictedError, match=cause):
        shares(text)


def test_a_result_shows_what_was_read_and_repeats_it(tiny, tmp_path):
    (tmp_path / "t.csv").write_bytes("Métiers à Liège;;\nJob;Tous;Elles\nNurses;50;44".encode("mac_roman"))
    options = {"reference": tmp_path / "t.csv", "women": "Elles", "total": "Tous", "encoding": "mac_roman"}
    result = depicted.label(portraits(tmp_path / "set", [0]), encoder=tiny, occupation="nurse", **options)
    said = note(result, "reference_read")
    for part in ("“Métiers à Liège”", "44 under “Elles”", "50 under “Tous”", "“Nurses”", "88.0%"):
        assert part in said
    assert "--women Elles --total Tous" in result.export("html")


def test_a_long_tables_flags_are_repeated_after_any_revision(tiny, tmp_path):
    (tmp_path / "t.csv").write_text(long_table(*ILOSTAT, sexes="MF"))
    names = advised((tmp_path / "t.csv").read_bytes())
    plain = depicted.label(portraits(tmp_path / "set", [0]), encoder=tiny)
    result = depicted.review(plain, occupation="nurse", reference=tmp_path / "t.csv", **names)
    flags = "--occupation-column classif1.label --sex-column sex.label --value-column obs_value"
    for revised in (
        result,
        depicted.review(result, keep_unclear=True),
        depicted.review(result, occupation="Nurses"),
    ):
        assert revised.summary["labour"]["women"] == 0.88
        assert flags in revised.export("html")
    assert "--sex-column" not in depicted.review(result, reference=0.5).export("html")
