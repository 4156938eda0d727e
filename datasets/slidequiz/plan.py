"""Which games there are and what each case shows. The plan is the same for every seed."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from random import Random

import action_games
import grid_games
import table_games
from canvas import Canvas
from geometry import Box
from level import Level
from theme import Theme

GAMES, SWIPES = 59, 200

LAYOUTS: dict[str, Callable[[Canvas, Theme, Box, Random], Level]] = {
    "match": grid_games.match_three,
    "blocks": grid_games.block_puzzle,
    "tracing": action_games.tracing,
    "runner": action_games.runner,
    "cooking": table_games.cooking,
    "merge": grid_games.merge,
    "maze": grid_games.maze,
    "slingshot": action_games.slingshot,
    "cards": table_games.solitaire,
    "shadows": table_games.shadows,
    "words": grid_games.word_search,
    "tubes": table_games.tubes,
    "slider": grid_games.sliding_blocks,
    "flick": action_games.flick,
    "pins": action_games.pull_the_pin,
}
# Three games of each layout, then more of the common genres.
LAYOUT_ORDER = [*LAYOUTS] * 3 + [*LAYOUTS][:7] + ["cards", "shadows", "match", "tracing"]
LAYOUT_ORDER += ["tubes", "merge", "words"]
CURVED = ("tracing", "maze")
REVERSIBLE = ("match", "merge", "runner")
DIRECTION_ONLY = ("runner", "slingshot", "flick", "pins")
LANDSCAPE_GAMES = (7, 19, 24, 30, 41)

INDICATORS = {"hand": 144, "finger": 6, "pencil": 6, "cursor": 6, "dot": 5, "ring": 5}
INDICATORS |= {"arrow": 7, "ghost": 7, "chevrons": 6, "": 8}
DIFFICULTIES = {"": 70, "temporal": 42, "camouflaged": 22, "compound": 22, "busy": 16}
DIFFICULTIES |= {"temporal compound": 10, "temporal busy": 6, "camouflaged busy": 6}
DIFFICULTIES |= {"temporal camouflaged": 6}


@dataclass(frozen=True)
class CasePlan:
    kind: str  # "swipe", "tap" or "idle"
    indicator: str = ""
    motion: str = "loop"  # a key of choreography.MOTIONS, or of tap_case.PRESSES
    lone_cue: str = ""  # what shows the move when there is no indicator
    camouflage: str = ""  # "faint", "tinted" or "small"
    companion: str = ""  # a second mover that belongs to the hint
    flaw: str = ""  # "stops short", "drawn off the object" or "wants a lower drop"
    busy: bool = False
    path: bool = False
    endpoints: bool = False
    text: bool = False
    widgets: bool = False


@dataclass(frozen=True)
class GamePlan:
    name: str
    layout: str
    landscape: bool
    cases: list[CasePlan] = field(default_factory=list)


def _deal(counts: dict[str, int], rng: Random) -> Iterator[str]:
    """Shuffles so that every stretch, and so the first few games, has about the same mix."""
    spread = [((i + rng.random()) / n, name) for name, n in counts.items() for i in range(n)]
    return (name for _, name in sorted(spread))


def _unassisted(layout: str, plan: CasePlan, used: Counter[str]) -> CasePlan:
    cues = ["marching dashes", "growing line"]
    if layout not in CURVED:
        cues.append("bobbing arrow")
    if layout not in CURVED + DIRECTION_ONLY:
        cues.append("pulsing endpoints")
    cue = min(reversed(cues), key=lambda name: used[name])
    used[cue] += 1
    ends = cue == "pulsing endpoints"
    return replace(plan, lone_cue=cue, path=not ends, endpoints=ends, text=False)


def _swipe(
    layout: str, indicator: str, hard: str, lone_cues: Counter[str], rng: Random
) -> CasePlan:
    plan = CasePlan(
        "swipe",
        indicator,
        busy="busy" in hard,
        path=layout == "tracing" or rng.random() < 0.24,
        endpoints=layout not in DIRECTION_ONLY and rng.random() < 0.36,
        text=rng.random() < 0.42,
    )
    if not indicator:
        return _unassisted(layout, plan, lone_cues)
    if "temporal" in hard and indicator != "chevrons":
        motions = ["phases", "phases", "flies in"]
        motions += [] if layout in CURVED else ["once", "glimpsed"]
        motions += ["swing"] * 3 if layout in REVERSIBLE else []
        plan = replace(plan, motion=rng.choice(motions))
    if "camouflaged" in hard:
        styles = ["faint", "faint", "tinted"] + ([] if indicator == "ghost" else ["small"])
        plan = replace(plan, camouflage=rng.choice(styles))
    if "compound" in hard:
        companions = ["bobbing arrow"]
        if indicator != "chevrons":
            companions += ["trail", "caption"] + ([] if indicator == "ghost" else ["ghost"] * 2)
        companion = rng.choice(companions)
        plan = replace(plan, companion=companion, text=plan.text or companion == "caption")
    if indicator == "hand" and layout not in CURVED + DIRECTION_ONLY and rng.random() < 0.2:
        plan = replace(plan, flaw=rng.choice(["stops short", "drawn off the object"]))
    return plan


def plan_games() -> list[GamePlan]:
    rng = Random("plan")
    indicators, difficulties = _deal(INDICATORS, rng), _deal(DIFFICULTIES, rng)
    sizes = _deal({"3": 4 * GAMES - SWIPES, "4": SWIPES - 3 * GAMES}, rng)
    presses = _deal({"presses": 6, "jabs": 5, "pulses": 5, "presses two buttons": 4}, rng)
    widgets = _deal({"yes": 60, "": 180}, rng)
    games, low_drops = [], 0
    lone_cues: Counter[str] = Counter()
    for index, layout in enumerate(LAYOUT_ORDER):
        count = int(next(sizes))
        cases = [
            _swipe(layout, next(indicators), next(difficulties), lone_cues, rng)
            for _ in range(count)
        ]
        if layout == "blocks" and cases[-1].indicator == "hand" and low_drops < 3:
            cases[-1] = replace(cases[-1], flaw="wants a lower drop")
            low_drops += 1
        if index % 3 == 0:
            cases.append(CasePlan("tap", "hand", next(presses), text=rng.random() < 0.4))
        elif index % 3 == 1:
            cases.append(CasePlan("idle"))
        cases = [replace(case, widgets=bool(next(widgets))) for case in cases]
        games.append(GamePlan(f"{layout}{index + 1:02}", layout, index in LANDSCAPE_GAMES, cases))
    return games


def plan_rare_games() -> list[GamePlan]:
    """The kinds that the full set lacks, and more screens with no hint."""
    games = []
    for index, layout in enumerate(LAYOUT_ORDER):
        cue = ["still arrow", "dotted path", "smear"][index // len(LAYOUTS) % 3 - index % 3]
        if layout in CURVED:
            cue = "dotted path"
        elif layout == "match":
            cue = "opposed arrows"
        cases = [
            CasePlan("swipe", lone_cue=cue, path=True),
            CasePlan("tap", ["hand", "arrow"][index % 2], "points at it"),
            *[CasePlan("idle", busy=True)] * 3,
        ]
        games.append(GamePlan(f"rare-{layout}{index + 1:02}", layout, False, cases))
    return games


def plan_samples() -> list[GamePlan]:
    cases = {
        "match": CasePlan("swipe", "hand", endpoints=True, text=True),
        "cooking": CasePlan("swipe", "hand", "phases", companion="ghost", widgets=True),
        "tracing": CasePlan("swipe", "hand", path=True),
        "merge": CasePlan("tap", "hand", "presses"),
        "slingshot": CasePlan("idle"),
    }
    return [GamePlan(layout, layout, False, [case]) for layout, case in cases.items()]
