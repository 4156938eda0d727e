"""A pointer picture with its active point, and the compositing that every stage shares."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

Array = Any
Rng = np.random.Generator
CLASSES = ("hand", "arrow", "tool")
HAND, ARROW, TOOL = range(len(CLASSES))


@dataclass
class Sprite:
    """Points up. `pixels` is premultiplied RGBA; `size` is its length without any forearm."""

    pixels: Array
    tip: tuple[float, float]
    size: float
    kind: int


def colour(rng: Rng) -> Array:
    saturation = rng.uniform(0, 0.15) if rng.random() < 0.25 else rng.uniform(0.2, 1)
    hsv = np.array([[[rng.uniform(0, 360), saturation, rng.uniform(0.02, 1) ** 0.55]]], "f4")
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0] * 255


def paint(canvas: Array, mask: Array, fill: Array) -> None:
    """Lays `fill` over a float premultiplied RGBA canvas, through an 8-bit mask."""
    x, y, w, h = cv2.boundingRect(mask)
    window = np.s_[y : y + h, x : x + w]
    alpha = mask[window][..., None].astype("f4") / 255
    canvas[window] *= 1 - alpha
    canvas[window][..., :3] += (fill[window] if fill.ndim == 3 else fill) * alpha
    canvas[window][..., 3:] += 255 * alpha


def grow(mask: Array, by: float) -> Array:
    outside = cv2.distanceTransform((mask < 128).astype("u1"), cv2.DIST_L2, 3)
    return (np.clip(by + 1 - outside, 0, 1) * 255).astype("u1")


def trimmed(pixels: Array, tip: tuple[float, float], size: float, kind: int) -> Sprite:
    pixels = np.clip(pixels, 0, 255).astype("u1")
    x, y, w, h = cv2.boundingRect((pixels[..., 3] > 8).astype("u1"))
    return Sprite(pixels[y : y + h, x : x + w].copy(), (tip[0] - x, tip[1] - y), size, kind)


def blend(picture: Array, layer: Array, x: int, y: int, opacity: float = 1) -> None:
    """Lays a premultiplied RGBA layer over an RGB picture, clipped to it."""
    x0, y0 = max(x, 0), max(y, 0)
    x1 = min(x + layer.shape[1], picture.shape[1])
    y1 = min(y + layer.shape[0], picture.shape[0])
    if x1 <= x0 or y1 <= y0:
        return
    part = layer[y0 - y : y1 - y, x0 - x : x1 - x]
    clear = cv2.cvtColor(255 - cv2.convertScaleAbs(part[..., 3], alpha=opacity), cv2.COLOR_GRAY2RGB)
    behind = cv2.multiply(picture[y0:y1, x0:x1], clear, scale=1 / 255)
    front = cv2.cvtColor(part, cv2.COLOR_RGBA2RGB)
    picture[y0:y1, x0:x1] = cv2.addWeighted(behind, 1, front, opacity, 0)
