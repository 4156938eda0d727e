"""Builds the cases of one game. They depend on nothing but the seed and that game's plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from geometry import SHORT_SIDE, Box
from idle_case import add_idle_scenery
from plan import LAYOUTS, CasePlan, GamePlan
from stage import Stage
from swipe_case import add_swipe_hint
from tap_case import add_pointing_hint, add_tap_hint
from theme import paint_backdrop, paint_hud, pick_theme


@dataclass(frozen=True)
class Capture:
    """How the screenshots are taken."""

    phones: dict[tuple[int, int], int]  # each size, with its weight
    frame_counts: range
    jpeg_quality: int


FULL_SIZE = Capture(
    {
        (720, 1280): 6,
        (750, 1334): 2,
        (720, 1520): 3,
        (1080, 1920): 4,
        (1080, 2340): 3,
        (1440, 2560): 1,
        (1440, 2960): 2,
    },
    range(8, 16),
    85,
)
RARE_SIZE = Capture({(540, 960): 2, (540, 1170): 1}, range(8, 16), 85)
SAMPLE_SIZE = Capture({(360, 640): 1}, range(8, 9), 35)


def _play_area(screen: Box) -> Box:
    """What the heads-up display and the caption leave free."""
    if screen.width > screen.height:
        return Box(170, 160, screen.right - 170, screen.bottom - 24)
    return Box.around(screen.centre + 50j, 660, min(screen.height - 420, 960))


def stage_cases(game: GamePlan, seed: int, capture: Capture) -> Iterator[tuple[CasePlan, Stage]]:
    key = f"{seed}/{game.name}"
    look = Random(key)
    short, long = look.choices(list(capture.phones), list(capture.phones.values()))[0]
    theme = pick_theme(look, short / SHORT_SIDE)
    backdrop = paint_backdrop(theme, look, (long, short) if game.landscape else (short, long))
    buttons = paint_hud(backdrop, theme, look)
    for index, plan in enumerate(game.cases):
        rng, still = Random(f"{key}/{index}"), backdrop.copy()
        level = LAYOUTS[game.layout](still, theme, _play_area(still.screen), rng)
        stage = Stage(still, theme, level, buttons, rng, f"{key}/art", capture.frame_counts)
        if plan.kind == "swipe":
            add_swipe_hint(stage, plan)
        elif plan.motion == "points at it":
            add_pointing_hint(stage, plan)
        elif plan.kind == "tap":
            add_tap_hint(stage, plan)
        else:
            add_idle_scenery(stage, plan)
        yield plan, stage
