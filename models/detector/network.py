"""A small one-stage detector: each cell of a stride-8 grid predicts class, fingertip and box."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from samples import GEOMETRY
from sprite import CLASSES


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        self.body = nn.Sequential(*(conv(channels, channels) for _ in range(depth)))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class Detector(nn.Module):
    """Takes RGB and motion in 0..1, sides in multiples of 32; gives class logits and geometry."""

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(conv(4, 16, 2), conv(16, 24, 2), conv(24, 48, 2), Residual(48, 1))
        self.to_16 = nn.Sequential(conv(48, 64, 2), Residual(64, 2))
        self.to_32 = nn.Sequential(conv(64, 96, 2), Residual(96, 2), conv(96, 64, kernel=1))
        self.back_to_16 = nn.Sequential(conv(64, 64), conv(64, 48, kernel=1))
        self.back_to_8 = conv(48, 40)
        self.head = nn.Conv2d(40, len(CLASSES) + GEOMETRY, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[: len(CLASSES)], -4.5)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.to_8(image)
        middle = self.to_16(fine)
        middle = self.back_to_16(
            middle + functional.interpolate(self.to_32(middle), scale_factor=2)
        )
        fine = self.back_to_8(fine + functional.interpolate(middle, scale_factor=2))
        return self.head(fine)


def worst_false_alarm(output: Tensor, heat: Tensor) -> Tensor:
    """For each crop, the highest score given away from every tip."""
    is_far = heat.amax(1, keepdim=True) < 0.01
    return (output[:, : len(CLASSES)].sigmoid() * is_far).amax((1, 2, 3))


def loss(output: Tensor, heat: Tensor, geometry: Tensor, counted: Tensor) -> tuple[Tensor, Tensor]:
    """Focal loss on the heat maps, and L1 on the geometry near each tip."""
    logits, guess = output[:, : len(CLASSES)], output[:, len(CLASSES) :]
    chance, is_tip = logits.sigmoid(), heat == 1
    found = -functional.logsigmoid(logits) * (1 - chance) ** 2
    spurious = -functional.logsigmoid(-logits) * chance**2 * (1 - heat) ** 4
    focal = torch.where(is_tip, found, 1.5 * spurious).sum() / is_tip.sum().clamp(min=1)
    weights = torch.tensor([1, 1, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4]).view(1, -1, 1, 1)
    error = ((guess - geometry).abs() * weights).sum(1)
    return focal, (error * counted).sum() / counted.sum().clamp(min=1)
