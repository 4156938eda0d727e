"""Draws frame times at random until the frames show enough for a person to solve the case."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random

from choreography import Pose

MIN_SPAN = 0.4
NEAR = 0.12  # of the path's length
CLEAR_OPACITY = 0.8


def draw_times(
    rng: Random, counts: range, is_fair: Callable[[list[int]], bool] = lambda _: True
) -> list[int]:
    for _ in range(500):
        count = rng.choice(counts)
        # Several tries at each count, lest long cases crowd out the short ones.
        for _ in range(100):
            times = [0, *accumulate(rng.randint(300, 1500) for _ in range(count - 1))]
            if is_fair(times):
                return times
    raise RuntimeError("no frame times show enough of this hint")


def shows_the_move(poses: list[Pose], reach: float, landmarks: Sequence[float]) -> bool:
    """`reach` is the share of the path that is travelled; each landmark needs a sighting near."""
    seen = [p.progress * reach for p in poses if p.opacity >= CLEAR_OPACITY and abs(p.away) < 1]
    return (
        len(seen) >= 2
        and max(seen) - min(seen) >= MIN_SPAN
        and all(any(abs(at - mark * reach) <= NEAR for at in seen) for mark in landmarks)
    )
