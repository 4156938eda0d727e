"""Game-like backgrounds with no pointer in them: boards, panels, icons, blobs and text."""

import string
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hands import capsule, ink, shaded, skin
from icons import CLUTTER_SIDE
from sprite import Array, Rng, blend, colour, grow, paint

SIDE = 320
HANZI = "".join(map(chr, range(0x4E00, 0x6000, 7)))


def rgb(value: Array) -> tuple[int, int, int]:
    return int(value[0]), int(value[1]), int(value[2])


def pale_or_any(rng: Rng) -> Array:
    return skin(rng) if rng.random() < 0.3 else colour(rng)


def backdrop(rng: Rng) -> Array:
    style = rng.random()
    if style < 0.35:
        field = np.full((SIDE, SIDE, 3), pale_or_any(rng), "f4")
    else:
        n = 2 if style < 0.7 else rng.integers(3, 9)
        base, mix = colour(rng), rng.uniform(0.1, 1)
        knots = np.array([base * (1 - mix) + colour(rng) * mix for _ in range(n * n)], "f4")
        field = cv2.resize(knots.reshape(n, n, 3), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.45:
        grain = rng.normal(0, rng.uniform(2, 22), (*rng.integers(6, 160, 2), rng.choice([1, 3])))
        field += cv2.resize(grain.astype("f4"), (SIDE, SIDE)).reshape(SIDE, SIDE, -1)
    return np.clip(field, 0, 255).astype("u1")


def sized_icon(rng: Rng, icon: Array, size: int, turn: bool = False) -> Array:
    if turn:
        matrix = cv2.getRotationMatrix2D((CLUTTER_SIDE / 2,) * 2, rng.uniform(0, 360), 0.85)
        icon = cv2.warpAffine(icon, matrix, icon.shape[:2])
    if rng.random() < 0.25:
        icon = icon[..., [*rng.permutation(3), 3]]
    method = cv2.INTER_AREA if size < CLUTTER_SIDE else cv2.INTER_LINEAR
    icon = cv2.resize(icon, (size, size), interpolation=method)
    if rng.random() < 0.25:
        icon = np.pad(icon, ((3, 3), (3, 3), (0, 0)))
        canvas, alpha = np.zeros(icon.shape, "f4"), np.ascontiguousarray(icon[..., 3])
        paint(canvas, grow(alpha, rng.uniform(1, 3)), ink(rng, colour(rng)))
        paint(canvas, alpha, icon[..., :3].astype("f4"))
        icon = canvas.astype("u1")
    return icon


def blob(rng: Rng) -> Array:
    """Clouds, pills and bones: drawn as the hands are, so that style alone proves nothing."""
    mask = capsule((88, 120), (88, 120), 20, 20)
    for _ in range(rng.integers(1, 6)):
        a, radius = rng.uniform(50, 126, 2) + (0, 32), rng.uniform(16, 34)
        b = a + rng.normal(0, 12, 2)
        mask |= capsule((a[0], a[1]), (b[0], b[1]), radius, radius)
    canvas, base = np.zeros((*mask.shape, 4), "f4"), skin(rng)
    paint(canvas, grow(mask, rng.uniform(0, 6)), ink(rng, base))
    paint(canvas, mask, shaded(rng, mask, base))
    return cv2.resize(np.clip(canvas, 0, 255).astype("u1"), (CLUTTER_SIDE, CLUTTER_SIDE))


def shapes(rng: Rng, draw: ImageDraw.ImageDraw) -> None:
    for _ in range(rng.choice([0, 4, 10, 20, 35])):
        x, y = rng.uniform(-40, SIDE, 2) * 2
        w, h = np.exp(rng.uniform(2.6, 6, 2))
        fill, line, width = rgb(pale_or_any(rng)), rgb(colour(rng)), int(rng.integers(0, 8))
        kind = rng.random()
        if kind < 0.45:
            radius = int(rng.uniform(0, min(w, h) / 2 - 2))
            draw.rounded_rectangle((x, y, x + w, y + h), radius, fill, line, width)
        elif kind < 0.65:
            draw.ellipse((x, y, x + w, y + w), fill if rng.random() < 0.6 else None, line, width)
        elif kind < 0.72:
            spikes = int(rng.integers(4, 14)) * 2
            reach = np.where(np.arange(spikes) % 2, rng.uniform(0.35, 0.8), 1) * min(w, 140)
            star = reach * np.exp(2j * np.pi * (np.arange(spikes) / spikes + rng.random()))
            draw.polygon([(x + p.real, y + p.imag) for p in star], fill, line, width // 2)
        elif kind < 0.8:
            corners = rng.normal(0, w / 2, (rng.integers(4, 7), 2)) + (x, y)
            draw.polygon([tuple(p) for p in corners], fill, line, width)
        else:
            path = np.cumsum(rng.normal(0, 70, (rng.integers(2, 6), 2)), 0) + (x, y)
            if rng.random() < 0.5:  # rules, walls and pipes
                path = np.column_stack([path[:, 0].repeat(2)[1:], path[:, 1].repeat(2)[:-1]])
            gap, thickness = rng.normal(0, 40, 2), int(np.exp(rng.uniform(0.7, 3.2)))
            for copy in range(rng.choice([1, 1, 3, 6])):
                corners = [tuple(p) for p in path + gap * copy]
                draw.line(corners, line, thickness + width, "curve")
                draw.line(corners, fill, thickness, "curve")


def board(rng: Rng, picture: Array, icons: list[Array]) -> None:
    cell, (left, top) = int(rng.integers(18, 72)), rng.integers(-30, 120, 2)
    large = Image.new("RGBA", (cell * 2, cell * 2))
    gap, sides = int(rng.integers(0, 6)), rng.choice([0, 4, 4, 4, 6])
    fill, line, draw = rgb(pale_or_any(rng)), rgb(colour(rng)), ImageDraw.Draw(large)
    if sides == 4:
        box = (gap, gap, cell * 2 - gap, cell * 2 - gap)
        draw.rounded_rectangle(box, int(rng.integers(0, cell // 2)), fill, line, gap % 4)
    elif sides == 6:
        draw.regular_polygon((cell, cell, cell), 6, 30, fill, line, 3)
    tile = np.array(large.convert("RGBa").reduce(2))
    size, filled = int(cell * rng.uniform(0.6, 1)), rng.choice([0, 0.3, 1, 1])
    pieces = [sized_icon(rng, icons[i], size) for i in rng.integers(len(icons), size=5)]
    for row in range(rng.integers(2, 12)):
        for column in range(rng.integers(5, 7) if cell > 40 else 10):
            x, y, inset = left + column * cell, top + row * cell, (cell - size) // 2
            blend(picture, tile, x, y)
            if rng.random() < filled:
                blend(picture, pieces[rng.integers(5)], x + inset, y + inset)


def painted(rng: Rng, picture: Array) -> Array:
    """Swirls and mottles a scene into rock, bark and fur, as a painter would leave them."""
    grid = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype("f4")
    light = np.ones((SIDE, SIDE), "f4")
    for knots in (5, 14, 45):
        swirl = rng.normal(0, rng.uniform(0, 70) / knots, (knots, knots, 2)).astype("f4")
        grid += cv2.resize(swirl, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        patches = rng.normal(0, 1, (knots, int(knots * rng.uniform(0.5, 2)))).astype("f4")
        patches = cv2.resize(patches, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        light += np.tanh(patches * rng.choice([1, 8])) * rng.uniform(0, 0.14)
    picture = cv2.remap(picture, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.clip(picture * light[..., None], 0, 255).astype("u1")


def text(rng: Rng, picture: Array, fonts: list[Path]) -> Array:
    image = Image.fromarray(picture)
    draw = ImageDraw.Draw(image)
    for _ in range(rng.choice([0, 2, 4, 7, 16])):
        size = int(np.exp(rng.uniform(2.1, 4.4)))
        font = ImageFont.truetype(fonts[rng.integers(len(fonts))], size)
        alphabet = [string.ascii_uppercase, string.ascii_lowercase, string.digits + "+!?"]
        letters = HANZI if rng.random() < 0.12 else alphabet[rng.integers(3)]
        if letters == HANZI:
            font = ImageFont.truetype(next(f for f in fonts if f.suffix == ".ttc"), size)
        word = "".join(rng.choice(list(letters), rng.integers(1, 12)))
        fill, edge = pale_or_any(rng), int(rng.integers(0, 2 + size // 14))
        if rng.random() < 0.25:
            fill, edge = rng.uniform(0, 50, 3), 0
        place = (rng.uniform(-30, SIDE), rng.uniform(-10, SIDE))
        draw.text(place, word, rgb(fill), font, stroke_width=edge, stroke_fill=rgb(ink(rng, fill)))
    return np.array(image)


def scene(rng: Rng, icons: list[Array], fonts: list[Path]) -> Array:
    large = Image.fromarray(backdrop(rng)).resize((SIDE * 2, SIDE * 2))
    shapes(rng, ImageDraw.Draw(large))
    picture = np.array(large.reduce(2))
    for _ in range(rng.choice([0, 2, 6, 14])):
        icon = sized_icon(rng, icons[rng.integers(len(icons))], int(rng.integers(80, 240)), True)
        x, y = rng.integers(-80, SIDE - 40, 2)
        blend(picture, icon, x, y, min(rng.uniform(0.4, 2.0), 1))
    if rng.random() < 0.35:
        picture = painted(rng, picture)
    if rng.random() < 0.4:
        board(rng, picture, icons)
    if rng.random() < 0.15:  # crowds, foliage and gravel
        crumbs = [sized_icon(rng, icons[i], 14) for i in rng.integers(len(icons), size=12)]
        for _ in range(rng.integers(200, 900)):
            crumb = crumbs[rng.integers(12)]
            blend(picture, crumb, int(rng.integers(SIDE)), int(rng.integers(40, 200)))
    for _ in range(rng.choice([2, 8, 20, 45])):
        size = int(np.exp(rng.uniform(2.6, 4.6)))
        icon = sized_icon(rng, icons[rng.integers(len(icons))], size, rng.random() < 0.4)
        blend(picture, icon, *rng.integers(-30, SIDE, 2))
    if rng.random() < 0.12:
        picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.25, 0.7))
    return text(rng, picture, fonts)
