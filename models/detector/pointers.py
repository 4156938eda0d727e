"""Pointers that are no hand: arrows, mouse cursors and pencils."""

import cv2
import numpy as np

from hands import HEIGHT, WIDTH, capsule, hull, ink, rounded, shaded
from sprite import ARROW, TOOL, Array, Rng, Sprite, colour, grow, paint, trimmed

X, TOP = WIDTH / 2, 20.0


def finished(rng: Rng, parts: list[tuple[Array, Array]], length: float, kind: int) -> Sprite:
    canvas = np.zeros((HEIGHT, WIDTH, 4), "f4")
    if rng.random() < 0.6:
        whole = np.maximum.reduce([mask for mask, _ in parts])
        paint(canvas, grow(whole, rng.uniform(1.5, 7)), ink(rng, parts[0][1]))
    for mask, fill in parts:
        paint(canvas, mask, shaded(rng, mask, fill))
    return trimmed(canvas, (X, TOP + 4), length, kind)


def bright(rng: Rng) -> Array:
    return np.full(3, 250.0) if rng.random() < 0.3 else colour(rng)


def arrow(rng: Rng) -> Sprite:
    u = rng.uniform
    half, head = u(24, 52), u(30, 62)
    length, shaft = head + u(25, 110), half * u(0.15, 0.6)
    if rng.random() < 0.2:
        shaft = u(5, 11)
        mask = capsule((X, TOP + shaft), (X, TOP + length), shaft, shaft)
        for side in (-1, 1):
            mask |= capsule((X, TOP + shaft), (X + side * half, TOP + head), shaft, shaft)
    else:
        tail = shaft * u(0.3, 1.3)
        mask = hull([(X, TOP), (X - half, TOP + head), (X + half, TOP + head)])
        ends = [(shaft, head - 2), (tail, length)]
        mask |= hull([(X + side * w, TOP + y) for side in (-1, 1) for w, y in ends])
    return finished(rng, [(rounded(mask, u(0.5, 4)), bright(rng))], length, ARROW)


def arrowhead(rng: Rng) -> Sprite:
    """A triangle or a chevron, with no shaft."""
    half, depth = rng.uniform(30, 60), rng.uniform(36, 70)
    wings = [(X + side * half, TOP + depth) for side in (-1, 1)]
    mask = hull([(X, TOP), *wings])
    if rng.random() < 0.6:
        thickness = rng.uniform(6, 14)
        left, right = (capsule((X, TOP + thickness), end, thickness, thickness) for end in wings)
        mask = left | right
    return finished(rng, [(rounded(mask, rng.uniform(0.5, 5)), bright(rng))], 2.6 * half, ARROW)


def cursor(rng: Rng) -> Sprite:
    half, head, notch = rng.uniform(28, 38), rng.uniform(78, 92), rng.uniform(12, 24)
    corners = [(X, TOP), (X + half, TOP + head), (X, TOP + head - notch), (X - half, TOP + head)]
    mask = np.zeros((HEIGHT, WIDTH), "u1")
    cv2.fillPoly(mask, [np.array(corners, "i4")], 255)
    if rng.random() < 0.8:
        mask |= hull([(X + side * 8, TOP + y) for side in (-1, 1) for y in (50, head + 22)])
    return finished(rng, [(rounded(mask, rng.uniform(0.5, 3)), bright(rng))], head + 22, TOOL)


def pencil(rng: Rng) -> Sprite:
    half, cone, length = rng.uniform(7, 22), rng.uniform(22, 44), rng.uniform(100, 170)

    def band(start: float, end: float) -> Array:
        return hull([(X + side * half, TOP + y) for side in (-1, 1) for y in (start, end)])

    def point(share: float) -> Array:
        return hull([(X, TOP), *((X + s * half * share, TOP + cone * share) for s in (-1, 1))])

    parts = [(band(cone, length), colour(rng)), (band(length - 18, length), colour(rng))]
    if rng.random() < 0.5:  # a ferrule, and a facet along the shaft
        parts += [(band(length - 28, length - 18), np.full(3, rng.uniform(150, 240)))]
        facet = [(X + x, TOP + y) for x in (-half / 3, half / 3) for y in (cone, length - 28)]
        parts += [(hull(facet), np.minimum(parts[0][1] * rng.uniform(0.7, 1.3), 255))]
    parts += [(point(1), np.array([245, 215, 170]) * rng.uniform(0.8, 1.03))]
    parts += [(point(0.4), colour(rng) * 0.5)]
    return finished(rng, parts, length * 0.8, TOOL)
