"""A gesture as timed moves, and as commands for Android's `input`."""

import math
import re
from itertools import pairwise

from ._types import Gesture

MOVE_EVERY_MS = 30
# Before Android 12, each `input` call takes a third of a second, so moves cannot be dense.
QUICK_INPUT = 31
QUICK_CALL_MS = 20
MOTION_EVENTS = 29
FLICK_MS = 200


def moves(gesture: Gesture) -> list[tuple[float, float]]:
    """Even steps after the first point, through every waypoint."""
    legs = list(pairwise(gesture.points))
    length = max(1, sum(math.dist(a, b) for a, b in legs))
    step = length / min(40, max(4, gesture.duration_ms // MOVE_EVERY_MS))
    found = []
    for (x0, y0), (x1, y1) in legs:
        count = max(1, round(math.hypot(x1 - x0, y1 - y0) / step))
        shares = (n / count for n in range(1, count + 1))
        found += [(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share) for share in shares]
    return found


def touch_scale(wm_size: str, frame_size: tuple[int, int]) -> float:
    """Touches count in the override size, which `wm size` prints last."""
    sizes = re.findall(r"size: (\d+)x(\d+)", wm_size)
    return min(map(int, sizes[-1])) / min(frame_size) if sizes else 1


def input_script(gesture: Gesture, api: int, scale: float) -> str:
    """One script, so that the finger lifts even if the link is lost."""

    def at(point: tuple[float, float]) -> str:
        return f"{point[0] * scale:.0f} {point[1] * scale:.0f}"

    def sleep(ms: float) -> list[str]:
        return [f"sleep {(ms - QUICK_CALL_MS) / 1000:.3f}"] if ms > QUICK_CALL_MS else []

    start, end = at(gesture.points[0]), at(gesture.points[-1])
    total_ms = gesture.hold_ms + gesture.duration_ms + gesture.rest_ms
    is_slow_swipe = gesture.kind == "swipe" and total_ms >= FLICK_MS
    if api < (MOTION_EVENTS if len(gesture.points) > 2 else QUICK_INPUT) or not is_slow_swipe:
        return f"input swipe {start} {end} {total_ms}"
    steps = moves(gesture) if api >= QUICK_INPUT else gesture.points[1:]
    commands = ["trap '' HUP", f"input motionevent DOWN {start}", *sleep(gesture.hold_ms)]
    for step in steps:
        commands += [*sleep(gesture.duration_ms / len(steps)), f"input motionevent MOVE {at(step)}"]
    return "; ".join([*commands, *sleep(gesture.rest_ms), f"input motionevent UP {end}"])
