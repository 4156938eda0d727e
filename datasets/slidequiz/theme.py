"""A game's look: palette, backdrop, buttons and heads-up display."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image

from canvas import BLACK, GOLD, INK, WHITE, Canvas, Colour, Stamp, hsv, mix, sheer
from geometry import SHORT_SIDE, Box, clamp, heading
from pieces import FAMILIES, paint_cloud, paint_piece, star

MOODS = {  # saturation and value of the backdrop, then of the boards on it
    "bright": ((0.55, 0.95), (0.45, 0.5)),
    "sunny": ((0.65, 0.85), (0.18, 0.97)),
    "pastel": ((0.16, 0.98), (0.22, 0.84)),
    "night": ((0.7, 0.3), (0.55, 0.2)),
    "earthy": ((0.5, 0.62), (0.3, 0.88)),
}
PATTERNS = ("hills", "planks", "rays", "bokeh", "checks", "skyline", "waves", "plain")


@dataclass(frozen=True)
class Theme:
    backdrop: Colour
    board: Colour
    accent: Colour
    colours: list[Colour]
    family: str
    roundness: float
    scale: float

    @property
    def ink(self) -> Colour:
        """For text and lines on a board."""
        return INK if sum(self.board) > 420 else WHITE

    def piece(self, kind: int, size: float) -> Stamp:
        return paint_piece(self.family, kind, self.colours[kind], self.scale, size)

    def plate(self, canvas: Canvas, box: Box) -> None:
        canvas.panel(box.moved(8j), self.roundness, sheer(BLACK, 0.25))
        canvas.panel(box, self.roundness, self.board, mix(self.board, self.accent, 0.6), 5)

    def button(self, words: str, width: float, height: float = 84) -> Stamp:
        canvas = Canvas.blank(self.scale, width / 2 + 12)
        box, dark = Box.around(0, width, height), mix(self.accent, BLACK, 0.45)
        canvas.panel(box.moved(6j), self.roundness * 1.4, dark)
        canvas.panel(box, self.roundness * 1.4, self.accent, dark, 2)
        canvas.text(0, words, height * 0.44, WHITE, dark)
        return canvas.to_stamp()


def pick_theme(rng: Random, scale: float) -> Theme:
    mood = rng.choice(list(MOODS))
    hue = rng.uniform(0.04, 0.14) if mood == "earthy" else rng.random()
    backdrop, board = MOODS[mood]
    shift, vividness = rng.uniform(-0.03, 0.03), rng.uniform(0.6, 0.9)
    colours = [hsv(h + shift, vividness, 0.95) for h in (0.99, 0.08, 0.16, 0.33, 0.56, 0.78)]
    rng.shuffle(colours)
    return Theme(
        hsv(hue, *backdrop),
        hsv(hue + rng.uniform(-0.12, 0.12), *board),
        hsv(hue + rng.uniform(0.25, 0.7), 0.75, 0.88),
        colours,
        rng.choice(FAMILIES),
        rng.choice([4, 12, 20, 30]),
        scale,
    )


def _pattern(canvas: Canvas, theme: Theme, rng: Random) -> None:
    screen, pattern = canvas.screen, rng.choice(PATTERNS)
    if pattern in ("hills", "waves"):
        for _ in range(4):
            cloud = paint_cloud(canvas.scale, rng.uniform(140, 280))
            canvas.stamp(cloud, screen.at(rng.random(), rng.uniform(0.08, 0.4)), opacity=0.6)
        ripples, ground = (5, (70, 160, 70)) if pattern == "hills" else (26, (30, 110, 200))
        for band in range(4):
            phase, down = rng.uniform(0, 6), 0.45 + 0.13 * band
            crest = [
                screen.at(i / 80, down + math.sin(phase + ripples * i / 80) * 0.2 / ripples)
                for i in range(81)
            ]
            colour = mix(theme.backdrop, ground, 0.3 + 0.17 * band)
            canvas.polygon([*crest, screen.at(1, 1), screen.at(0, 1)], colour)
    elif pattern == "planks":
        for x in range(0, int(screen.width), rng.randint(90, 150)):
            canvas.line([x, complex(x, screen.height)], sheer(BLACK, 0.3), 4)
        for _ in range(110):
            at = screen.at(rng.random(), rng.random())
            canvas.line([at, at + complex(3, rng.uniform(60, 260))], sheer(BLACK, 0.08), 3)
    elif pattern == "rays":
        for angle in range(0, 360, 30):
            ray = [screen.centre + 900 * heading(angle + side) for side in (0, 15)]
            canvas.polygon([screen.centre, *ray], sheer(WHITE, 0.13))
    elif pattern == "bokeh":
        for _ in range(60):
            glow = sheer(mix(rng.choice(theme.colours), WHITE, 0.5), rng.uniform(0.1, 0.3))
            canvas.disc(screen.at(rng.random(), rng.random()), rng.uniform(6, 70), glow)
    elif pattern == "checks":
        step = rng.randint(60, 120)
        for row in range(int(screen.height / step) + 1):
            for column in range(row % 2, int(screen.width / step) + 2, 2):
                canvas.panel(Box.around(complex(column, row) * step, step), 1, sheer(BLACK, 0.09))
    elif pattern == "skyline":
        for x in range(0, int(screen.width), 96):
            top = screen.height * rng.uniform(0.2, 0.6)
            wall = mix(theme.backdrop, rng.choice(theme.colours), 0.25)
            canvas.panel(Box(x, top, x + 90, screen.height), 3, mix(wall, BLACK, 0.25))
            for y in range(int(top) + 30, int(screen.height), 64):
                window = Box.around(complex(x + rng.choice([24, 64]), y), 22, 30)
                canvas.panel(window, 2, sheer(GOLD, 0.45))


def paint_backdrop(theme: Theme, rng: Random, size: tuple[int, int]) -> Canvas:
    noise = np.random.default_rng(rng.getrandbits(32))
    glow = np.array(mix(theme.backdrop, rng.choice([WHITE, BLACK, theme.accent]), 0.35))
    wash = np.linspace(glow, theme.backdrop, 160)[:, None, :]
    wash = wash + noise.normal(0, rng.choice([0, 0, 2, 5]), (160, 110, 1))
    image = Image.fromarray(wash.clip(0, 255).astype(np.uint8))
    canvas = Canvas(image.resize(size, Image.Resampling.BICUBIC), theme.scale)
    _pattern(canvas, theme, rng)
    return canvas


def paint_hud(canvas: Canvas, theme: Theme, rng: Random) -> list[Box]:
    """Returns the boxes of its buttons."""
    screen = canvas.screen
    if rng.random() < 0.5:
        canvas.panel(Box(-20, -20, screen.right + 20, 100), 10, mix(theme.board, BLACK, 0.3))
    sides = rng.sample([56, screen.right - 56], 2)
    pause = Box.around(complex(sides[0], 52), 68)
    canvas.panel(pause, theme.roundness * 1.3, theme.accent, WHITE, 3)
    for x in (-9, 9):
        canvas.line([pause.centre + x - 12j, pause.centre + x + 12j], WHITE, 8)
    purse = complex(clamp(sides[1], 104, screen.right - 104), 52)
    canvas.panel(Box.around(purse, 160, 50), 25, sheer(BLACK, 0.45))
    canvas.disc(purse - 56, 24, GOLD, (180, 120, 20), 4)
    canvas.text(purse + 20, str(rng.randrange(0, 2000, 5)), 30, WHITE)
    middle = complex(screen.width / 2, 52)
    if rng.random() < 0.6:
        title = rng.choice(["Level", "STAGE", "Day", "Moves", "Score"])
        canvas.text(middle, f"{title} {rng.randint(1, 30)}", 42, WHITE, INK)
    else:
        canvas.line([middle - 110, middle + 110], sheer(BLACK, 0.5), 28)
        canvas.line([middle - 110, middle + rng.uniform(-80, 60)], theme.accent, 20)
        for x in (-40, 35, 110):
            canvas.polygon(star(middle + x, 22), GOLD, INK, 2)
    buttons = [pause]
    count = rng.choice([0, 2, 3, 4]) if screen.width == SHORT_SIDE else 0
    for kind, at in enumerate(Box(80, 0, 640, screen.bottom - 68).row(count, 1)):
        buttons.append(Box.around(at, 92))
        canvas.panel(buttons[-1], theme.roundness * 1.5, theme.board, theme.accent, 5)
        canvas.stamp(theme.piece(kind, 58), at)
        canvas.disc(at + 36 + 32j, 16, (226, 60, 60))
        canvas.text(at + 36 + 32j, str(rng.randint(1, 5)), 22, WHITE)
    return buttons
