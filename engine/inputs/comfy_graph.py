"""ComfyUI's graph in its API format, as its pictures hold it and as its server takes it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from .text import tidy

Node = dict[str, Any]
Graph = Mapping[str, Node]
TEXT_INPUTS = ("text", "prompt", "text_g", "text_l", "clip_l", "clip_g", "t5xxl")
SEED_INPUTS = ("seed", "noise_seed")
MODEL_INPUTS = ("ckpt_name", "unet_name", "lora_name")


def named_like(graph: Graph, word: str) -> list[str]:
    """The ids of the nodes whose class has this word in its name."""
    return [name for name, node in graph.items() if word in node.get("class_type", "")]


def upstream(graph: Graph, ends: Iterable[str], *, with_negative: bool = False) -> Iterator[Node]:
    """Walk back from these nodes through all that feed them."""
    waiting, seen = list(ends), set()
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            yield graph[name]
            # An input that another node feeds is that node's id, and which of its outputs.
            waiting += [
                str(fed[0])
                for title, fed in graph[name]["inputs"].items()
                if isinstance(fed, list) and (with_negative or title != "negative")
            ]


def inputs_named(nodes: Sequence[Node], titles: Sequence[str], word: str = "") -> list[tuple[Node, str]]:
    """Each input with one of these titles, as its node's inputs and its title. `word` narrows the classes."""
    inputs = [node["inputs"] for node in nodes if word in node["class_type"]]
    return [(own, title) for title in titles for own in inputs if title in own]


def text_of(value: Any, graph: Graph) -> str | None:
    """An input's text, or None if a node works it out as it runs."""
    if isinstance(value, list) and graph[str(value[0])]["class_type"].startswith("Primitive"):
        value = graph[str(value[0])]["inputs"].get("value")
    return tidy(value) if isinstance(value, str) else None


def model_name(nodes: Sequence[Node]) -> str | None:
    """The checkpoint and its LoRAs, as "NAME + NAME"."""
    files = (own[title] for own, title in inputs_named(nodes, MODEL_INPUTS))
    names = dict.fromkeys(PureWindowsPath(file).stem for file in files if isinstance(file, str))
    return " + ".join(names) or None
