"""Openly licensed icon sets, as training hands and as clutter. See ../README.md for credits."""

import io
import json
import re
import tarfile
from pathlib import Path

import cv2
import numpy as np
import resvg_py
from PIL import Image

from hands import ink, shaded, skin
from sprite import HAND, Array, Rng, Sprite, grow, paint, trimmed

CLUTTER_SIDE = 160
EMOJI_HANDS = ["backhand-index-pointing-up", "index-pointing-up"]
COLOUR_SETS = ["noto", "noto-v1", "twemoji", "fluent-emoji", "fluent-emoji-flat", "emojione"]
ONE_COLOUR_HANDS = {
    "mdi": ["cursor-pointer", "hand-pointing-up", "gesture-tap"],
    "material-symbols": ["touch-app", "touch-app-rounded", "touch-app-outline-rounded"],
    "ph": ["hand-pointing", "hand-pointing-thin", "hand-pointing-fill", "hand-pointing-bold"],
    "fa6-solid": ["hand-pointer"],
}
# Clutter must hold nothing that the detector is meant to find, and no repeats.
NOT_CLUTTER = re.compile(
    "hand|finger|point|arrow|cursor|click|touch|gesture|swipe|pen|crayon|brush|thumb|horns"
    "|-light|-dark|-medium|skin-tone|flag|family|couple|kiss|download|upload"
    "|^man-|^woman-|^men-|^women-"
)


class IconSet:
    """One `@iconify-json` package, read from the archive that `npm pack` writes."""

    def __init__(self, folder: Path, name: str) -> None:
        with tarfile.open(next(folder.glob(f"iconify-json-{name}-[0-9]*.tgz"))) as archive:
            member = archive.extractfile("package/icons.json")
            assert member is not None
            self.data = json.load(member)

    def render(self, name: str, size: int) -> Array:
        icon = {"width": 16, "height": 16} | self.data | self.data["icons"][name]
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'color="white" width="{size}" height="{size}" '
            f'viewBox="0 0 {icon["width"]} {icon["height"]}">{icon["body"]}</svg>'
        )
        png = bytes(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True))
        return np.array(Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa"))


def clutter(folder: Path, rng: Rng) -> list[Array]:
    pictures = []
    for name, count in [*((name, 650) for name in COLOUR_SETS), ("game-icons", 700), ("mdi", 200)]:
        icons = IconSet(folder, name)
        names = [icon for icon in icons.data["icons"] if not NOT_CLUTTER.search(icon)]
        pictures += [
            icons.render(icon, CLUTTER_SIDE) for icon in rng.choice(names, count, replace=False)
        ]
    return pictures


def hand_icons(folder: Path) -> list[Array]:
    pictures = []
    for name, hands in (dict.fromkeys(COLOUR_SETS, EMOJI_HANDS) | ONE_COLOUR_HANDS).items():
        icons = IconSet(folder, name)
        pictures += [np.pad(icons.render(h, 128), ((12, 12), (12, 12), (0, 0))) for h in hands]
    return pictures


def icon_hand(rng: Rng, icon: Array) -> Sprite:
    """The icon in a random colour, with a random outline."""
    alpha = np.ascontiguousarray(icon[..., 3])
    shapes, _ = cv2.findContours((alpha > 127).astype("u1"), cv2.RETR_EXTERNAL, 1)
    solid = np.zeros_like(alpha)
    cv2.fillPoly(solid, [max(shapes, key=cv2.contourArea)], 255)
    ys, xs = np.nonzero(solid)
    tip = (float(xs[ys < ys.min() + 6].mean()), float(ys.min() + 5))

    base, canvas = skin(rng), np.zeros(icon.shape, "f4")
    line = ink(rng, base)
    is_line_art = alpha[solid > 0].mean() < 200
    straight = icon[..., :3] * (255 / np.maximum(alpha, 1)[..., None])
    if is_line_art:
        if rng.random() < 0.85:
            paint(canvas, solid, shaded(rng, solid, base))
        paint(canvas, alpha, line)
        return trimmed(canvas, tip, float(np.ptp(ys)), HAND)
    if rng.random() < 0.5:
        paint(canvas, grow(solid, rng.uniform(1, 6)), line)
    if straight[alpha > 250].min() > 250:
        straight = shaded(rng, solid, base)
    elif rng.random() < 0.75:
        light = straight.mean(2, keepdims=True)
        straight = np.minimum(base * (light / np.percentile(light[solid > 0], 75)), 255)
    paint(canvas, alpha, straight)
    return trimmed(canvas, tip, float(np.ptp(ys)), HAND)
