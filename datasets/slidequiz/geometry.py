"""Points, boxes and paths, in design units: the screen's short side is 720 of them."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

SHORT_SIDE = 720

# x + yj with y downwards, so that moving, scaling and turning are plain arithmetic.
Point = complex


def heading(degrees: float) -> Point:
    return cmath.rect(1, math.radians(degrees))


def clamp(value: float, low: float = 0, high: float = 1) -> float:
    return max(low, min(high, value))


def arc(centre: Point, radius: float, start: float = 0, sweep: float = 360) -> list[Point]:
    return [centre + radius * heading(start + sweep * i / 48) for i in range(49)]


def parse_points(text: str) -> list[Point]:
    """Reads "x,y x,y ...", which keeps an outline to a few lines."""
    pairs = (pair.split(",") for pair in text.split())
    return [complex(float(x), float(y)) for x, y in pairs]


def spline(controls: Sequence[Point], closed: bool = True) -> list[Point]:
    """A quadratic B-spline, by corner cutting. A repeated control point stays a corner."""
    points = list(controls)
    for _ in range(3):
        edges = pairwise(points + points[:1] if closed else points)
        cut = [a + (b - a) * share for a, b in edges for share in (0.25, 0.75)]
        points = cut if closed else [points[0], *cut, points[-1]]
    return points


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(centre: Point, width: float, height: float | None = None) -> "Box":
        dx, dy = width / 2, (height or width) / 2
        return Box(centre.real - dx, centre.imag - dy, centre.real + dx, centre.imag + dy)

    @staticmethod
    def bounding(points: Iterable[Point]) -> "Box":
        xs, ys = zip(*((p.real, p.imag) for p in points), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    def at(self, across: float, down: float) -> Point:
        return complex(self.left + across * self.width, self.top + down * self.height)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, by: Point) -> "Box":
        return Box.around(self.centre + by, self.width, self.height)

    def row(self, count: int, down: float) -> list[Point]:
        """Evenly spaced places across the box."""
        return [self.at((i + 0.5) / count, down) for i in range(count)]


class Route:
    """A polyline, addressed by the share of its length that has been covered."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = list(points)
        self._covered = [0.0, *accumulate(abs(b - a) for a, b in pairwise(points))]
        self.length = self._covered[-1]

    def at(self, progress: float) -> Point:
        distance = clamp(progress) * self.length
        i = min(bisect_right(self._covered, distance), len(self.points) - 1)
        share = (distance - self._covered[i - 1]) / (self._covered[i] - self._covered[i - 1])
        return self.points[i - 1] + (self.points[i] - self.points[i - 1]) * share

    def direction(self, progress: float) -> Point:
        step = self.at(progress + 0.01) - self.at(progress - 0.01)
        return step / abs(step)

    def part(self, start: float, end: float) -> list[Point]:
        steps = max(1, int((end - start) * self.length / 8))
        return [self.at(start + (end - start) * i / steps) for i in range(steps + 1)]

    def progress_of(self, point: Point) -> float:
        return min(range(201), key=lambda i: abs(self.at(i / 200) - point)) / 200
