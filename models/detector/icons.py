"""Openly licensed icons and clip art, as hands and as clutter. See ../README.md for credits."""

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

# Some clip art is huge. It is skipped, unread, by its size.
Image.MAX_IMAGE_PIXELS = None
CLUTTER_SIDE = 160
EMOJI_HANDS = ["backhand-index-pointing-up", "index-pointing-up"]
SIDEWAYS_HAND = "backhand-index-pointing-right"
COLOUR_SETS = ["noto", "noto-v1", "twemoji", "fluent-emoji", "fluent-emoji-flat", "emojione"]
ONE_COLOUR_HANDS = {
    "mdi": ["cursor-pointer", "hand-pointing-up", "gesture-tap"],
    "material-symbols": ["touch-app", "touch-app-rounded", "touch-app-outline-rounded"],
    "ph": ["hand-pointing", "hand-pointing-thin", "hand-pointing-fill", "hand-pointing-bold"],
    "fa6-solid": ["hand-pointer"],
    "fa6-regular": ["hand-pointer"],
    "tabler": ["hand-finger"],
    "lucide": ["pointer"],
    "bi": ["hand-index", "hand-index-fill", "hand-index-thumb", "hand-index-thumb-fill"],
    "icon-park-outline": ["hand-up"],
    "iconoir": ["one-finger-select-hand-gesture"],
    "la": ["hand-point-up", "hand-pointer"],
    "fxemoji": ["blackuppointingbackhand", "sidewaysblackuppointingindex"],
    "emojione-monotone": EMOJI_HANDS,
    "fluent-emoji-high-contrast": EMOJI_HANDS[:1],
}
# Clutter must hold nothing that the detector is meant to find, and no repeats.
NOT_CLUTTER = re.compile(
    "hand|finger|point|arrow|cursor|click|touch|gesture|swipe|pen|crayon|brush|thumb|horns"
    "|-light|-dark|-medium|skin-tone|flag|family|couple|kiss|download|upload"
    "|^man-|^woman-|^men-|^women-"
)
CLIP_ART = ["animals", "buildings", "containers", "decorations", "food", "plants", "recreation"]
CLIP_ART += ["transportation", "unsorted"]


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


def clip_art(folder: Path) -> list[Array]:
    """Drawn by many people, so it has more styles than any icon set."""
    pictures = []
    for file in sorted(file for topic in CLIP_ART for file in (folder / topic).rglob("*.png")):
        if NOT_CLUTTER.search(file.name) or file.stat().st_size > 400_000:
            continue
        with Image.open(file) as image:
            if image.width * image.height < 4_000_000:
                square = image.convert("RGBA").convert("RGBa").resize((CLUTTER_SIDE,) * 2)
                pictures.append(np.array(square))
    return pictures


def hand_icons(folder: Path) -> list[Array]:
    pictures = []
    for name, hands in (dict.fromkeys(COLOUR_SETS, EMOJI_HANDS) | ONE_COLOUR_HANDS).items():
        icons = IconSet(folder, name)
        pictures += [icons.render(hand, 128) for hand in hands]
        if SIDEWAYS_HAND in icons.data["icons"]:
            pictures.append(np.rot90(icons.render(SIDEWAYS_HAND, 128)))
    return [np.pad(picture.copy(), ((12, 12), (12, 12), (0, 0))) for picture in pictures]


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
        if rng.random() < 0.65:
            paint(canvas, solid, shaded(rng, solid, base))
        elif rng.random() < 0.65:
            line = base
        paint(canvas, grow(alpha, rng.uniform(1, 3)) if rng.random() < 0.25 else alpha, line)
        return trimmed(canvas, tip, float(np.ptp(ys)), HAND)
    if rng.random() < 0.5:
        paint(canvas, grow(solid, rng.uniform(1, 6)), line)
    if straight[alpha > 250].min() > 250 or straight[alpha > 250].mean() < 90:
        straight = shaded(rng, solid, base)
    elif rng.random() < 0.75:
        light = straight.mean(2, keepdims=True)
        straight = np.minimum(base * (light / np.percentile(light[solid > 0], 75)), 255)
    paint(canvas, alpha, straight)
    return trimmed(canvas, tip, float(np.ptp(ys)), HAND)
