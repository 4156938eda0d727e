"""Training crops: pointers turned, faded and shadowed over scenes, with their targets."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import icons
import pointers
from hands import drawn_hand, restyled
from scenes import SIDE, blob, pale_or_any, rgb, scene, sized_icon
from sprite import ARROW, CLASSES, Array, Rng, Sprite, blend

# Smaller crops are mostly border, and the network then misjudges whole screens.
CROP, STRIDE = 192, 8
CELLS = CROP // STRIDE
# Per cell: tip offset (2), box edges from the tip (4), pointing direction (2).
GEOMETRY = 8
BOX_UNIT = 32


@dataclass
class Bank:
    """Drawing is slow and mixing is fast, so the parts are drawn once."""

    sprites: list[Sprite]
    scenes: list[Array]
    clutter: list[Array]


def make_bank(icon_folder: Path, share: Path, rng: Rng) -> Bank:
    clutter = icons.clutter(icon_folder, rng) + [blob(rng) for _ in range(300)]
    clutter += 2 * icons.clip_art(share / "openclipart/png")
    hand_icons, fonts = icons.hand_icons(icon_folder), sorted(share.glob("fonts/**/*.[ot]t[fc]"))
    sprites = [drawn_hand(rng) for _ in range(7500)]
    sprites += [icons.icon_hand(rng, icon) for icon in hand_icons for _ in range(65)]
    for draw, count in ((pointers.arrow, 800), (pointers.cursor, 550), (pointers.pencil, 600)):
        sprites += [draw(rng) for _ in range(count)]
    scenes = [scene(rng, clutter, fonts) for _ in range(6000)]
    return Bank([restyled(rng, sprite) for sprite in sprites], scenes, clutter)


def cached_bank(file: Path, icon_folder: Path, share: Path, rng: Rng) -> Bank:
    if not file.exists():
        file.write_bytes(pickle.dumps(make_bank(icon_folder, share, rng)))
    bank: Bank = pickle.loads(file.read_bytes())
    return bank


def background(rng: Rng, bank: Bank) -> Array:
    side = int(CROP * np.exp(rng.uniform(-0.25, 0.4)))
    x, y = rng.integers(0, SIDE - side, 2)
    crop = bank.scenes[rng.integers(len(bank.scenes))][y : y + side, x : x + side]
    crop = cv2.resize(crop, (CROP, CROP))
    if rng.random() < 0.5:
        crop = cv2.flip(crop, int(rng.integers(-1, 2)))
    return np.ascontiguousarray(crop[..., rng.permutation(3)]) if rng.random() < 0.4 else crop


def decorate(rng: Rng, picture: Array, tip: Array, size: float, bank: Bank) -> None:
    """What games put under a fingertip: a ripple, a trail, a ghost of the dragged thing."""
    centre, choice = (int(tip[0]), int(tip[1])), rng.random()
    if choice < 0.25:
        layer, fill = picture.copy(), rgb(pale_or_any(rng))
        for _ in range(rng.integers(1, 3)):
            radius, width = int(size * rng.uniform(0.1, 0.45)), int(rng.choice([-1, 1, 2, 3]))
            cv2.circle(layer, centre, radius, fill, width, cv2.LINE_AA)
        if choice < 0.07:
            end = (tip + rng.normal(0, 50, 2)).astype(int).tolist()
            cv2.line(layer, centre, end, fill, int(rng.integers(2, 9)), cv2.LINE_AA)
        opacity = rng.uniform(0.3, 1)
        cv2.addWeighted(layer, opacity, picture, 1 - opacity, 0, picture)
    elif choice < 0.42:
        side = int(rng.integers(18, 56))
        icon = sized_icon(rng, bank.clutter[rng.integers(len(bank.clutter))], side)
        blend(picture, icon, centre[0] - side // 2, centre[1] - side // 2, rng.uniform(0.5, 1))


def place(rng: Rng, picture: Array, sprite: Sprite, at: Array, bank: Bank) -> tuple[Array, Array]:
    """Draws the sprite around `at`; returns its tip, and its box edges and direction."""
    size = float(np.clip(np.exp(rng.normal(np.log(56), 0.48)), 21, 190))
    upright = sprite.kind != ARROW and rng.random() < 0.5
    angle = rng.normal(-0.4, 0.55) if upright else rng.uniform(-np.pi, np.pi)
    if rng.random() < 0.15:
        angle = round(angle / (np.pi / 2)) * np.pi / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    tip = np.clip(at + turn @ (0, -0.42 * size), rng.uniform(1, 9), CROP - rng.uniform(1, 9))
    mirror = -1 if rng.random() < 0.35 else 1
    shape = np.array([[mirror * np.exp(rng.normal(-0.03, 0.17)), rng.normal(0, 0.12)], [0, 1]])
    pixels, origin, scale = sprite.pixels, np.array(sprite.tip), size / sprite.size
    while scale < 0.6:
        pixels, origin, scale = cv2.pyrDown(pixels), origin / 2, scale * 2
    linear = turn @ shape * scale
    matrix = np.column_stack([linear, tip - 0.5 - linear @ origin])
    layer = cv2.warpAffine(pixels, matrix, (CROP, CROP))

    opacity = 1.0 if rng.random() < 0.68 else rng.uniform(0.35, 0.9)
    decorate(rng, picture, tip, size, bank)
    if rng.random() < 0.35:
        shadow, blur = np.zeros_like(layer), int(rng.choice([1, 3, 7]))
        shadow[..., 3] = cv2.blur(layer[..., 3], (blur, blur))
        dx, dy = rng.normal(0.04, 0.05, 2) * size
        blend(picture, shadow, int(dx), int(dy), opacity * rng.uniform(0.15, 0.6))
    blend(picture, layer, 0, 0, opacity)

    ys, xs = np.nonzero(pixels[::2, ::2, 3] > 60)
    extent = linear @ (np.stack([xs, ys]) * 2 - origin[:, None]) if len(xs) else np.zeros((2, 1))
    edges = np.concatenate([-extent.min(1), extent.max(1)]) / BOX_UNIT
    return tip, np.concatenate([edges, turn @ (0, -1)])


def sample(rng: Rng, bank: Bank, picture: Array) -> tuple[Array, Array, Array, Array]:
    """The picture with pointers on it, class heat maps, geometry, and where geometry counts."""
    heat = np.zeros((len(CLASSES), CELLS, CELLS), "f4")
    geometry, counted = np.zeros((GEOMETRY, CELLS, CELLS), "f4"), np.zeros((CELLS, CELLS), "f4")
    rows, columns = np.mgrid[:CELLS, :CELLS] + 0.5
    covered = np.zeros((CROP, CROP), bool)
    for _ in range(rng.integers(1, 7)):
        sprite, trial = bank.sprites[rng.integers(len(bank.sprites))], picture.copy()
        tip, shape = place(rng, trial, sprite, rng.uniform(20, CROP - 20, 2), bank)
        x, y = tip.astype(int)
        left, top, right, bottom = (shape[:4] * BOX_UNIT).astype(int)
        box = np.s_[max(y - top, 0) : y + bottom + 1, max(x - left, 0) : x + right + 1]
        if covered[box].any():  # it would hide an earlier pointer's finger
            continue
        picture = trial
        for along in (0, 0.25):
            cx, cy = (tip - shape[4:] * along * (top + bottom)).astype(int).clip(10)
            covered[cy - 10 : cy + 10, cx - 10 : cx + 10] = True
        dx, dy = tip[0] / STRIDE - columns, tip[1] / STRIDE - rows
        bump = np.exp(-(dx**2 + dy**2) / 1.6)
        bump[y // STRIDE, x // STRIDE] = 1
        heat[sprite.kind] = np.maximum(heat[sprite.kind], bump)
        near = bump > 0.35
        geometry[0, near], geometry[1, near], geometry[2:, near] = (
            dx[near],
            dy[near],
            shape[:, None],
        )
        counted[near] = bump[near]
    if rng.random() < 0.2:
        picture = cv2.GaussianBlur(picture, (3, 3), rng.uniform(0.4, 0.9))
    if rng.random() < 0.3:
        gain = rng.uniform(0.6, 1.1)
        picture = cv2.addWeighted(picture, gain, picture, 0, rng.uniform(0, 255 * abs(1 - gain)))
    return picture, heat, geometry, counted
