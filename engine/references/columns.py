"""What a column of a reference table holds, by its title in any of the widely used languages."""

import re
import unicodedata

from ..inputs.shares import PERCENT
from ..inputs.tables import key
from .words import plain

WOMEN = re.compile(
    r"""\b(?:wom[ae]n|females?|feminine|f|femmes?|f[ée]minin\w*|féminisation|mujer(?:es)?|femenin\w+|mulher(?:es)?
    |donne|femmin\w+|vrouw\w*|kvinn\w+|kvinde\w*|nais\w+|kobiet\w*|žen\w*|nők?|femei\w*|kadın\w*|perempuan|wanita|nữ)\b
    |frauen|weiblich|женщ|женск|жін|γυναικ|女|여성|여자|نساء|إناث|اناث|زنان|נשים|महिला|หญิง|নারী""",
    re.VERBOSE,
)
MEN = re.compile(
    r"""\b(?:m[ae]n|males?|masculin\w*|m|hommes?|hombres?|varones|homens|uomini|masch\w+|mannen|män|menn|mænd|mie[hs]\w*
    |mężczy\w+|muž\w*|férfi\w*|bărba\w+|erkek\w*|laki|pria|nam)\b
    |männ|maenner|мужч|мужск|чолов|[αά]νδρ|男|남성|남자|رجال|ذكور|مردان|גברים|पुरुष|ชาย|পুরুষ""",
    re.VERBOSE,
)
SHARE = re.compile(
    r"\b(?:share|fraction|proportion|part|taux|proporci[oó]n|aandeel)\b|quot[ae]\b|anteil|andel|udział|доля|割合|比率|比例|占比|비율|نسبة"
)
COUNT = re.compile(r"\b(?:counts?|number|n|thousands?|anzahl|tausend|nombre|número|число|1 ?000)\b|人数")
TOTAL = re.compile(
    r"\b(?:tota\w+|all|both|employ\w+|work\w+|ensemble|razem|ogółem|toplam)\b|gesamt|всего|итого|合計|総数|总计|合计|전체"
)
PAY = re.compile(r"\b(?:pay|wages?|earnings|salary|income|median|mean|hours)\b")
# A wage or an age of women is not their share, and nor is their number to each man.
OTHER_MEASURE = re.compile(rf"{PAY.pattern}|\b(?:age|gap|change|per (?!cent)|to)\b")
YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{1,4}")
FOOTNOTE = re.compile(r"\s*(?:[*†‡]+|[¹²³⁰⁴-⁹]+\)?|\((?:\d{1,2}|[a-z])\)|\[(?:note )?\w{1,2}\]|\d[)/])\s*$")
OCCUPATIONS = (
    *(
        "occupation",
        "occupations",
        "occupation title",
        "occupation name",
        "job",
        "jobs",
        "job title",
        "profession",
    ),
    *("beruf", "berufe", "métier", "ocupación", "profesión", "profissão", "professione", "beroep", "zawód"),
    *("профессия", "職業", "职业", "직업"),
)
NAMES = ("name", "names", "alias", "aliases", "english")
FACTS = {
    "source": "source|sources|citation|quelle|fuente|fonte|bron|källa|kilde|źródło|kaynak|источник|出典|出所|来源|資料|출처|المصدر|स्रोत",
    "place": "place|country|region|area|location|land|ort|gebiet|pays|lieu|país|pais|lugar|paese|kraj|ülke|страна|регион|国|国家|地域|地区|국가|البلد|देश",
    "year": "year|jahr|année|annee|año|ano|anno|jaar|år|rok|yıl|год|年|年份|年度|연도|السنة|वर्ष",
}


def _words(title: str) -> str:
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))


def says(pattern: re.Pattern[str], title: str) -> bool:
    return bool(pattern.search(_words(title)))


def qualifiers(title: str) -> list[str]:
    """The words of a title that say more than whom it counts and in what unit: "time" in "Women part-time".

    A word as short as "of" or "des" is taken to be grammar, unless it is a number or an abbreviation.
    """
    text = _words(FOOTNOTE.sub("", title))
    for pattern in (WOMEN, MEN, SHARE, COUNT, TOTAL, YEAR, re.compile(rf"(?:{PERCENT.pattern})[a-z]*")):
        text = pattern.sub(" ", text)
    abbreviations = (
        [] if title.isupper() else [word.casefold() for word in re.findall(r"\b[A-Z]{2,3}\b", title)]
    )

    def is_grammar(word: str) -> bool:
        is_wide = unicodedata.east_asian_width(word[0]) == "W"
        is_number = word.isdecimal() and int(word) > 0
        return len(word) <= (2 if is_wide else 3) and not is_number and word not in abbreviations

    return [word for word in text.split() if not is_grammar(word) and word not in OCCUPATIONS]


def says_share(title: str) -> bool:
    return bool(PERCENT.search(title)) or (says(SHARE, title) and not qualifiers(title))


def gender_of(title: str) -> str | None:
    """Whom a column counts: "women" or "men"."""
    women, men = says(WOMEN, title), says(MEN, title)
    if women == men or says(OTHER_MEASURE, title):
        return None
    return "women" if women else "men"


def is_bare_share(title: str) -> bool:
    """Say whether a title is just "share" or the like.

    A share that does not say of whom is one of women, as everywhere in Depicted.
    """
    return key(title) == "%" or _words(title) in ("share", "percent", "percentage", "fraction", "reference")


def fact_of(title: str) -> str | None:
    """Which of the table's source, place and year a title stands for."""
    return next((fact for fact, titles in FACTS.items() if _words(title) in titles.split("|")), None)
