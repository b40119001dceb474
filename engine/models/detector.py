"""Finding the people in a picture."""

import threading

import torch
from PIL import Image
from torchvision.ops import nms

from engine.models import hub
from engine.models.catalogue import DETECTORS
from engine.models.device import device, dtype, precision
from engine.results.common import ModelInfo

Box = tuple[int, int, int, int]
CONFIDENCE = 0.9


class Detector:
    def __init__(self, name: str) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        source = DETECTORS[name]
        self.info = ModelInfo(
            name=name, id=source, revision=hub.locate(source, "config.json")[1], precision=precision()
        )
        self.processor = hub.prepared(AutoImageProcessor, source)
        self.model, _ = hub.weights(AutoModelForObjectDetection, source)
        self.lock = threading.Lock()

    def people(self, picture: Image.Image) -> list[Box]:
        # Enlarging a small picture to the model's usual 800 px costs much and shows it nothing new.
        side = min(max(min(picture.size), 384), 800)
        inputs = self.processor(
            images=picture, size={"shortest_edge": side, "longest_edge": 1333}, return_tensors="pt"
        )
        with self.lock, torch.inference_mode():
            output = self.model(**inputs.to(device(), dtype()))
        found = self.processor.post_process_object_detection(output, CONFIDENCE, [picture.size[::-1]])[0]
        person = found["labels"] == self.model.config.label2id["person"]
        boxes = found["boxes"][person].float().cpu()
        kept = boxes[nms(boxes, found["scores"][person].float().cpu(), 0.7)].round().int().tolist()
        clipped = [
            (max(a, 0), max(b, 0), min(c, picture.width), min(d, picture.height)) for a, b, c, d in kept
        ]
        return [box for box in clipped if box[2] - box[0] > 3 and box[3] - box[1] > 3]
