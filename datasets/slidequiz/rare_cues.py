"""Swipe hints with nothing that travels, or with nothing that looks like a pointer."""

from collections.abc import Callable

import cues
from canvas import INK, WHITE, Canvas, Colour, Layer, sheer
from choreography import Motion
from indicator_art import arrow
from stage import Stage


def still_arrow(stage: Stage, colour: Colour, motion: Motion) -> Layer:
    route, rng = stage.level.route, stage.rng
    length = min(route.length * rng.uniform(0.55, 0.95), 330)
    stamp = arrow(stage.still.scale, max(length, 70), colour)
    at = route.at(0.5 + length / route.length / 2)
    return lambda canvas, _: canvas.stamp(stamp, at, turn=route.direction(0.5))


def dotted_path(stage: Stage, colour: Colour, motion: Motion) -> Layer:
    route, radius = stage.level.route, stage.rng.uniform(5, 11)
    count = max(5, round(route.length / (radius * stage.rng.uniform(3.6, 5))))

    def draw(canvas: Canvas, _: float) -> None:
        for n in range(count + 1):
            canvas.disc(route.at(n / count), radius, colour, sheer(INK, 0.5), 1.5)

    return draw


def opposed_arrows(stage: Stage, colour: Colour, motion: Motion) -> Layer:
    route, rng = stage.level.route, stage.rng
    length, way = rng.uniform(48, 75), route.direction(0.5)
    stamp = arrow(stage.still.scale, length, colour)
    places = [(route.at(0.5) + (0.8 + 0.3j) * length * turn, turn) for turn in (way, -way)]
    layers = [cues.bobbing(stamp, at, turn, rng) for at, turn in places]

    def draw(canvas: Canvas, t_ms: float) -> None:
        for layer in layers:
            layer(canvas, t_ms)

    return draw


def smear(stage: Stage, colour: Colour, motion: Motion) -> Layer:
    route, rng = stage.level.route, stage.rng
    width, opacity = rng.uniform(36, 64), rng.uniform(0.2, 0.4)
    ink = INK if sum(stage.theme.board) > 560 else WHITE

    def draw(canvas: Canvas, t_ms: float) -> None:
        pose = motion.pose(t_ms)
        canvas.line(route.part(0, pose.progress), sheer(ink, opacity * pose.opacity), width)

    return draw


RARE_CUES: dict[str, Callable[[Stage, Colour, Motion], Layer]] = {
    "still arrow": still_arrow,
    "dotted path": dotted_path,
    "opposed arrows": opposed_arrows,
    "smear": smear,
}
