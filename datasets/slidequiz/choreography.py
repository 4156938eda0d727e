"""How an indicator moves, fades and shrinks over time."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from geometry import Point, heading


@dataclass(frozen=True)
class Pose:
    progress: float = 0  # along the route
    opacity: float = 1
    zoom: float = 1
    away: Point = 0j  # from the route, while arriving or leaving


# The milliseconds that it takes to reach a pose from the one before.
Step = tuple[float, Pose]


@dataclass(frozen=True)
class Motion:
    steps: list[Step]
    ease: Callable[[float], float]
    head_start: float  # how far it has played at time 0; if negative, it has yet to begin
    repeats: bool = True

    def pose(self, t_ms: float) -> Pose:
        t_ms += self.head_start
        if self.repeats:
            t_ms %= sum(duration for duration, _ in self.steps)
        before = self.steps[-1][1]
        for duration, after in self.steps:
            if 0 <= t_ms < duration:
                share = self.ease(t_ms / duration)
                return Pose(
                    before.progress + (after.progress - before.progress) * share,
                    before.opacity + (after.opacity - before.opacity) * share,
                    before.zoom + (after.zoom - before.zoom) * share,
                    before.away + (after.away - before.away) * share,
                )
            t_ms, before = t_ms - duration, after
        return before


def _loop(travel: float, rng: Random) -> list[Step]:
    fade = rng.choice([0, 150, 250])
    return [
        (0, Pose(0, 0)),
        (fade, Pose(0)),
        (rng.uniform(80, 350), Pose(0)),
        (travel, Pose(1)),
        (rng.uniform(100, 400), Pose(1)),
        (fade, Pose(1, 0)),
        (rng.uniform(0, 450), Pose(1, 0)),
    ]


def _phases(travel: float, rng: Random) -> list[Step]:
    pressed = rng.uniform(0.74, 0.86)
    pulses = [(200, Pose(zoom=1.18)), (200, Pose())] * rng.randint(1, 2)
    stroke = [(220, Pose(0, 1, pressed)), (travel, Pose(1, 1, pressed)), (150, Pose(1, 1, pressed))]
    ending: list[Step] = [(400, Pose(1, 0, 1.2)), (400, Pose(0, 0)), (250, Pose())]
    if rng.random() < 0.6:
        opacity = rng.choice([1, 0.55])
        ending = [(200, Pose(1, opacity, 1.08)), (travel * 0.55, Pose(0, opacity, 1.08))]
    return [*pulses, *stroke, *ending]


def _swing(travel: float, rng: Random) -> list[Step]:
    rest = rng.uniform(0, 160)
    return [(travel, Pose(1)), (rest, Pose(1)), (travel, Pose(0)), (rest, Pose(0))]


def _flies_in(travel: float, rng: Random) -> list[Step]:
    entrance = 950 * heading(rng.uniform(20, 110))
    departure = 800 * heading(rng.choice([0, 180]) + rng.uniform(-15, 15))
    return [
        (0, Pose(0, 1, 1.15, entrance)),
        (600, Pose(0, 1, 1.05)),
        (300, Pose(0, 1, 0.88)),
        (travel, Pose(1, 1, 0.88)),
        (250, Pose(1, 1, 1.05)),
        (550, Pose(1, 1, 1.15, departure)),
        (0, Pose(1, 0, 1.15, departure)),
        (rng.uniform(100, 500), Pose(1, 0)),
    ]


def _glimpsed(travel: float, rng: Random) -> list[Step]:
    return [*_loop(travel, rng), (rng.uniform(2500, 4200), Pose(1, 0))]


def _once(travel: float, rng: Random) -> list[Step]:
    return _loop(travel * 1.7, rng)


MOTIONS: dict[str, Callable[[float, Random], list[Step]]] = {
    "loop": _loop,
    "phases": _phases,
    "swing": _swing,
    "flies in": _flies_in,
    "glimpsed": _glimpsed,
    "once": _once,
}


def smoothstep(share: float) -> float:
    return share * share * (3 - 2 * share)


EASINGS = (smoothstep, smoothstep, lambda share: share, lambda share: 1 - (1 - share) ** 2)


def choreograph(name: str, length: float, rng: Random) -> Motion:
    travel = rng.uniform(550, 1000) + length * rng.uniform(0.7, 1.5)
    steps, ease = MOTIONS[name](travel, rng), rng.choice(EASINGS)
    if name == "once":
        return Motion(steps, ease, -rng.uniform(300, 1200), repeats=False)
    return Motion(steps, ease, rng.uniform(0, 20_000))
