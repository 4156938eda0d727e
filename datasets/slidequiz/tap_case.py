"""Puts a hand that only taps over a level."""

from random import Random

import cues
from canvas import GOLD, WHITE, Canvas, sheer
from choreography import Motion, Pose, Step, smoothstep
from fairness import draw_times
from geometry import Box, Route
from hand_art import paint_hand
from hand_outlines import DESIGNS
from indicator_art import arrow, legible, paint_indicator
from plan import CasePlan
from stage import Stage


def _press(at: float) -> list[Step]:
    return [(220, Pose(at, zoom=0.8)), (120, Pose(at, zoom=0.8)), (220, Pose(at)), (300, Pose(at))]


PRESSES: dict[str, list[Step]] = {
    "presses": _press(0),
    "jabs": [(380, Pose(away=20 + 32j)), (260, Pose()), (140, Pose())],
    "pulses": [(480, Pose(zoom=1.18)), (480, Pose(zoom=0.88))],
    "presses two buttons": [*_press(0), (320, Pose(1)), *_press(1), (320, Pose(0))],
}


def _dialog(stage: Stage, labels: list[str]) -> list[Box]:
    still, theme = stage.still, stage.theme
    cues.dim(still, [], stage.rng)
    card = Box.around(still.screen.at(0.5, stage.rng.uniform(0.45, 0.58)), 580, 420)
    theme.plate(still, card)
    still.text(card.at(0.5, 0.14), "A gift for you!", 46, theme.ink)
    still.stamp(theme.piece(stage.rng.randrange(6), 140), card.at(0.5, 0.44))
    buttons = [Box.around(at, 220, 92) for at in card.row(len(labels), 0.8)]
    for label, box in zip(labels, buttons, strict=True):
        still.stamp(theme.button(label, box.width, box.height), box.centre)
    return buttons


def _room_beside(target: Box, screen: Box, reach: float) -> list[complex]:
    """The ways in which something that long can point at the target and stay on the screen."""
    inner = screen.grown(-20)
    tails = {way: target.centre - way * reach for way in (1, 1j, -1, -1j)}
    return [
        way
        for way, at in tails.items()
        if inner.left < at.real < inner.right and inner.top < at.imag < inner.bottom
    ]


def add_pointing_hint(stage: Stage, plan: CasePlan) -> None:
    """A hand or an arrow that bounces beside its target, and never touches it."""
    still, rng, art = stage.still, stage.rng, Random(stage.art_seed)
    things = [box for box in stage.level.objects + stage.buttons if box.width < 200]
    target = rng.choice(things) if rng.random() < 0.7 else _dialog(stage, ["OK"])[0]
    if rng.random() < 0.4:
        cues.dim(still, [target], rng)
    way = rng.choice(_room_beside(target, still.screen, 240))
    if plan.indicator == "arrow":
        stamp, turn = arrow(still.scale, rng.uniform(70, 140), art.choice([WHITE, GOLD])), way
    else:
        design = DESIGNS[art.choice(list(DESIGNS))]
        stamp, turn = paint_hand(design, art, still.scale, rng.uniform(90, 170), 0), way * 1j
    edge = (target.width if way.real else target.height) / 2
    at = target.centre - way * (edge + rng.uniform(20, 50))
    stamp = legible(still, stamp, Route([at, at + 1]))
    period, reach = rng.uniform(600, 1300), rng.uniform(6, 22)
    stage.layers.append(
        lambda canvas, t: canvas.stamp(stamp, at + way * reach * cues.wave(t, period), turn=turn)
    )
    stage.times = draw_times(rng, stage.frame_counts)
    stage.answers.append(target)
    stage.hints = ["tap"]
    stage.notes = [f"indicator: {plan.indicator}", f"motion: {plan.motion}"]


def add_tap_hint(stage: Stage, plan: CasePlan) -> None:
    still, rng = stage.still, stage.rng
    if plan.motion == "presses two buttons":
        targets = _dialog(stage, ["KEEP", "SELL"])
    elif rng.random() < 0.5:
        targets = _dialog(stage, [rng.choice(["CLAIM", "OK", "PLAY"])])
    else:
        targets = [rng.choice([box for box in stage.level.objects if box.width < 200])]
    stage.buttons = stage.buttons + [box for box in targets if box not in stage.level.objects]
    if plan.text:
        words = cues.caption("Tap here", still.scale, 42, Random(stage.art_seed))
        still.stamp(words, stage.caption_place)
    route = Route([targets[0].centre, targets[-1].centre + 1])  # a route needs some length
    hand = legible(still, paint_indicator("hand", Random(stage.art_seed), still.scale), route)
    motion, ripples = Motion(PRESSES[plan.motion], smoothstep, rng.uniform(0, 9000)), rng.random()

    def draw(canvas: Canvas, t_ms: float) -> None:
        pose = motion.pose(t_ms)
        at = route.at(pose.progress)
        if ripples < 0.5 and pose.zoom < 0.97:
            canvas.disc(at, 20 + 150 * (1 - pose.zoom), None, sheer(WHITE, 0.8), 6)
        canvas.stamp(hand, at + pose.away, pose.zoom)

    def shows_each_press(times: list[int]) -> bool:
        poses = [motion.pose(t) for t in times]
        pressed = {p.progress for p in poses if p.zoom < 0.92 or plan.motion == "jabs"}
        return len(pressed) == len(targets)

    stage.layers.append(draw)
    stage.times = draw_times(rng, stage.frame_counts, shows_each_press)
    stage.answers += targets
    stage.hints = ["tap", "text"] if plan.text else ["tap"]
    stage.notes = ["indicator: hand", f"motion: {plan.motion}"]
