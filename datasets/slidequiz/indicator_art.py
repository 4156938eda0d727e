"""The things that travel along a path, and the ways in which they are made hard to see."""

from random import Random

import numpy as np
from PIL import Image

from canvas import BLACK, GOLD, INK, WHITE, Canvas, Colour, Stamp, faded, hsv, mix, sheer
from geometry import SHORT_SIDE, Point, Route, heading, parse_points
from hand_art import paint_hand
from hand_outlines import DESIGNS, FINGER

CURSOR = "0,0 0,84 20,66 34,98 49,91 35,61 61,60"
ARROW = "0,0 -46,-38 -46,-16 -100,-16 -100,16 -46,16 -46,38"
CHEVRON = "18,0 -14,-36 -34,-36 -2,0 -34,36 -14,36"
HAND_TILTS = [0, 0, 0, -15, -25, -30, -35, -40, -45, -55, 25, -90, 90, 180]


def _shape(outline: str, scale: float, size: float, fill: Colour) -> Stamp:
    canvas = Canvas.blank(scale, size * 1.2)
    points = [p * size / 100 for p in parse_points(outline)]
    canvas.polygon(points, fill, mix(fill, BLACK, 0.75), size / 26)
    return canvas.to_stamp()


def arrow(scale: float, length: float, colour: Colour) -> Stamp:
    """Points right, and is anchored at its point."""
    return _shape(ARROW, scale, length, colour)


def _pencil(rng: Random, scale: float, length: float) -> Stamp:
    canvas = Canvas.blank(scale, length * 1.1)
    turn = heading(rng.choice([-55, -40, 50, -125])) * length / 100
    parts = [
        ("0,0 22,-8 22,8", (240, 208, 160)),
        ("0,0 8,-3 8,3", INK),
        ("22,-8 86,-8 86,8 22,8", hsv(rng.random(), 0.75, 0.95)),
        ("86,-8 100,-8 100,8 86,8", (250, 150, 165)),
    ]
    for outline, colour in parts:
        canvas.polygon([p * turn for p in parse_points(outline)], colour, INK, length / 70)
    return canvas.to_stamp()


def _touch_mark(kind: str, scale: float, radius: float, colour: Colour) -> Stamp:
    canvas = Canvas.blank(scale, radius * 1.3)
    if kind == "dot":
        canvas.disc(0, radius, sheer(colour, 0.4))
        canvas.disc(0, radius * 0.68, colour)
    else:
        canvas.disc(0, radius, sheer(colour, 0.12), colour, radius / 4)
    return canvas.to_stamp()


def paint_indicator(kind: str, rng: Random, scale: float, small: bool = False) -> Stamp:
    length = SHORT_SIDE * rng.triangular(0.12, 0.35, 0.18)
    if small:
        length = SHORT_SIDE * rng.uniform(0.08, 0.1)
    colour = rng.choice([WHITE, WHITE, GOLD, (110, 235, 255), (130, 240, 90)])
    if kind == "hand":
        design = DESIGNS[rng.choice(list(DESIGNS))]
        return paint_hand(design, rng, scale, length, rng.choice(HAND_TILTS))
    if kind == "finger":
        return paint_hand(FINGER, rng, scale, length * 0.85, rng.uniform(-45, 15))
    if kind == "pencil":
        return _pencil(rng, scale, length * 1.1)
    if kind == "cursor":
        return _shape(CURSOR, scale, max(50, length * 0.55), WHITE)
    if kind == "arrow":
        return arrow(scale, max(50, length * 0.65), colour)
    if kind == "chevrons":
        return _shape(CHEVRON, scale, 48 if small else 76, colour)
    return _touch_mark(kind, scale, max(18, length * 0.23), colour)


def _patch(still: Canvas, stamp: Stamp, at: Point) -> Image.Image:
    corner = at * still.scale - stamp.anchor
    x, y = round(corner.real), round(corner.imag)
    return still.image.crop((x, y, x + stamp.image.width, y + stamp.image.height))


def _contrast(still: Canvas, stamp: Stamp, route: Route) -> float:
    """The change in levels that a quarter of the stamp makes, where it shows least on the route."""
    pixels = np.asarray(stamp.image, np.float32)[::2, ::2]
    opacity = pixels[..., 3] / 255
    body = opacity > 0.3 * opacity.max()
    changes = []
    for step in range(7):
        under = np.asarray(_patch(still, stamp, route.at(step / 6)))[::2, ::2]
        change = np.abs(pixels[..., :3] - under).max(axis=2) * opacity
        changes.append(float(np.quantile(change[body], 0.75)))
    return min(changes)


def legible(still: Canvas, stamp: Stamp, route: Route) -> Stamp:
    """Backs the stamp with a dark halo if it would be lost, as white is on a pale board."""
    if _contrast(still, stamp, route) >= 60:
        return stamp
    for _ in range(2):
        stamp = stamp.shadowed(3 * still.scale, 0.8, 0)
    return stamp


def camouflage(still: Canvas, stamp: Stamp, route: Route, style: str) -> Stamp:
    """Makes the stamp "faint" or "tinted" like its background, but never too weak to be seen."""
    under = np.asarray(_patch(still, stamp, route.at(0.5))).mean(axis=(0, 1))
    background = stamp.silhouette(tuple(int(c) for c in under)).image
    for strength in (0.3, 0.4, 0.5, 0.65, 0.8):
        if style == "faint":
            hidden = Stamp(faded(stamp.image, strength), stamp.anchor)
        else:
            hidden = Stamp(Image.blend(background, stamp.image, strength), stamp.anchor)
        if _contrast(still, hidden, route) >= 26:
            return hidden
    return stamp
