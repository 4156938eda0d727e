"""Things that move, or look like a hint, and mean nothing."""

from collections.abc import Callable
from random import Random

from canvas import WHITE, Canvas, Layer
from cues import pulsing, wave
from geometry import Box, Point, heading
from indicator_art import arrow
from pieces import paint_character, paint_cloud, star
from theme import Theme


def clear_lane(screen: Box, keep_clear: list[Point]) -> float:
    """The height at which a big mover is farthest from the given places."""
    lanes = [screen.height * share for share in (0.17, 0.3, 0.5, 0.7, 0.87)]
    return max(lanes, key=lambda y: min(abs(y - p.imag) for p in keep_clear))


def particles(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    sheet = Canvas.blank(theme.scale, 22)
    sheet.polygon(star(0, 18, rng.choice([2, 4, 5, 8])), rng.choice([WHITE, *theme.colours]))
    flake, fall = sheet.to_stamp(), rng.choice([1, 1, -1]) * rng.uniform(0.04, 0.14)
    flakes = [
        (rng.random(), rng.random(), rng.uniform(0.5, 1.3)) for _ in range(rng.randint(8, 30))
    ]

    def draw(canvas: Canvas, t_ms: float) -> None:
        for across, down, size in flakes:
            at = screen.at(across, (down + fall * size * t_ms / 1000) % 1)
            canvas.stamp(flake, at + 18 * wave(t_ms, 3000 * size), size, 0.85)

    return draw


def clouds(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    cloud, speed = paint_cloud(theme.scale, rng.uniform(260, 380)), rng.uniform(0.02, 0.06)
    span, first = screen.width + 400, rng.uniform(0, screen.width)

    def draw(canvas: Canvas, t_ms: float) -> None:
        for i in range(2):
            x = (first + i * span / 2 + speed * t_ms) % span - 200
            canvas.stamp(cloud, complex(x, lane - 50 * i), opacity=0.85)

    return draw


def walker(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    height = rng.uniform(240, 320)
    figure = paint_character(rng.choice(theme.colours), rng.randrange(2), theme.scale, height)
    speed = rng.choice([-1, 1]) * rng.uniform(0.06, 0.16)
    span, first = screen.width + height, rng.uniform(0, screen.width)

    def draw(canvas: Canvas, t_ms: float) -> None:
        x = (first + speed * t_ms) % span - height / 2
        canvas.stamp(figure, complex(x, lane - 14 * abs(wave(t_ms, 700))))

    return draw


def mascot(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    figure = paint_character(rng.choice(theme.colours), rng.randrange(2), theme.scale, 320)
    at, period = complex(rng.choice([140, screen.width - 140]), lane), rng.uniform(900, 1700)

    def draw(canvas: Canvas, t_ms: float) -> None:
        hop = 36j * abs(wave(t_ms, period * 1.3))
        canvas.stamp(figure, at - hop, turn=heading(12 * wave(t_ms, period)))

    return draw


def lively_button(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    button = theme.button(rng.choice(["DAILY GIFT", "SHOP", "BONUS"]), rng.uniform(260, 340))
    at, period = screen.at(0.5, 1) - 80j, rng.uniform(700, 1300)
    if rng.random() < 0.5:
        return pulsing(button, at, rng)
    return lambda canvas, t_ms: canvas.stamp(button, at, opacity=0.6 + 0.4 * wave(t_ms, period))


def paging_arrows(still: Canvas, theme: Theme, rng: Random) -> None:
    stamp, down = arrow(theme.scale, 76, theme.accent), rng.choice([0.14, 0.5])
    still.stamp(stamp, still.screen.at(1, down) - 12)
    still.stamp(stamp, still.screen.at(0, down) + 12, turn=-1)


Scenery = Callable[[Theme, Box, float, Random], Layer]
LARGE: dict[str, Scenery] = {"a walker": walker, "a mascot": mascot, "clouds": clouds}
SMALL: dict[str, Scenery] = {"particles": particles, "a lively button": lively_button}
