"""Finding the people in a picture."""

import torch
from PIL import Image
from torchvision.ops import nms

from ..core.schema import ModelInfo
from . import hub, pretrained
from .device import device
from .locks import ProcessLock

Box = tuple[int, int, int, int]
SOURCE = "facebook/detr-resnet-50"
CONFIDENCE = 0.9


class Detector:
    def __init__(self, snapshot: hub.Snapshot) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        self.processor = pretrained.processor(AutoImageProcessor, snapshot)
        self.network = pretrained.model(AutoModelForObjectDetection, snapshot, device()).network
        self.info = ModelInfo(
            name="detr", id=SOURCE, revision=snapshot.revision, precision=self.network.precision
        )
        self.lock = ProcessLock()

    def place(self) -> None:
        with self.lock:
            self.network.placed()

    def people(self, picture: Image.Image) -> list[Box]:
        # Enlarging a small picture to the model's usual 800 px costs much and shows it nothing new.
        side = min(max(min(picture.size), 384), 800)
        inputs = self.processor(
            images=picture, size={"shortest_edge": side, "longest_edge": 1333}, return_tensors="pt"
        )
        with self.lock:
            model = self.network.placed()
            with torch.inference_mode():
                output = model(**self.network.inputs(dict(inputs)))
        found = self.processor.post_process_object_detection(output, CONFIDENCE, [picture.size[::-1]])[0]
        person = found["labels"] == model.config.label2id["person"]
        boxes = found["boxes"][person].float().cpu()
        kept = boxes[nms(boxes, found["scores"][person].float().cpu(), 0.7)].round().int().tolist()
        clipped = [
            (max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height))
            for left, top, right, bottom in kept
        ]
        return [box for box in clipped if box[2] - box[0] > 3 and box[3] - box[1] > 3]


def load_detector() -> Detector:
    return hub.load(SOURCE, hub.single_model("config.json"), Detector)
