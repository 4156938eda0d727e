"""Game pieces and characters, drawn from a few outlines."""

import math

from canvas import BLACK, INK, WHITE, Canvas, Colour, Stamp, mix, sheer
from geometry import Box, Point, arc, heading, parse_points, spline

FAMILIES = ("gems", "sweets", "fruit", "critters", "tiles")
FRUIT = (
    "0,-30 30,-48 54,-10 32,48 0,42 -32,48 -54,-10 -30,-48",
    "-14,-44 14,-44 20,-8 48,22 24,50 -24,50 -48,22 -20,-8",
    "0,-34 50,-42 40,10 0,58 -40,10 -50,-42",
    "-52,4 -30,-36 30,-36 52,4 30,42 -30,42",
    "10,-46 40,-20 36,30 -14,50 -54,30 -10,18 10,-10",
    "-24,-40 24,-40 22,0 0,56 0,56 -22,0",
)


def star(centre: Point, radius: float, points: int = 5) -> list[Point]:
    return [
        centre + radius * (0.5 if i % 2 else 1) * heading(180 * i / points - 90)
        for i in range(2 * points)
    ]


def _lobed(lobes: int, depth: float) -> list[Point]:
    return [
        heading(a - 90) * (46 - 46 * depth * (1 - math.cos(math.radians(a * lobes))))
        for a in range(0, 360, 5)
    ]


def _face(canvas: Canvas, at: Point, size: float) -> None:
    for side in (-1, 1):
        eye = at + complex(side * 0.16, -0.05) * size
        canvas.disc(eye, size * 0.11, WHITE)
        canvas.disc(eye + size * 0.02, size * 0.055, INK)
    canvas.line(arc(at + 0.08j * size, size * 0.12, 25, 130)[::6], INK, size * 0.03)


def paint_piece(family: str, kind: int, colour: Colour, scale: float, size: float) -> Stamp:
    """One of six kinds in a family. They differ in outline as well as in colour."""
    # Drawn 100 units wide, on a sheet whose scale brings that to `size`.
    canvas = Canvas.blank(scale * size / 100, 64)
    dark = mix(colour, BLACK, 0.45)
    if family == "gems":
        sides = (4, 6, 3, 5, 8, 7)[kind]
        rim = [48 * heading(360 * i / sides - 90) for i in range(sides)]
        canvas.polygon(rim, colour, dark, 3)
        for i, corner in enumerate(rim):
            light = WHITE if (corner + rim[i - 1]).real < 0 else BLACK
            canvas.polygon([0, corner, rim[i - 1]], sheer(light, 0.1 + 0.14 * (i % 2)))
        canvas.polygon([p * 0.55 for p in rim], mix(colour, WHITE, 0.3))
    elif family == "tiles":
        canvas.panel(Box.around(3j, 92), 16, dark)
        canvas.panel(Box.around(-2j, 92, 86), 16, colour)
        canvas.text(-2j, str(2 ** (kind + 1)), 50, WHITE, dark)
    elif family == "fruit":
        canvas.polygon(spline(parse_points(FRUIT[kind])), colour, dark, 3)
        leaf = spline(parse_points("0,-32 0,-32 6,-54 30,-52 30,-52 20,-34"))
        canvas.polygon(leaf, (84, 176, 62), (40, 100, 40), 2)
        canvas.line(arc(0, 24, 190, 45)[::8], sheer(WHITE, 0.55), 7)
    else:
        body = _lobed((2, 5, 3, 4, 8, 6)[kind], (0.1, 0.17, 0.13, 0.11, 0.06, 0.14)[kind])
        canvas.polygon(body, colour, dark, 3)
        if family == "critters":
            _face(canvas, 0, 100)
        else:
            swirl = [heading(a) * a / 28 for a in range(0, 720, 20)]
            canvas.line(swirl, sheer(WHITE, 0.7), 5)
    return canvas.to_stamp()


def paint_character(colour: Colour, ears: int, scale: float, height: float) -> Stamp:
    canvas = Canvas.blank(scale * height / 100, 70)
    dark = mix(colour, BLACK, 0.5)
    for side in (-1, 1):
        canvas.disc(complex(side * 15, 45), 8, dark)
        canvas.line([complex(side * 26, 6), complex(side * 40, 22)], dark, 8)
        ear = complex(side * 20, -38)
        canvas.polygon(star(ear, 16, 3) if ears % 2 else arc(ear, 11), colour, dark, 2)
    body = spline(parse_points("-26,-42 26,-42 36,0 34,46 -34,46 -36,0"))
    canvas.polygon(body, colour, dark, 2)
    canvas.disc(24j, 16, mix(colour, WHITE, 0.55))
    _face(canvas, -14j, 70)
    return canvas.to_stamp()


def paint_ball(colour: Colour, scale: float, size: float) -> Stamp:
    canvas = Canvas.blank(scale * size / 100, 56)
    canvas.disc(0, 48, colour, mix(colour, BLACK, 0.6), 4)
    canvas.polygon(star(0, 28), WHITE)
    canvas.line(arc(0, 38, 200, 50)[::8], sheer(WHITE, 0.6), 6)
    return canvas.to_stamp()


def paint_cloud(scale: float, width: float) -> Stamp:
    canvas = Canvas.blank(scale * width / 100, 56)
    for at, radius in ((-30 + 6j, 17), (-8 - 6j, 24), (18 + 0j, 20), (35 + 9j, 13)):
        canvas.disc(at, radius, WHITE)
    canvas.panel(Box(-42, 4, 44, 23), 10, WHITE)
    return canvas.to_stamp()
