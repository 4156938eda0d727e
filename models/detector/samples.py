"""Training crops: pointers turned, faded and shadowed over scenes, with their targets."""

import cv2
import numpy as np

from bank import Bank
from motion import shifted, stir, with_motion
from scenes import SIDE, pale_or_any, rgb, sized_icon
from sprite import ARROW, CLASSES, Array, Rng, Sprite, blend

# Smaller crops are mostly border, and the network then misjudges whole screens.
CROP, STRIDE = 192, 8
CELLS = CROP // STRIDE
# Per cell: tip offset (2), box edges from the tip (4), pointing direction (2).
GEOMETRY = 8
BOX_UNIT = 32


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


def place(
    rng: Rng, picture: Array, sprite: Sprite, bank: Bank, may_be_faint: bool
) -> tuple[Array, Array, Array]:
    """Draws the sprite; returns its tip, its box edges and direction, and the sprite as drawn."""
    usual, least = (42, 13) if sprite.kind == ARROW else (56, 21)
    size = float(np.clip(np.exp(rng.normal(np.log(usual), 0.5)), least, 190))
    at = rng.uniform(20, CROP - 20, 2)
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
    if may_be_faint and rng.random() < 0.15:
        opacity = rng.uniform(0.14, 0.35)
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
    return tip, np.concatenate([edges, turn @ (0, -1)]), layer


def sample(rng: Rng, bank: Bank, picture: Array) -> tuple[Array, Array, Array, Array]:
    """The picture with pointers and motion, class heat maps, geometry, and where that counts."""
    picture, ground = picture.copy(), picture.copy()
    stir(rng, bank, picture, ground)
    # Motion says nothing in a first frame, and little while the whole scene scrolls.
    is_first, scrolls = rng.random() < 0.16, rng.random() < 0.08
    if rng.random() < 0.3:  # a pointer that has left, and is still in the background
        place(rng, ground, bank.sprites[rng.integers(len(bank.sprites))], bank, False)
    heat = np.zeros((len(CLASSES), CELLS, CELLS), "f4")
    geometry, counted = np.zeros((GEOMETRY, CELLS, CELLS), "f4"), np.zeros((CELLS, CELLS), "f4")
    rows, columns = np.mgrid[:CELLS, :CELLS] + 0.5
    covered = np.zeros((CROP, CROP), bool)
    for _ in range(rng.integers(1, 7)):
        sprite, trial = bank.sprites[rng.integers(len(bank.sprites))], picture.copy()
        travels = rng.random() < 0.62
        tip, shape, layer = place(rng, trial, sprite, bank, travels and not (is_first or scrolls))
        x, y = tip.astype(int)
        left, top, right, bottom = (shape[:4] * BOX_UNIT).astype(int)
        box = np.s_[max(y - top, 0) : y + bottom + 1, max(x - left, 0) : x + right + 1]
        if covered[box].any():  # it would hide an earlier pointer's finger
            continue
        if not travels and rng.random() < 0.45:  # it stays put
            np.copyto(ground, trial, where=trial != picture)
        elif not travels:  # it bobs
            blend(ground, layer, *rng.normal(0, rng.uniform(1, 9), 2).astype(int))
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
    if scrolls:
        ground = shifted(ground, rng.normal(0, rng.uniform(1, 12), 2))
    both = np.vstack([picture, picture if is_first else ground])
    if rng.random() < 0.2:
        both = cv2.GaussianBlur(both, (3, 3), rng.uniform(0.4, 0.9))
    if rng.random() < 0.3:
        gain = rng.uniform(0.6, 1.1)
        both = cv2.addWeighted(both, gain, both, 0, rng.uniform(0, 255 * abs(1 - gain)))
    picture, ground = both[:CROP], both[CROP:]
    if not is_first and rng.random() < 0.25:  # compression never gives the same picture twice
        coded = cv2.imencode(".jpg", ground, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(88, 99))])
        ground = cv2.addWeighted(ground, 0.6, cv2.imdecode(coded[1], cv2.IMREAD_COLOR), 0.4, 0)
    return with_motion(picture, ground), heat, geometry, counted
