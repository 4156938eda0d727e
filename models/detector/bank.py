"""The parts that training crops are mixed from. Drawing is slow and mixing is fast."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import icons
import pointers
from hands import drawn_hand, restyled
from scenes import blob, scene
from sprite import Array, Rng, Sprite

OTHER_POINTERS = (
    (pointers.arrow, 1000),
    (pointers.arrowhead, 350),
    (pointers.cursor, 550),
    (pointers.pencil, 700),
)


@dataclass
class Bank:
    sprites: list[Sprite]
    scenes: list[Array]
    clutter: list[Array]


def load_bank(work: Path, icon_folder: Path, share: Path) -> Bank:
    """Each part has its own seed and its own file in `work`, so one can be drawn again alone."""

    def part(name: str, seed: int, draw: Callable[[Rng], list[Any]]) -> list[Any]:
        file = work / f"{name}.pickle"
        if not file.exists():
            file.write_bytes(pickle.dumps(draw(np.random.default_rng(seed))))
        return list(pickle.loads(file.read_bytes()))

    def draw_clutter(rng: Rng) -> list[Array]:
        drawn = icons.clutter(icon_folder, rng) + [blob(rng) for _ in range(300)]
        return drawn + 2 * icons.clip_art(share / "openclipart/png")

    def draw_sprites(rng: Rng) -> list[Sprite]:
        hand_icons = icons.hand_icons(icon_folder)
        drawn = [drawn_hand(rng) for _ in range(6000)]
        drawn += [icons.icon_hand(rng, icon) for icon in hand_icons for _ in range(50)]
        drawn += [draw(rng) for draw, count in OTHER_POINTERS for _ in range(count)]
        return [restyled(rng, sprite) for sprite in drawn]

    work.mkdir(parents=True, exist_ok=True)
    fonts, clutter = sorted(share.glob("fonts/**/*.[ot]t[fc]")), part("clutter", 1, draw_clutter)
    scenes = part("scenes", 2, lambda rng: [scene(rng, clutter, fonts) for _ in range(5000)])
    return Bank(part("sprites", 3, draw_sprites), scenes, clutter)
