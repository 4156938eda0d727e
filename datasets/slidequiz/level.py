"""What a layout hands back after painting a level: the move that the game wants."""

from dataclasses import dataclass, field

from canvas import Stamp
from geometry import Box, Route


@dataclass
class Level:
    route: Route
    start: Box
    end: Box | None  # None when only the direction counts
    piece: Stamp  # the thing that is dragged
    caption: str
    objects: list[Box]
    via: list[Box] = field(default_factory=list)
    reversible: bool = False
    # False when only the hint, and nothing in the scene, says where the stroke ends.
    scene_tells_ends: bool = True


def drag(start: Box, end: Box, piece: Stamp, caption: str, objects: list[Box]) -> Level:
    return Level(Route([start.centre, end.centre]), start, end, piece, caption, objects)
