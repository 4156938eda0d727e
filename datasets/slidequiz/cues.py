"""The hints that are not an indicator: lit paths, lit endpoints, arrows, captions and dimming."""

import math
from random import Random

from PIL import Image, ImageDraw, ImageFilter

from canvas import BLACK, INK, WHITE, Canvas, Colour, Layer, Stamp, sheer
from choreography import Motion
from geometry import Box, Point, Route, clamp, parse_points
from indicator_art import arrow


def wave(t_ms: float, period: float) -> float:
    return math.sin(math.tau * t_ms / period)


def dim(still: Canvas, spotlights: list[Box], rng: Random) -> None:
    coarse = 4  # the mask is soft, so it is drawn small
    width, height = still.image.size
    mask = Image.new("L", (width // coarse, height // coarse), rng.randint(100, 170))
    draw, unit = ImageDraw.Draw(mask), still.scale / coarse
    radius = rng.choice([14, 60]) * unit
    for box in (spot.grown(12) for spot in spotlights):
        corners = (box.left * unit, box.top * unit, box.right * unit, box.bottom * unit)
        draw.rounded_rectangle([round(c) for c in corners], int(radius), 0)
    mask = mask.filter(ImageFilter.GaussianBlur(rng.choice([1, 8]) * unit))
    still.image.paste(BLACK, (0, 0), mask.resize((width, height), Image.Resampling.BILINEAR))


def _arrowhead(canvas: Canvas, route: Route, progress: float, colour: Colour) -> None:
    at, turn = route.at(progress), route.direction(progress)
    head = [at + p * turn for p in parse_points("14,0 -22,-22 -22,22")]
    canvas.polygon(head, colour, sheer(INK, 0.6), 2)


def _dashes(canvas: Canvas, route: Route, colour: Colour, shift: float, duty: float) -> None:
    count = max(3, round(route.length / 42))
    for i in range(-1, count):
        start, end = clamp((i + shift) / count), clamp((i + shift + duty) / count)
        if end > start:
            canvas.line(route.part(start, end), sheer(INK, 0.55), 16)
            canvas.line(route.part(start, end), colour, 12)


def light_path(still: Canvas, route: Route, colour: Colour, both_ways: bool, rng: Random) -> None:
    style = rng.choice(["dots", "dashes", "band"])
    if style == "band":
        still.line(route.points, sheer(colour, 0.4), 44)
        still.line(route.points, sheer(colour, 0.85), 12)
    else:
        _dashes(still, route, colour, 0, 0.02 if style == "dots" else 0.45)
    if rng.random() < 0.6:
        _arrowhead(still, route, 1, colour)
        if both_ways:
            _arrowhead(still, Route(route.points[::-1]), 1, colour)


def marching_dashes(route: Route, colour: Colour, rng: Random) -> Layer:
    period = rng.uniform(450, 900)

    def draw(canvas: Canvas, t_ms: float) -> None:
        _dashes(canvas, route, colour, t_ms / period % 1, 0.4)
        _arrowhead(canvas, route, 1, colour)

    return draw


def growing_line(route: Route, colour: Colour, motion: Motion, reach: float, tail: float) -> Layer:
    """A line behind the moving point, at most `tail` of the route long."""

    def draw(canvas: Canvas, t_ms: float) -> None:
        pose = motion.pose(t_ms)
        head = pose.progress * reach
        if pose.opacity > 0 and head > 0 and abs(pose.away) < 1:
            line = route.part(max(0, head - tail), head)
            canvas.line(line, sheer(INK, 0.3 * pose.opacity), 26)
            canvas.line(line, sheer(colour, 0.85 * pose.opacity), 19)

    return draw


def light_endpoints(canvas: Canvas, ends: list[Box], colour: Colour, swell: float = 0) -> None:
    for box in ends:
        canvas.panel(box.grown(swell), 20, sheer(colour, 0.18), sheer(colour, 0.35), 17)
        canvas.panel(box.grown(swell), 20, None, colour, 6)


def pulsing_endpoints(ends: list[Box], colour: Colour, rng: Random) -> Layer:
    period = rng.uniform(700, 1300)
    return lambda canvas, t_ms: light_endpoints(canvas, ends, colour, 3 + 9 * wave(t_ms, period))


def bobbing(stamp: Stamp, at: Point, turn: Point, rng: Random) -> Layer:
    period, reach = rng.uniform(600, 1100), rng.uniform(12, 22)
    return lambda canvas, t: canvas.stamp(stamp, at + turn * reach * wave(t, period), turn=turn)


def pulsing(stamp: Stamp, at: Point, rng: Random) -> Layer:
    period = rng.uniform(700, 1400)
    return lambda canvas, t_ms: canvas.stamp(stamp, at, 1 + 0.08 * wave(t_ms, period))


def arrow_along(route: Route, colour: Colour, scale: float, rng: Random) -> Layer:
    """One long arrow from the thing to its target."""
    sheet, back = Canvas.blank(scale, route.length + 10), -route.length + 10
    head = parse_points("-56,17 -56,42 0,0 -56,-42 -56,-17")
    sheet.polygon([*head, back - 11j, back + 11j], colour, INK, 4)
    return bobbing(sheet.to_stamp(), route.at(1), route.direction(1), rng)


def arrow_at(target: Point, colour: Colour, screen: Box, scale: float, rng: Random) -> Layer:
    """A short arrow that points at a place from above, or from the side with more room."""
    turn = rng.choice([1j, 1 if target.real > screen.centre.real else -1])
    return bobbing(arrow(scale, rng.uniform(85, 125), colour), target - turn * 75, turn, rng)


def chevron_row(route: Route, chevron: Stamp, rng: Random) -> Layer:
    count, period = max(3, round(route.length / 70)), rng.uniform(500, 1000)

    def draw(canvas: Canvas, t_ms: float) -> None:
        for i in range(count):
            progress = (i + t_ms / period % 1) / count
            opacity = clamp(8 * min(progress, 1 - progress) + 0.3)
            canvas.stamp(chevron, route.at(progress), 1, opacity, route.direction(progress))

    return draw


def caption(words: str, scale: float, size: float, rng: Random) -> Stamp:
    sheet = Canvas.blank(scale, 360)
    if rng.random() < 0.5:
        sheet.text(0, words.upper(), size, WHITE, INK)
    else:
        paper, ink = rng.choice([((255, 246, 222), (96, 58, 30)), (sheer(BLACK, 0.7), WHITE)])
        box = Box.around(0, len(words) * size * 0.5 + 56, size * 1.9)
        sheet.panel(box, rng.choice([10, 36]), paper, ink, 3)
        sheet.text(0, words, size, ink)
    return sheet.to_stamp()
