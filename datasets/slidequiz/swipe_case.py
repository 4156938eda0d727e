"""Puts a swipe tutorial over a level."""

from random import Random

import cues
import scenery
from canvas import GOLD, WHITE, Canvas, Colour, Layer, Stamp, faded
from choreography import Motion, choreograph
from fairness import draw_times, shows_the_move
from geometry import SHORT_SIDE, Box, Point, Route, heading
from indicator_art import camouflage, legible, paint_indicator
from level import Level
from plan import CasePlan
from rare_cues import RARE_CUES
from stage import Stage, Swipe

# Some block puzzles hold the piece this far above the finger.
LOWER_DROP = 0.19j * SHORT_SIDE


def _answers(level: Level, plan: CasePlan) -> list[Swipe]:
    direction, end = level.route.direction(0), level.end
    if end and plan.flaw == "wants a lower drop":
        end = end.moved(LOWER_DROP)
    answers = [Swipe(level.start, end, direction, level.via)]
    if level.reversible:
        answers.append(Swipe(end or level.start, level.start if end else None, -direction, []))
    return answers


def _ends(level: Level) -> list[Box]:
    return [level.start, level.end] if level.end else [level.start]


def _still_cues(stage: Stage, plan: CasePlan, colour: Colour) -> None:
    still, level, rng = stage.still, stage.level, stage.rng
    if plan.endpoints and rng.random() < 0.6:
        corridor = [Box.around(p, 70) for p in level.route.part(0, 1)] if level.via else []
        cues.dim(still, _ends(level) + corridor, rng)
    if plan.indicator and plan.endpoints:
        cues.light_endpoints(still, _ends(level), colour)
    if plan.indicator and plan.path:
        cues.light_path(still, level.route, colour, level.reversible, rng)
    if plan.text and plan.companion != "caption":
        words = cues.caption(level.caption, still.scale, 42, Random(stage.art_seed))
        still.stamp(words, stage.caption_place)


def _lone_cue(stage: Stage, name: str, colour: Colour, motion: Motion) -> Layer:
    route, rng = stage.level.route, stage.rng
    if name in RARE_CUES:
        return RARE_CUES[name](stage, colour, motion)
    if name == "marching dashes":
        return cues.marching_dashes(route, colour, rng)
    if name == "growing line":
        return cues.growing_line(route, colour, motion, 1, 1)
    if name == "bobbing arrow":
        return cues.arrow_along(route, colour, stage.still.scale, rng)
    return cues.pulsing_endpoints(_ends(stage.level), colour, rng)


def _indicator_stamp(stage: Stage, plan: CasePlan, route: Route) -> Stamp:
    if plan.indicator == "ghost":
        piece = stage.level.piece
        stamp = Stamp(faded(piece.image, 0.8), piece.anchor)
    else:
        small = plan.camouflage == "small"
        stamp = paint_indicator(plan.indicator, Random(stage.art_seed), stage.still.scale, small)
    stamp = legible(stage.still, stamp, route)
    if plan.camouflage in ("faint", "tinted"):
        return camouflage(stage.still, stamp, route, plan.camouflage)
    return stamp


def _traveller(stamp: Stamp, route: Route, motion: Motion, reach: float, steers: bool) -> Layer:
    def draw(canvas: Canvas, t_ms: float) -> None:
        pose = motion.pose(t_ms)
        progress = pose.progress * reach
        turn = route.direction(progress) if steers else 1
        canvas.stamp(stamp, route.at(progress) + pose.away, pose.zoom, pose.opacity, turn)

    return draw


def _companion(
    stage: Stage, name: str, colour: Colour, route: Route, motion: Motion, reach: float
) -> Layer:
    level, still = stage.level, stage.still
    if name == "bobbing arrow":
        target = level.route.at(1 if level.end else 0)
        return cues.arrow_at(target, colour, still.screen, still.scale, stage.rng)
    if name == "trail":
        return cues.growing_line(route, colour, motion, reach, stage.rng.uniform(0.4, 1))
    if name == "caption":
        words = cues.caption(level.caption, still.scale, 28, stage.rng)
        above = Stamp(words.image, words.anchor + 76j * still.scale)
        return _traveller(above, route, motion, reach, False)

    def carry_ghost(canvas: Canvas, t_ms: float) -> None:
        pose = motion.pose(t_ms)
        # A hand that is arriving, leaving or lifted for its way back carries nothing.
        if abs(pose.away) < 1 and pose.zoom <= 1:
            canvas.stamp(level.piece, route.at(pose.progress * reach), 1, pose.opacity * 0.65)

    return carry_ghost


def _fair_times(stage: Stage, plan: CasePlan, motion: Motion, reach: float) -> list[int]:
    level = stage.level
    if plan.indicator == "chevrons" or plan.lone_cue not in ("", "growing line", "smear"):
        return draw_times(stage.rng, stage.frame_counts)  # every frame shows the whole move
    landmarks: list[float] = []
    if plan.lone_cue or not level.scene_tells_ends:
        landmarks = [0, 1]
    elif level.via and not plan.path:
        landmarks = [0, 1, *(level.route.progress_of(box.centre) for box in level.via)]

    def is_fair(times: list[int]) -> bool:
        poses = [motion.pose(t) for t in times]
        if plan.motion == "glimpsed" and sum(pose.opacity > 0 for pose in poses) > 3:
            return False
        return shows_the_move(poses, reach, landmarks)

    return draw_times(stage.rng, stage.frame_counts, is_fair)


def _label(stage: Stage, plan: CasePlan) -> None:
    hints = {
        "indicator": plan.indicator,
        "path": plan.path,
        "endpoints": plan.endpoints,
        "text": plan.text,
    }
    difficulty = {
        "nonlinear": stage.level.via,
        "temporal": plan.motion != "loop",
        "camouflaged": plan.camouflage,
        "compound": plan.companion,
        "busy": plan.busy,
    }
    notes = {
        "indicator": plan.indicator or "none",
        "motion": plan.lone_cue or plan.motion,
        "camouflage": plan.camouflage,
        "with": plan.companion,
        "flaw": plan.flaw,
    }
    stage.hints = [name for name, present in hints.items() if present]
    stage.difficulty = [name for name, present in difficulty.items() if present]
    stage.notes = [f"{key}: {value}" for key, value in notes.items() if value]
    stage.answers += _answers(stage.level, plan)


def add_swipe_hint(stage: Stage, plan: CasePlan) -> None:
    level, rng = stage.level, stage.rng
    pale = sum(stage.theme.board) > 560
    colour = rng.choice(
        [(255, 130, 30), (40, 190, 250)] if pale else [WHITE, GOLD, (120, 255, 200)]
    )
    _label(stage, plan)
    _still_cues(stage, plan, colour)
    if plan.busy:
        stage.add_scenery([rng.choice(list(scenery.LARGE)), rng.choice(list(scenery.SMALL))])

    reach = rng.uniform(0.6, 0.8) if plan.flaw == "stops short" else 1
    offset: Point = 0j
    if plan.flaw == "drawn off the object":
        # Neighbouring cells would be confused by as large an offset as distant objects allow.
        offset = heading(rng.uniform(10, 80)) * min(rng.uniform(45, 80), level.route.length * 0.35)
    route = Route([point + offset for point in level.route.points])
    motion = choreograph(plan.motion, route.length, rng)
    stage.times = _fair_times(stage, plan, motion, reach)

    if plan.lone_cue:
        stage.layers.append(_lone_cue(stage, plan.lone_cue, colour, motion))
        return
    if plan.companion:
        stage.layers.append(_companion(stage, plan.companion, colour, route, motion, reach))
    stamp = _indicator_stamp(stage, plan, route)
    if plan.indicator == "chevrons":
        stage.layers.append(cues.chevron_row(route, stamp, rng))
    else:
        stage.layers.append(_traveller(stamp, route, motion, reach, plan.indicator == "arrow"))
