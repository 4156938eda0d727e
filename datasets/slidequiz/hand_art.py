"""Paints a hand design in one game's proportions and finish, anchored at its fingertip."""

from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from canvas import BLACK, INK, WHITE, Canvas, Colour, Stamp, hsv, mix, sheer
from geometry import Point, heading, parse_points, spline
from hand_outlines import HandDesign

SKIN_TONES = [(255, 216, 184), (246, 194, 154), (228, 170, 126), (190, 130, 90), (140, 94, 66)]
NAIL = "-3,2 3,2 3.6,11 -3.6,11"
GLOVE_SEAMS = ("11,62 12,70 14,78", "21,61 21,69 21,78", "31,63 30,70 28,78")


@dataclass(frozen=True)
class Finish:
    fill: Colour | None
    edge: Colour
    edge_width: float
    relief: float
    cuff: Colour | None


def _finish(name: str, rng: Random) -> Finish:
    sleeve = rng.choice([None, None, WHITE, hsv(rng.random(), 0.7, 0.85)])
    skin = rng.choice(SKIN_TONES)
    brown = mix(skin, (90, 36, 20), 0.65)
    return {
        "flat": Finish(WHITE, (205, 208, 216), 0, 0, rng.choice([None, WHITE])),
        "outlined": Finish(rng.choice([WHITE, WHITE, skin]), INK, rng.uniform(2.5, 5), 0, None),
        "hollow": Finish(None, WHITE, rng.uniform(4, 6), 0, None),
        "dark": Finish(INK, WHITE, 3, 0, None),
        "glove": Finish(WHITE, INK, rng.uniform(1.8, 4), rng.uniform(0, 0.5), WHITE),
        "plush": Finish((248, 250, 255), (140, 155, 195), rng.choice([0, 1.4]), 0.8, WHITE),
        "yellow": Finish((255, 204, 60), (200, 126, 20), rng.choice([0, 2]), 0.7, sleeve),
        "skin": Finish(skin, brown, rng.choice([0, 1.4, 2.6]), rng.uniform(0.3, 0.9), sleeve),
        "manicured": Finish(skin, brown, rng.choice([0, 0.9]), 0.9, None),
    }[name]


def _add_relief(canvas: Canvas, strength: float, softness: float) -> None:
    """Lights the shape from the top left, taking its blurred mask as a height field."""
    mask = canvas.image.getchannel("A").filter(ImageFilter.GaussianBlur(softness))
    height = np.asarray(mask, np.float32) / 255
    slope = (np.gradient(height, axis=0) + np.gradient(height, axis=1)) * softness
    shade = strength * (0.3 * slope - 0.42 * (1 - height))
    pixels = np.asarray(canvas.image, np.float32)
    pixels[..., :3] *= 1 + shade[..., None] * np.array([0.85, 1, 1], np.float32)
    canvas.image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def paint_hand(design: HandDesign, rng: Random, scale: float, length: float, tilt: float) -> Stamp:
    """`tilt` is in degrees, clockwise from pointing up."""
    finish_name = rng.choice(design.finishes)
    finish = _finish(finish_name, rng)
    breadth = rng.uniform(0.9, 1.18) * rng.choice([1, 1, 1, -1])
    finger, bow = rng.uniform(0.82, 1.2), rng.uniform(-9, 9)
    unit = length / (64 + 36 * finger)

    def reshape(p: Point) -> Point:
        y = min(p.imag, 36) * finger + max(p.imag - 36, 0)
        return complex(p.real * breadth + bow * (y / 100) ** 2, y) * unit * heading(tilt)

    def curve(controls: str, closed: bool) -> list[Point]:
        return [reshape(p) for p in spline(parse_points(controls), closed)]

    canvas = Canvas.blank(scale, length * 1.35)
    outline = curve(design.outline, True)
    canvas.polygon(outline, finish.fill, finish.edge, finish.edge_width * unit)
    if finish.relief:
        _add_relief(canvas, finish.relief, 5 * unit * scale)
    stitched = finish_name == "glove" and len(design.creases) == 3
    for crease in design.creases + (GLOVE_SEAMS if stitched else ()):
        colour = finish.edge if finish.edge_width else sheer(finish.edge, 0.55)
        canvas.line(curve(crease, False), colour, max(1.2, finish.edge_width * 0.8) * unit)
    if finish_name == "manicured":
        nail = rng.choice([(255, 228, 220), (255, 228, 220), (214, 40, 70)])
        widen = max(1, parse_points(design.outline)[1].real / 5)
        canvas.polygon([reshape(p * widen) for p in spline(parse_points(NAIL))], nail)
    if finish.cuff:
        a, b = parse_points(design.wrist)
        band = [a - 4 - 6j, (a + b) / 2 - 4j, b + 4 - 6j, b + 6 + 10j, (a + b) / 2 + 13j]
        cuff = [reshape(p) for p in spline([*band, a - 6 + 10j])]
        edge = finish.edge if finish.edge_width else mix(finish.cuff, BLACK, 0.25)
        canvas.polygon(cuff, finish.cuff, edge, max(1, finish.edge_width) * unit)
    stamp = canvas.to_stamp()
    if rng.random() < 0.5:
        return stamp.shadowed(2.5 * unit * scale, 0.4, (2 + 4j) * unit * scale)
    return stamp
