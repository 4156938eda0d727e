"""Measures the detector alone: real pointer sprites are pasted on screens that have no pointer."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from PIL import Image

from motion import with_motion
from samples import STRIDE
from sprite import ARROW, CLASSES, Array, Rng, blend

MODEL = Path(__file__).parents[1] / "detector-int8.onnx"
WORKING_AREA = 288 * 512
# The default of indicator.confident.
CONFIDENT = 0.35
TIP_TOLERANCE = 0.15
LENGTHS = (40, 110)
THUMBNAIL = 160
# Each with whether the sprite is turned, and whether it has just come.
TRIALS = (("moving", False, True), ("moving, at any angle", True, True), ("still", False, False))


@dataclass
class Trial:
    picture: Array
    tip: Array
    length: float
    guess: Array
    score: float

    def error(self) -> float:
        return float(np.linalg.norm(self.guess - self.tip)) / self.length

    def is_found(self) -> bool:
        return self.score >= CONFIDENT and self.error() <= TIP_TOLERANCE


def working(screen: Path) -> Array:
    picture = np.array(Image.open(screen).convert("RGB"))
    shrink = (WORKING_AREA / (picture.shape[0] * picture.shape[1])) ** 0.5
    return cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def detect(model: onnxruntime.InferenceSession, picture: Array) -> Array:
    height, width = picture.shape[:2]
    padded = np.pad(picture, ((0, -height % 32), (0, -width % 32), (0, 0)))
    return model.run(None, {model.get_inputs()[0].name: padded[None]})[0][0]


def best_tip(grid: Array, around: Array, reach: float) -> tuple[Array, float]:
    logits = np.delete(grid[: len(CLASSES)], ARROW, 0).max(0)
    rows, columns = (np.indices(logits.shape) + 0.5) * STRIDE
    logits[np.hypot(columns - around[0], rows - around[1]) > reach] = -50
    y, x = np.unravel_index(logits.argmax(), logits.shape)
    offset = grid[len(CLASSES) : len(CLASSES) + 2, y, x]
    return (offset + (x, y) + 0.5) * STRIDE, float(1 / (1 + np.exp(-logits[y, x])))


def pasted(
    rng: Rng, sprite: Image.Image, tip: Array, screen: Array, turned: bool
) -> tuple[Array, Array, float]:
    length = rng.uniform(*LENGTHS)
    scale = length / max(sprite.size)
    size = (round(sprite.width * scale), round(sprite.height * scale))
    pixels, centre = np.array(sprite.resize(size, Image.Resampling.LANCZOS)), np.array(size) / 2
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360) if turned else 0, 1)
    matrix[:, 0] *= -1 if turned and rng.random() < 0.5 else 1
    extent = np.array(screen.shape[1::-1])
    matrix[:, 2] = rng.uniform(0.7 * length, extent - 0.7 * length) - matrix[:, :2] @ centre
    picture = screen.copy()
    blend(picture, cv2.warpAffine(pixels, matrix, extent.tolist()), 0, 0)
    return picture, matrix @ (*(tip * scale), 1), length


def thumbnail(trial: Trial) -> Array:
    picture = trial.picture.copy()
    cv2.circle(picture, trial.guess.astype(int).tolist(), 4, (255, 0, 80), 2)
    crop = cv2.getRectSubPix(picture, (THUMBNAIL, THUMBNAIL), trial.tip.tolist())
    return cv2.putText(crop, f"{trial.score:.2f}", (2, 14), 0, 0.5, (255, 0, 80), 2)


def measure(options: argparse.Namespace) -> None:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(options.model, settings)
    screens = [working(screen) for screen in options.screens]
    rows = list(csv.DictReader(options.sprites.read_text("utf-8-sig").splitlines()))
    rng, misses = np.random.default_rng(options.seed), []
    for name, turned, moves in TRIALS:
        trials, local = [], []
        for row in rows:
            sprite = Image.open(options.sprites.with_name(row["file"])).convert("RGBA")
            tip = np.array([float(row["tip_x"]), float(row["tip_y"])])
            for screen in screens:
                picture, at, length = pasted(rng, sprite.convert("RGBa"), tip, screen, turned)
                grid = detect(model, with_motion(picture, screen if moves else picture))
                trials.append(Trial(picture, at, length, *best_tip(grid, at, np.inf)))
                local.append(Trial(picture, at, length, *best_tip(grid, at, length)))
        found = [trial.error() for trial in trials if trial.is_found()]
        print(
            f"{name}: found {len(found) / len(trials):.1%} of {len(trials)},",
            f"median tip error {np.median(found):.1%} of the sprite's size;",
            f"{np.mean([trial.is_found() for trial in local]):.1%} with distant scenery left out",
        )
        misses += [thumbnail(trial) for trial in trials if not trial.is_found()]
    if options.misses and misses:
        misses += [np.zeros_like(misses[0])] * (-len(misses) % 10)
        strips = [np.hstack(misses[start : start + 10]) for start in range(0, len(misses), 10)]
        Image.fromarray(np.vstack(strips)).save(options.misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprites", type=Path, help="CSV of file, tip_x, tip_y, beside the sprites")
    parser.add_argument("screens", type=Path, nargs="+", help="screenshots with no pointer")
    parser.add_argument("--model", type=Path, default=MODEL)
    parser.add_argument("--misses", type=Path, help="draw the misses to this picture")
    parser.add_argument("--seed", type=int, default=0)
    measure(parser.parse_args())
