"""Writes a finished stage as frames and a case.json."""

import json
from pathlib import Path

from canvas import Canvas
from geometry import Box
from stage import Stage, Swipe


def _pixels(box: Box, still: Canvas) -> list[int]:
    edges = (box.left, box.top, box.right, box.bottom)
    limits = still.image.size * 2
    return [min(n, max(0, round(e * still.scale))) for e, n in zip(edges, limits, strict=True)]


def _answer(answer: Swipe | Box, still: Canvas) -> dict[str, object]:
    if isinstance(answer, Box):
        return {"tap": _pixels(answer, still)}
    record: dict[str, object] = {"start": _pixels(answer.start, still)}
    if answer.end:
        record["end"] = _pixels(answer.end, still)
    else:
        record["direction"] = {
            "dx": round(answer.direction.real, 3),
            "dy": round(answer.direction.imag, 3),
            "tolerance_deg": 30,
            "min_px": round(80 * still.scale),
        }
    if answer.via:
        record["via"] = [_pixels(box, still) for box in answer.via]
    return record


def _widgets(stage: Stage) -> list[list[int]]:
    """As a fuzzer would find them: a few missed, and each a little off."""
    rng = stage.rng
    found = [box for box in stage.level.objects + stage.buttons if rng.random() < 0.92]
    noisy = [
        box.grown(rng.uniform(-7, 5)).moved(complex(rng.gauss(0, 3), rng.gauss(0, 3)))
        for box in found
    ]
    # Sorted, because a layout's own order can give the answer away.
    return sorted(_pixels(box, stage.still) for box in noisy)


def write_case(folder: Path, game: str, stage: Stage, widgets: bool, quality: int) -> None:
    folder.mkdir(parents=True)
    frames = []
    for index, t_ms in enumerate(stage.times):
        frame, name = stage.still.copy(), f"{index:02}.jpg"
        for layer in stage.layers:
            layer(frame, t_ms)
        frame.image.save(folder / name, quality=quality)
        frames.append({"file": name, "t_ms": t_ms})
    record = {
        "version": 1,
        "game": game,
        "width": stage.still.image.width,
        "height": stage.still.image.height,
        "frames": frames,
        "answers": [_answer(answer, stage.still) for answer in stage.answers],
        "hints": stage.hints,
        "difficulty": stage.difficulty,
        "source": "synthetic",
        "labels": "generated",
        "note": "; ".join(stage.notes),
    }
    if widgets:
        record["widgets"] = _widgets(stage)
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    (folder / "case.json").write_text(f"{{\n{lines}\n}}\n")
