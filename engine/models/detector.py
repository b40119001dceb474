"""Finding the people in a picture."""

import torch
from PIL import Image
from torchvision.ops import nms

from . import hub, pretrained
from .device import SingleNetwork, device
from .faces.crops import Edges

SOURCE = "facebook/detr-resnet-50"
CONFIDENCE, OVERLAP = 0.9, 0.7


class Detector(SingleNetwork):
    def __init__(self, snapshot: hub.Snapshot) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        self.processor = pretrained.processor(AutoImageProcessor, snapshot)
        super().__init__(pretrained.model(AutoModelForObjectDetection, snapshot, device()))
        self.info = snapshot.info("detr", SOURCE, self.network.precision)

    def people(self, picture: Image.Image) -> list[Edges]:
        # Enlarging a small picture to the model's usual 800 px costs much and shows it nothing new.
        side = min(max(min(picture.size), 384), 800)
        inputs = self.processor(
            images=picture, size={"shortest_edge": side, "longest_edge": 1333}, return_tensors="pt"
        )
        self.place()
        model = self.network.module
        with self.lock, torch.inference_mode():
            output = model(**self.network.inputs(dict(inputs)))
        found = self.processor.post_process_object_detection(output, CONFIDENCE, [picture.size[::-1]])[0]
        person = found["labels"] == model.config.label2id["person"]
        boxes = found["boxes"][person].float().cpu()
        scores = found["scores"][person].float().cpu()
        kept = boxes[nms(boxes, scores, OVERLAP)].round().int().tolist()
        clipped = [
            (max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height))
            for left, top, right, bottom in kept
        ]
        return [box for box in clipped if box[2] - box[0] > 3 and box[3] - box[1] > 3]
