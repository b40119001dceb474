"""The random, augmented crops of a picture that the steering encoder scores. Gradients pass through them."""

import math
import random

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.transforms import InterpolationMode
from torchvision.transforms import functional as transforms

NOISE = 0.1


class Cropper:
    """All its chance comes from the seed, and is drawn on the CPU."""

    def __init__(self, side: int, count: int, seed: int) -> None:
        self.side, self.count = side, count
        self.chance = random.Random(seed)
        self.noise = torch.Generator().manual_seed(self.chance.getrandbits(63))

    def crops(self, picture: Tensor) -> Tensor:
        """Cut augmented crops from a square picture of 3 channels between 0 and 1."""
        crops = torch.stack([self._augmented(self._cut(picture)) for _ in range(self.count)])
        strengths = NOISE * torch.rand(self.count, 1, 1, 1, generator=self.noise)
        return crops + (strengths * torch.randn(crops.shape, generator=self.noise)).to(crops.device)

    def _cut(self, picture: Tensor) -> Tensor:
        whole = picture.shape[-1]
        size = self.chance.randint(min(self.side, whole), whole)
        top, left = (self.chance.randint(0, whole - size) for _ in range(2))
        square = picture[None, :, top : top + size, left : left + size]
        return functional.interpolate(square, self.side, mode="bicubic", antialias=True)[0].clamp(0, 1)

    def _augmented(self, crop: Tensor) -> Tensor:
        chance = self.chance
        if chance.random() < 0.5:
            crop = transforms.hflip(crop)
        if chance.random() < 0.4:
            crop = transforms.adjust_sharpness(crop, chance.uniform(0, 0.3))
        if chance.random() < 0.8:
            crop = self._turned_and_shifted(crop)
        if chance.random() < 0.4:
            crop = self._in_perspective(crop)
        if chance.random() < 0.7:
            crop = transforms.adjust_saturation(crop, chance.uniform(0.99, 1.01))
            crop = transforms.adjust_hue(crop, chance.uniform(-0.01, 0.01))
        return crop

    def _turned_and_shifted(self, crop: Tensor) -> Tensor:
        """By up to 30° and a tenth of the side. torchvision's own cannot repeat the border."""
        angle = math.radians(self.chance.uniform(-30, 30))
        cos, sin = math.cos(angle), math.sin(angle)
        # The grid runs from −1 to 1.
        x, y = (self.chance.uniform(-0.2, 0.2) for _ in range(2))
        matrix = crop.new_tensor([[[cos, -sin, x], [sin, cos, y]]])
        grid = functional.affine_grid(matrix, [1, *crop.shape], align_corners=False)
        return functional.grid_sample(crop[None], grid, padding_mode="border", align_corners=False)[0]

    def _in_perspective(self, crop: Tensor) -> Tensor:
        """Each corner moves inward by up to a tenth of the side."""
        last = self.side - 1
        corners = [[0, 0], [last, 0], [last, last], [0, last]]
        moved = [[abs(at - self.chance.randint(0, self.side // 10)) for at in corner] for corner in corners]
        return transforms.perspective(crop, corners, moved, InterpolationMode.BILINEAR)
