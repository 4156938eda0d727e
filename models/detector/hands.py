"""Pointing hands built from capsules, with random anatomy and drawing style."""

from dataclasses import dataclass

import cv2
import numpy as np

from sprite import HAND, Array, Rng, Sprite, colour, grow, paint, trimmed

WIDTH, HEIGHT = 176, 240
Point = tuple[float, float]


def capsule(a: Point, b: Point, radius_a: float, radius_b: float) -> Array:
    turn = np.linspace(0, 2 * np.pi, 24)[:, None]
    ring = np.hstack([np.cos(turn), np.sin(turn)])
    return hull(np.vstack([ring * radius_a + a, ring * radius_b + b]))


def hull(points: Array) -> Array:
    mask = np.zeros((HEIGHT, WIDTH), "u1")
    cv2.fillConvexPoly(mask, cv2.convexHull((np.array(points) * 8).astype("i4")), 255, shift=3)
    return mask


def rounded(mask: Array, amount: float) -> Array:
    return ((cv2.GaussianBlur(mask, (0, 0), amount) > 127) * 255).astype("u1")


@dataclass
class Anatomy:
    fingers: list[Array]
    palm: Array
    cuff: Array | None
    tip: Point
    finger_radius: float
    knuckle_y: float
    length: float


def anatomy(rng: Rng) -> Anatomy:
    u = rng.uniform
    radius, x, top = u(5.2, 14.5), 72.0, 24.0
    knuckle_y = top + (u(28, 78) if rng.random() < 0.88 else u(18, 30))
    tip_radius = radius * u(0.68, 1.18)
    lean = rng.normal(0, 4)
    index = capsule((x + lean, top), (x, knuckle_y + 12), tip_radius, radius)
    tip = (x + lean, top - tip_radius * 0.45)
    if rng.random() < 0.07:
        length, radius = u(60, 130), u(13, 29)
        finger = capsule((x, top + radius), (x + lean, top + length), radius, radius * u(1, 1.4))
        finger[int(top + length + u(0, 30)) :] = 0
        return Anatomy([], finger, None, (x, top + radius * 0.5), radius, top + 50, length * 1.2)

    fingers: list[Array] = []
    right, drop, slope = x + radius * u(0.6, 1.0), u(-10, 6), u(0, 10)
    for n in range(rng.choice([2, 3, 3, 3])):
        r = max(radius * u(0.72, 1.0), u(5, 8))
        y = knuckle_y + drop + slope * n + u(-1, 1)
        fingers.insert(0, capsule((right + r * 0.85, y), (right + r * 0.6, y + 24), r, r))
        right += r * u(1.45, 1.9)
    fingers.append(index)

    left, bottom = x - radius - u(0, 5), knuckle_y + u(44, 72)
    middle, wrist = (left + right) / 2 + u(-5, 9), (right - left) * u(0.24, 0.46)
    waist = knuckle_y + (bottom - knuckle_y) * u(0.5, 0.8)
    outline = [(x - radius, knuckle_y + 4), (right - 3, knuckle_y + 4 + slope * 2.2)]
    outline += [(right + u(-3, 4), waist), (middle + wrist, bottom), (middle - wrist, bottom)]
    palm = rounded(hull([*outline, (left, waist)]), u(1, 8))
    if rng.random() < 0.9:
        reach = u(12, 36) if rng.random() < 0.7 else u(0, 10)
        end = (left - reach, knuckle_y + u(0, 36))
        root = (x + 4, bottom - u(14, 26))
        fingers.append(capsule(end, root, radius * u(0.65, 1.05), radius * u(1.1, 1.6)))

    cuff, ending, slant = None, rng.random(), u(-2, 14)
    if ending < 0.42:
        reach = u(8, 22) if rng.random() < 0.6 else u(30, 85)
        palm |= capsule((middle, bottom - 14), (middle + slant, bottom + reach), wrist, wrist * 1.1)
        palm[int(bottom + reach) :] = 0
        bottom += min(reach, 12)
    if 0.3 < ending < 0.75:
        half, depth = wrist + u(0, 8), u(9, 26)
        corners = [(middle + s * half, bottom - 4 + d) for s in (-1, 1) for d in (0, depth)]
        cuff = rounded(hull(corners), u(0.5, 5))
    return Anatomy(fingers, palm, cuff, tip, tip_radius, knuckle_y, bottom - top + 16)


def skin(rng: Rng) -> Array:
    choice = rng.random()
    if choice < 0.47:
        return 255 - rng.uniform(0, 22) - rng.uniform(0, 8, 3)
    if choice < 0.8:
        tone = np.array([255, rng.uniform(185, 228), 0])
        tone[2] = tone[1] - rng.uniform(12, 55)
        return tone * (1 if rng.random() < 0.88 else rng.uniform(0.55, 1))
    if choice < 0.88:
        return np.array([255, rng.uniform(185, 225), rng.uniform(30, 110)])
    return rng.uniform(70, 200) + rng.uniform(0, 14, 3) if choice < 0.92 else colour(rng)


def shaded(rng: Rng, mask: Array, base: Array) -> Array:
    """Flat, softly lit or cel-shaded, from the mask inflated like a cushion."""
    style = rng.random()
    if style < 0.3:
        return base
    depth = np.sqrt(cv2.distanceTransform(mask, cv2.DIST_L2, 3))
    dy, dx = np.gradient(cv2.GaussianBlur(depth, (0, 0), rng.uniform(1, 3)))
    angle = rng.uniform(0, 2 * np.pi)
    dark = np.clip((dx * np.cos(angle) + dy * np.sin(angle)) * 2.5 + np.hypot(dx, dy), 0, 1)
    if style > 0.8:
        dark = (dark > 0.4) * 0.6
    dark = dark + np.linspace(0, rng.uniform(0, 0.5), mask.shape[0])[:, None]
    tint = np.array([0.6, 1, 1.1] if base[0] > base[2] + 15 else [1, rng.uniform(0.6, 1), 0.55])
    return (base * (1 - dark[..., None] * tint * rng.uniform(0.12, 0.5))).astype("f4")


def ink(rng: Rng, base: Array) -> Array:
    choice = rng.random()
    if choice < 0.5:
        return rng.uniform(0, 45, 3)
    if choice < 0.75:
        return base * rng.uniform(0.3, 0.8) * np.array([1, 0.85, 0.75])
    return colour(rng) if choice < 0.88 else np.full(3, 255.0)


def armour(rng: Rng, canvas: Array, flesh: Array, body: Anatomy, line: Array) -> None:
    """Plates, joints and jewels, as on gauntlets, robots and paws."""
    rows = np.arange(HEIGHT)[:, None] + rng.normal(0, 0.2) * np.arange(WIDTH)
    joints = rows % rng.uniform(12, 30) < rng.uniform(1.5, 4)
    paint(canvas, flesh * joints, line)
    if rng.random() < 0.5:
        light = np.sin((np.arange(WIDTH) + rng.uniform(0, 99)) / rng.uniform(3, 9))[:, None]
        canvas[..., :3] *= 0.8 + 0.2 * light
    if rng.random() < 0.5:
        band = np.abs(rows - body.knuckle_y - rng.uniform(20, 70)) < rng.uniform(4, 14)
        paint(canvas, flesh * band, colour(rng))
    for _ in range(rng.choice([0, 2, 4, 6, 8])):
        centre = (rng.uniform(62, 126), body.knuckle_y + rng.uniform(0, 55))
        jewel = capsule(centre, centre, *[rng.uniform(5, 16)] * 2) & flesh
        paint(canvas, grow(jewel, rng.uniform(1, 3)), line)
        paint(canvas, jewel, shaded(rng, jewel, colour(rng)))


def drawn_hand(rng: Rng) -> Sprite:
    body, base, is_armoured = anatomy(rng), skin(rng), rng.random() < 0.13
    if is_armoured and rng.random() < 0.6:
        base = rng.uniform(90, 210) + rng.uniform(0, 14, 3)
    line = ink(rng, base)
    width = 0 if rng.random() < 0.33 else rng.uniform(1.1, 2.9) ** 2
    is_hollow = width > 2.5 and rng.random() < 0.1
    line = base if is_hollow and rng.random() < 0.6 else line
    flesh = rounded(np.maximum.reduce([body.palm, *body.fingers]), rng.uniform(0.6, 2.6))
    whole = flesh if body.cuff is None else flesh | body.cuff
    canvas = np.zeros((HEIGHT, WIDTH, 4), "f4")
    if rng.random() < 0.15:
        halo = cv2.GaussianBlur(grow(whole, width + 3), (0, 0), rng.uniform(0.5, 4))
        paint(canvas, halo, colour(rng) if rng.random() < 0.5 else np.full(3, 255.0))
    if width:
        paint(canvas, grow(whole, width), line)
    if is_hollow:
        canvas[flesh > 0] *= rng.uniform(0, 0.2)
    else:
        paint(canvas, flesh, shaded(rng, flesh, base))
    if is_armoured:
        armour(rng, canvas, flesh, body, line)

    crease = line if width else base * np.array([0.85, 0.72, 0.65]) * rng.uniform(0.8, 1.1)
    if rng.random() < 0.8:
        gaps, depth = np.zeros_like(flesh), body.knuckle_y + rng.uniform(6, 30)
        for finger in body.fingers:
            gaps = np.maximum(grow(finger, max(1.2, width * 0.75)), gaps) & ~finger
        gaps[int(depth) :] = 0
        paint(canvas, gaps & flesh, crease)
    x, y = body.tip
    if rng.random() < 0.2:
        for n in range(3):
            a = (78 + n * 10, body.knuckle_y + 24 + n)
            paint(canvas, capsule(a, (a[0] + 2 - n, a[1] + 17), 1.3, 1.1) & flesh, crease)
    if rng.random() < 0.22 or not body.fingers:
        r = body.finger_radius * 0.55
        nail = colour(rng) if rng.random() < 0.2 else np.minimum(base * 1.08 + 12, 255)
        paint(canvas, capsule((x, y + r * 0.7), (x, y + r * 1.8), r, r), nail)
    if body.cuff is not None:
        paint(canvas, grow(body.cuff, width), line)
        paint(
            canvas, body.cuff, shaded(rng, body.cuff, base if rng.random() < 0.5 else colour(rng))
        )
    return trimmed(canvas, body.tip, body.length, HAND)


def restyled(rng: Rng, sprite: Sprite) -> Sprite:
    """Bends the sprite, as another artist would draw it, and sometimes makes it pixel art."""
    pad = 16
    pixels = np.pad(sprite.pixels, ((pad, pad), (pad, pad), (0, 0)))
    h, w = pixels.shape[:2]
    x, y = sprite.tip[0] + pad, sprite.tip[1] + pad
    bend = rng.normal(0, rng.uniform(0, 6), (4, 3, 2)).astype("f4")
    bend = cv2.resize(bend, (w, h), interpolation=cv2.INTER_CUBIC)
    bend -= bend[int(y), int(x)]
    grid = np.dstack(np.meshgrid(np.arange(w), np.arange(h))).astype("f4")
    pixels = cv2.remap(pixels, grid + bend, None, cv2.INTER_LINEAR)
    if sprite.kind == HAND and rng.random() < 0.12:  # the wrist fades out
        fade = np.clip((h - pad - np.arange(h)) / rng.uniform(15, 50), 0, 1)
        pixels = pixels * fade[:, None, None]
    if rng.random() < 0.05:
        step = rng.integers(3, 7)
        pixels = cv2.resize(pixels[::step, ::step], (w, h), interpolation=cv2.INTER_NEAREST)
    return trimmed(pixels, (x, y), sprite.size, sprite.kind)
