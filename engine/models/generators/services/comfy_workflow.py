"""The user's own ComfyUI workflow, with the places where a prompt, a seed and the settings go."""

import copy
import hashlib
import io
import json
import re
from pathlib import Path
from typing import Any

from ....core.schema import FINGERPRINT_LENGTH, Generation
from ....errors import DepictedError
from ....inputs import comfy_graph
from ....inputs.picture_metadata import MALFORMED, embedded_texts
from ....inputs.text import read_bytes
from ....settings import NO_LIMITS
from ...image_request import ImageRequest

SETTINGS = {"steps": ("steps",), "guidance": ("cfg",), "size": ("width", "height")}
"""The inputs that each of our settings goes into."""
FLUX_GUIDES = re.compile("FluxGuidance|FluxDisableGuidance|CLIPTextEncodeFlux")


class Workflow:
    """A graph that draws one picture from one prompt."""

    def __init__(self, graph: comfy_graph.Graph) -> None:
        self.graph = graph
        outputs = comfy_graph.named_like(graph, "SaveImage") or comfy_graph.named_like(graph, "PreviewImage")
        if len(outputs) != 1:
            raise DepictedError(f"The workflow saves {len(outputs)} pictures; give it one “Save Image” node.")
        (self.output,) = outputs
        self._nodes = list(comfy_graph.upstream(graph, outputs))
        self._prompts = comfy_graph.inputs_named(self._nodes, comfy_graph.TEXT_INPUTS, "TextEncode")
        self._seeds = comfy_graph.inputs_named(self._nodes, comfy_graph.SEED_INPUTS)
        everything = comfy_graph.upstream(graph, outputs, with_negative=True)
        only_negative = [node for node in everything if not any(node is other for other in self._nodes)]
        self._negatives = comfy_graph.inputs_named(only_negative, comfy_graph.TEXT_INPUTS, "TextEncode")
        texts = {comfy_graph.text_of(own[title], graph) for own, title in self._prompts}
        if not self._prompts or len(texts - {""}) > 1:
            raise DepictedError(
                "It is not clear where the workflow takes its prompt; give it one positive “CLIP Text Encode” node."
            )
        if not self._seeds:
            raise DepictedError("The workflow has no seed to set; give it a sampler with a “seed”.")

    @classmethod
    def read(cls, path: Path) -> "Workflow":
        """Read a workflow in API format, or the one in a picture that ComfyUI made."""
        data = read_bytes(path, NO_LIMITS)
        try:
            if path.suffix.casefold() == ".json":
                graph = json.loads(data)
            else:
                graph = json.loads(embedded_texts(io.BytesIO(data), NO_LIMITS.megapixels)["prompt"])
            for node in graph.values():
                # The server marks the nodes that it ran, often with NaN, and would trust an old mark.
                node.pop("is_changed", None)
            return cls(graph)
        except MALFORMED as error:
            raise DepictedError(
                "The file holds no workflow in ComfyUI's API format; save it with “Export (API)”, or give a PNG that it made."
            ) from error

    @property
    def model(self) -> str:
        return comfy_graph.model_name(self._nodes) or "unnamed"

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for any two pictures of one workflow, whatever their prompts and seeds."""
        blank = self._with(ImageRequest("", 0), "")
        nodes = [
            [node["class_type"], node["inputs"]]
            for node in comfy_graph.upstream(blank.graph, [self.output], with_negative=True)
        ]
        if self.is_distilled:
            # Its guidance means another thing than `cfg`, so it must not join pictures for which that was set.
            nodes.append(["distilled guidance"])
        return hashlib.sha256(json.dumps(nodes, sort_keys=True).encode()).hexdigest()[:FINGERPRINT_LENGTH]

    @property
    def has_cfg(self) -> bool:
        """Whether a sampler uses classifier-free guidance, without which no negative prompt is read."""
        return any(own[title] != 1 for own, title in comfy_graph.inputs_named(self._nodes, ["cfg"]))

    @property
    def is_distilled(self) -> bool:
        """Whether guidance is an input of the model, as in FLUX, and not the sampler's `cfg`."""
        types = [
            str(own[title]) for own, title in comfy_graph.inputs_named(self._nodes, ["type"], "CLIPLoader")
        ]
        is_flux = any("flux" in name.casefold() for name in (self.model, *types))
        has_input = any("guidance" in node["inputs"] for node in self._guiding_nodes())
        return has_input or (is_flux and not self.has_cfg)

    def _guiding_nodes(self) -> list[comfy_graph.Node]:
        """The nodes that settle FLUX's guidance. Each overrules those whose conditioning it takes."""
        nodes = [node for node in self._nodes if FLUX_GUIDES.search(node["class_type"])]
        sources = [str(own[title][0]) for own, title in comfy_graph.inputs_named(nodes, ["conditioning"])]
        overruled = list(comfy_graph.upstream(self.graph, sources))
        return [node for node in nodes if not any(node is other for other in overruled)]

    def _places(self, setting: str) -> list[tuple[comfy_graph.Node, str]]:
        if setting == "negative":
            return self._negatives
        if setting == "guidance" and self.is_distilled:
            places = comfy_graph.inputs_named(self._guiding_nodes(), ["guidance"])
        else:
            node_kind = "Latent" if setting == "size" else ""
            places = comfy_graph.inputs_named(self._nodes, SETTINGS[setting], node_kind)
        # Two passes, such as a draft and its refinement, have a setting each, and both are left alone.
        return places if len(places) == len(SETTINGS[setting]) else []

    def takes(self, setting: str) -> bool:
        return bool(self._places(setting))

    def own_value(self, setting: str) -> Any:
        """What the workflow itself has for a setting, if that is one plain value."""
        values = [own[title] for own, title in self._places(setting)]
        is_plain = values and not isinstance(values[0], list) and values.count(values[0]) == len(values)
        return values[0] if is_plain else None

    def _with(self, image: ImageRequest, file_prefix: str) -> "Workflow":
        filled = Workflow(copy.deepcopy(self.graph))
        for own, title in filled._prompts:
            own[title] = image.prompt
        for own, title in filled._seeds:
            own[title] = image.seed
        for own, title in comfy_graph.inputs_named(filled._nodes, ["batch_size"]):
            own[title] = 1
        for own, title in comfy_graph.inputs_named(filled._nodes, ["filename_prefix"]):
            own[title] = file_prefix
        return filled

    def graph_for(self, generation: Generation, image: ImageRequest, file_prefix: str) -> comfy_graph.Graph:
        """The graph that draws this picture."""
        filled = self._with(image, file_prefix)
        for setting in (*SETTINGS, "negative"):
            value = getattr(generation, setting)
            if value not in (None, ""):
                for own, title in filled._places(setting):
                    own[title] = value
        return filled.graph
