"""The detector's fourth channel: how a picture differs from the background of earlier frames."""

import cv2
import numpy as np

from bank import Bank
from scenes import sized_icon
from sprite import Array, Rng, blend

# As `motion` in crates/core/src/indicator/background.rs.
GAIN = 4


def with_motion(picture: Array, ground: Array) -> Array:
    red, green, blue = cv2.split(cv2.absdiff(picture, ground))
    gap = cv2.convertScaleAbs(cv2.max(cv2.max(red, green), blue), alpha=GAIN)
    return cv2.merge([*cv2.split(picture), gap])


def shifted(picture: Array, by: Array) -> Array:
    matrix = np.column_stack([np.eye(2), by])
    return cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def stir(rng: Rng, bank: Bank, picture: Array, ground: Array) -> None:
    """Scenery that moves: things that come, go or fidget, and parts of the scene that sway."""
    side = len(picture)
    for _ in range(rng.choice([0, 0, 1, 2, 4, 7])):
        size = int(np.exp(rng.uniform(2.3, 4.7)))
        thing = bank.clutter[rng.integers(len(bank.clutter))]
        icon = sized_icon(rng, thing, size, rng.random() < 0.4)
        at, choice = rng.integers(-size // 2, side - size // 2, 2), rng.random()
        opacity = min(rng.uniform(0.15, 3), 1)
        if choice < 0.85:
            blend(picture, icon, at[0], at[1], opacity)
        if choice > 0.55:
            x, y = at + rng.normal(0, 0.15 * size, 2).astype(int)
            blend(ground, icon, x, y, opacity)
    if rng.random() < 0.25:
        (x, y), (w, h) = rng.integers(0, side - 20, 2), rng.integers(20, 130, 2)
        window = np.s_[y : y + h, x : x + w]
        ground[window] = shifted(ground[window], rng.normal(0, 2.5, 2))
