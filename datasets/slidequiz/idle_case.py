"""Animates a level that shows no hint."""

import scenery
from fairness import draw_times
from plan import CasePlan
from rare_scenery import RARE_SCENERY
from stage import Stage


def add_idle_scenery(stage: Stage, plan: CasePlan) -> None:
    rng = stage.rng
    stage.notes = ["indicator: none"]
    names = [*scenery.LARGE, *scenery.SMALL, *(RARE_SCENERY if plan.busy else [])]
    stage.add_scenery(rng.sample(names, rng.randint(1, 3)))
    if rng.random() < 0.4:
        scenery.paging_arrows(stage.still, stage.theme, rng)
        stage.notes.append("with: paging arrows")
    stage.times = draw_times(rng, stage.frame_counts)
