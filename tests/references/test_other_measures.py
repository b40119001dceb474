"""What a table says round its figures decides whether they are read, asked about or refused."""

import pytest

from engine.errors import DepictedError
from engine.references import ColumnNames, read_reference

COUNTS = "Occupation,Women,Men,Total\nNurses,880,120,1000\nCarpenters,20,480,500"
LONE = "Nurses,{}\nCarpenters,{}"


def nurses(text, **names):
    return read_reference(text.encode(), ColumnNames(**names)).named("nurse").women


@pytest.mark.parametrize(
    "text",
    [
        "Part-time rate by occupation\nOccupation,Women (%)\n" + LONE.format(41, 25),
        "Out of work, 2023\nOccupation,Women (%)\n" + LONE.format(1.1, 9.4),
        "Time spent commuting\nOccupation,Women\n" + LONE.format(33.5, 36),
        "Women in employment (000s)\nOccupation,Women\n" + LONE.format(64, 2),
        "Distribution of employed women\nOccupation,Women (%)\n" + LONE.format(30, 2),
        "Occupation,Employment,Share\n" + LONE.format("3200000,2.1%", "1200000,0.8%"),
        "Source: gender pay gap\nOccupation,Women\n" + LONE.format("4.2%", "12%"),
        f"Source: Registered unemployed\n{COUNTS}",
        f"{COUNTS}\nNote: unemployed persons by last occupation",
        "Occupation,Measure,Women,Men,Total\nNurses,Unemployed,700,300,1000\nAll occupations,All,720,780,1500",
        "indicator,sex,occupation,value\n"
        + "\n".join(
            f"Unemployment: by sex,{sex},Nurses,{n}"
            for sex, n in (("Female", 700), ("Male", 300), ("Total", 1000))
        ),
        "Ocupación,Total,H (%),M (%)\n" + LONE.format("1000,12,88", "500,96,4"),
    ],
)
def test_figures_that_may_be_another_measure_are_not_read_unasked(text):
    with pytest.raises(DepictedError):
        nurses(text)


@pytest.mark.parametrize(
    "title",
    [
        "Employment by occupation, Euro area",
        "Employment and median earnings by occupation",
        "Full-time employees (35 hours or more)",
        "People in paid employment, annual mean",
        "Labour force (excludes the unemployed)",
        "Source: Annual Survey of Hours and Earnings",
    ],
)
def test_counts_that_add_up_are_read_whatever_else_the_title_mentions(title):
    assert nurses(f"{title}\n{COUNTS}") == 0.88


@pytest.mark.parametrize(
    "text",
    [
        "My table\noccupation,women\n" + LONE.format("88%", "4%"),
        "My table\noccupation,women\n" + LONE.format(0.88, 0.04),
        "My table\noccupation,women\n" + LONE.format(88, 4),
        "Share of women by occupation\nOccupation,Women (%)\n" + LONE.format(88, 4),
        "Occupation,Sex,Count\nNurses,Female,880\n,Male,120\n,Total,1000\nCarpenters,Female,20\n,Male,480\n,Total,500",
    ],
)
def test_a_title_or_merged_cells_change_nothing(text):
    assert nurses(text) == 0.88


def test_a_lone_m_is_never_offered_as_men():
    text = "Ocupación,H,M,Total\n" + LONE.format("120,880,1000", "480,20,500")
    with pytest.raises(DepictedError, match="--women COLUMN"):
        nurses(text)
    assert nurses(text, women="M", men="H") == 0.88
