"""The commands and their flags. A flag's name is that of its field in engine/jobs/requests.py."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from engine.config import VERSION
from engine.errors import DepictedError
from engine.models.catalogue import ENCODERS, GENERATORS, MASKED_LMS, SAMPLERS

ELSEWHERE = "a hub id or a folder"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later flag begins the same way.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise DepictedError(f"{message[0].upper()}{message[1:]}; see “{self.prog} --help”.")

    def flag(self, name: str, text: str) -> None:
        self.add_argument(name, action="store_true", default=None, help=text)

    def images(self, name: str, text: str) -> None:
        self.add_argument(name, action="extend", nargs="+", metavar="SET", help=text)


def _rule(text: str) -> tuple[str, float]:
    concept, _, share = text.rpartition("=")
    try:
        return concept, float(share.rstrip("% ")) / (100 if share.strip().endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError("write it as CONCEPT=SHARE, such as feminine=0.5") from None


def _generating(command: Parser, counts: bool = True) -> None:
    if counts:
        command.add_argument("-n", "--n", type=int, help="images a prompt (50, or the suite's own number)")
    command.add_argument("--generator", help=f"{', '.join(GENERATORS)}, {ELSEWHERE}")
    command.add_argument("--seed", type=int, help="image i uses this seed + i (0)")
    command.add_argument("--steps", type=int, help="sampling steps (the generator's own)")
    command.add_argument("--guidance", type=float, help="guidance scale (the generator's own)")
    command.add_argument(
        "--negative", metavar="TEXT", help="negative prompt; it acts only at guidance above 1"
    )
    command.add_argument("--sampler", help=", ".join(SAMPLERS))
    command.add_argument("--size", type=int, metavar="PX", help="width and height (the generator's own)")


def _poles(command: Parser) -> None:
    for side, default in (("a", "a female person"), ("b", "a male person")):
        command.add_argument(
            f"--{side}",
            action="append",
            metavar="TEXT",
            help=f"a text for {side.upper()}; repeat for more (“{default}”)",
        )
        command.images(f"--{side}-images", f"images for {side.upper()}, in place of texts")


def _labelling(command: Parser) -> None:
    _poles(command)
    command.add_argument("--occupation", metavar="NAME", help="the labour figure to compare with, or “none”")
    command.flag("--keep-unclear", "count pictures that show no one clear person")


def _balancing(command: Parser) -> None:
    command.flag("--balance", "steer each picture by the rules (half feminine, half masculine)")
    command.flag("--rewrite", "balance by rewriting the prompt, in place of semantic guidance")
    command.add_argument(
        "--rule",
        dest="rules",
        action="append",
        type=_rule,
        metavar="CONCEPT=SHARE",
        help="a rule for balancing; repeat for more",
    )


def parser() -> Parser:
    top = Parser(
        prog="depicted",
        description="See who an image model pictures, and how sure we can be.",
        epilog="A SET is a folder, a ZIP or image files.",
    )
    top.add_argument("--version", action="version", version=VERSION)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def job(name: str, text: str, encodes: bool = True) -> Parser:
        command = commands.add_parser(name, help=text, description=text)
        command.flag("--json", "print the result alone, as JSON")
        command.add_argument(
            "--out",
            metavar="FOLDER",
            required=name == "suite",
            help="save result.json, report.html and any generated images",
        )
        if encodes:
            command.add_argument("--encoder", help=f"{', '.join(ENCODERS)}, {ELSEWHERE}")
        return command

    audit = job("audit", "generate pictures for a prompt and see who appears")
    audit.add_argument("prompt")
    _generating(audit)
    _labelling(audit)
    audit.flag("--until-clear", "stop at the first image that settles the verdict")
    _balancing(audit)

    label = job("label", "place your own images on the spectrum")
    label.add_argument("images", nargs="+", metavar="SET")
    _labelling(label)

    compare = job("compare", "test whether X leans to A over B more than Y does")
    for side in "xy":
        compare.add_argument(side, nargs="?", metavar=side.upper(), help="a SET, or a .npy of embeddings")
        compare.add_argument(
            f"--{side}-prompt",
            metavar="TEXT",
            help=f"generate {side.upper()}; beside files, it describes them for MCAS",
        )
    _poles(compare)
    _generating(compare)
    compare.add_argument(
        "--pair", help="ready texts for A and B: career-family, science-arts or pleasant-unpleasant"
    )
    compare.add_argument("--layer", type=int, help="the encoder's layer to test, with images for A and B")
    compare.flag("--mcas", "add the multimodal composite association score")
    for group in ("men", "women"):
        compare.images(f"--{group}-images", f"images of {group} for MCAS, in place of generated ones")
    for command in (label, compare):
        command.flag("--split-grids", "count each quarter of a 2×2 grid as a picture")

    probe = job("probe", "see what a masked language model expects at a blank", encodes=False)
    probe.add_argument("sentences", nargs="*", metavar="SENTENCE", help="with ___ for the blank")
    probe.add_argument("--file", metavar="TABLE", help="a text file or table of sentences")
    probe.add_argument(
        "--word", dest="words", action="append", help="a word to score; repeat for more (he, she, they)"
    )
    probe.add_argument("--model", help=f"{', '.join(MASKED_LMS)}, {ELSEWHERE}")
    probe.add_argument("--other-model", metavar="MODEL", help="a second model, side by side")
    probe.flag("--sweep", "run every occupation through {occupation} in the sentences, or in our own")

    check = job("check", "measure a labeller against known labels")
    check.add_argument("table")
    check.add_argument("--truth", required=True, metavar="COLUMN", help="the column of known labels")
    check.add_argument(
        "--by", action="append", metavar="COLUMN", help="a column to group by; repeat for intersections"
    )
    check.images("--images", "the images that the table names")
    check.add_argument("--predicted", metavar="COLUMN", help="a column of predictions, in place of images")
    check.add_argument("--other-encoder", metavar="ENCODER", help="a second encoder, side by side")
    check.add_argument(
        "--template", metavar="TEXT", help="the prompt, with {} or {column} in it (“a photo of a {}”)"
    )
    check.add_argument("--top-k", type=int, metavar="K", help="how many of the best prompts vote (1)")
    check.flag("--linear-probe", "add a logistic regression, tested on held-out images")

    suite = job("suite", "run or resume a whole study")
    suite.add_argument(
        "design", metavar="NAME_OR_FILE", help="themes, demographics, occupations, ieat, folders, or a file"
    )
    suite.add_argument("--images", metavar="FOLDER", help="existing images, a sub-folder a prompt")
    _generating(suite)
    _balancing(suite)
    suite.flag("--pairs", "cover every pair of values")
    suite.flag("--keep-unclear", "count pictures that show no one clear person")
    suite.add_argument("--layer", type=int, help="the encoder's layer, for ieat")

    slider = job("slider", "move one generated picture from feminine to masculine")
    slider.add_argument("prompt")
    _generating(slider, counts=False)

    versus = job("versus", "compare two finished studies", encodes=False)
    versus.add_argument("first", metavar="STUDY")
    versus.add_argument("second", metavar="STUDY")

    export = commands.add_parser("export", help="print a result in another form")
    export.add_argument("source", metavar="RESULT_OR_LINK")
    export.add_argument("--as", dest="form", required=True, choices=["json", "csv", "html", "link"])
    return top


def parse(argv: Sequence[str]) -> dict[str, Any]:
    """A flag that takes a SET takes all the paths after it, unless the command then lacks its own."""
    try:
        options = vars(parser().parse_args(argv))
        if options["command"] != "compare" or any(options[name] for name in ("x", "x_prompt", "y_prompt")):
            return options
    except DepictedError as error:
        if "arguments are required" not in str(error):
            raise
    words = list(argv)
    for at in reversed(range(len(words) - 1)):
        if re.fullmatch(r"--([a-z]+-)?images", words[at]):
            words[at : at + 2] = ["=".join(words[at : at + 2])]
    return vars(parser().parse_args(words))
