"""A case under construction: its still picture, its moving layers and its labels."""

from dataclasses import dataclass, field
from random import Random

import scenery
from canvas import Canvas, Layer
from geometry import Box, Point
from level import Level
from rare_scenery import RARE_SCENERY
from theme import Theme


@dataclass(frozen=True)
class Swipe:
    start: Box
    end: Box | None
    direction: Point
    via: list[Box]


@dataclass
class Stage:
    still: Canvas
    theme: Theme
    level: Level
    buttons: list[Box]
    rng: Random
    art_seed: str  # the same throughout a game, so that it keeps its hand and its captions
    frame_counts: range
    layers: list[Layer] = field(default_factory=list)
    times: list[int] = field(default_factory=list)
    answers: list[Swipe | Box] = field(default_factory=list)  # a box alone is a tap
    hints: list[str] = field(default_factory=list)
    difficulty: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def caption_place(self) -> Point:
        screen = self.still.screen
        return complex(screen.width / 2, 190 if screen.height > screen.width else 112)

    def add_scenery(self, names: list[str]) -> None:
        screen = self.still.screen
        lane = scenery.clear_lane(screen, self.level.route.part(0, 1))
        for name in names:
            make = (scenery.LARGE | scenery.SMALL | RARE_SCENERY)[name]
            self.layers.append(make(self.theme, screen, lane, self.rng))
        self.notes.append("scenery: " + " and ".join(names))
