"""More things that mean nothing, each of which is like some hint in one way."""

from random import Random

from canvas import WHITE, Canvas, Layer, sheer
from cues import pulsing, wave
from geometry import Box, heading
from indicator_art import arrow
from pieces import star
from scenery import Scenery
from theme import Theme


def _anywhere(screen: Box, rng: Random) -> complex:
    return screen.at(rng.uniform(0.15, 0.85), rng.uniform(0.15, 0.85))


def fidgeting_piece(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    piece, at = theme.piece(rng.randrange(6), rng.uniform(70, 170)), _anywhere(screen, rng)
    period, hop, tilt = rng.uniform(700, 2600), rng.uniform(0, 16) * 1j, rng.choice([0, 12, 180])
    return lambda canvas, t: canvas.stamp(
        piece, at + hop * wave(t, period), turn=heading(tilt * wave(t, period))
    )


def butterfly(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    piece, at = theme.piece(rng.randrange(6), rng.uniform(40, 90)), _anywhere(screen, rng)
    periods, reach = [rng.uniform(5000, 14000) for _ in range(3)], rng.uniform(100, 260)

    def draw(canvas: Canvas, t_ms: float) -> None:
        away = complex(wave(t_ms, periods[0]), wave(t_ms, periods[1])) * reach
        canvas.stamp(piece, at + away, turn=heading(40 * wave(t_ms, periods[2] / 9)))

    return draw


def sparkles(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    sheet = Canvas.blank(theme.scale, 44)
    sheet.polygon(star(0, rng.uniform(16, 40), 4), rng.choice([WHITE, *theme.colours]))
    stamp = sheet.to_stamp()
    lights = [(_anywhere(screen, rng), rng.uniform(900, 5000)) for _ in range(rng.randint(3, 9))]

    def draw(canvas: Canvas, t_ms: float) -> None:
        for at, period in lights:
            canvas.stamp(stamp, at, opacity=2 * wave(t_ms + period * at.real, period) - 1)

    return draw


def filling_bar(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    bar = Box.around(screen.at(0.5, rng.choice([0.13, 0.6, 0.9])), rng.uniform(260, 520), 30)
    period = rng.uniform(5000, 25000)

    def draw(canvas: Canvas, t_ms: float) -> None:
        canvas.panel(bar.grown(5), 14, theme.ink)
        end = bar.at(0.1 + 0.9 * (t_ms / period % 1), 1)
        canvas.panel(Box(bar.left, bar.top, end.real, end.imag), 10, theme.accent)

    return draw


def pulsing_words(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    sheet = Canvas.blank(theme.scale, 320)
    words = rng.choice(["LEVEL 12", "BEST SCORE 300", "New season", "Loading..."])
    sheet.text(0, words, rng.uniform(36, 60), WHITE, theme.ink)
    return pulsing(sheet.to_stamp(), screen.at(0.5, rng.uniform(0.15, 0.85)), rng)


def page_dots(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    count = rng.randint(5, 9)
    row = Box.around(screen.at(0.5, rng.choice([0.2, 0.85, 0.92])), 38 * count).row(count, 0.5)

    def draw(canvas: Canvas, _: float) -> None:
        for at in row:
            canvas.disc(at, 9, sheer(WHITE, 0.8))

    return draw


def arrow_button(theme: Theme, screen: Box, lane: float, rng: Random) -> Layer:
    at = screen.at(rng.choice([0.1, 0.5, 0.9]), rng.choice([0.14, 0.8, 0.92]))
    stamp, turn = arrow(theme.scale, 70, WHITE), rng.choice([1, 1, -1, 1j])

    def draw(canvas: Canvas, _: float) -> None:
        canvas.disc(at, 56, theme.accent, theme.ink, 4)
        canvas.stamp(stamp, at + 35 * turn, turn=turn)

    return draw


RARE_SCENERY: dict[str, Scenery] = {
    "a fidgeting piece": fidgeting_piece,
    "a butterfly": butterfly,
    "sparkles": sparkles,
    "a filling bar": filling_bar,
    "pulsing words": pulsing_words,
    "page dots": page_dots,
    "an arrow button": arrow_button,
}
