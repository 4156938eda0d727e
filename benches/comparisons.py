"""Times what the budgets compare slidescout with, warm and on one thread. Prints milliseconds."""

import json
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

RAW_SHAPE = (2400, 1080, 4)
WORKING_SIZE = (258, 572)
FILTERS = {"area": cv2.INTER_AREA, "linear": cv2.INTER_LINEAR}


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def baseline(file: str, cases: list[str]) -> list[float]:
    infer = runpy.run_path(file)["infer"]
    infer(Path(cases[0]))
    return [milliseconds(infer, Path(case)) for case in cases]


def scaling(interpolation: int, raw_frames: list[str]) -> list[float]:
    def scale_and_count(frame: np.ndarray) -> None:
        small = cv2.resize(frame, WORKING_SIZE, interpolation=interpolation)
        cv2.calcHist([small], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3)

    frames = (np.fromfile(file, np.uint8).reshape(RAW_SHAPE) for file in raw_frames)
    return [milliseconds(scale_and_count, frame) for frame in frames for _ in range(5)]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    kind, *rest = sys.argv[1:]
    times = baseline(rest[0], rest[1:]) if kind == "baseline" else scaling(FILTERS[kind], rest)
    print(json.dumps(times))
