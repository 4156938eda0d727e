"""Fits configs/weights.toml afresh, on synthetic cases and on samples of recorded clips.

Needs ffmpeg, and the packages of datasets/slidequiz. Arguments that it does not know, such as
`--test DIR`, go to `slidescout fit`.
"""

import argparse
import json
import subprocess
import sys
from itertools import accumulate
from pathlib import Path
from random import Random

ROOT = Path(__file__).parents[1]
# How many samples, the range of their frame counts, and that of their gaps in seconds.
SPARSE = (4, (8, 15), (0.3, 1.2))
# As a session sees a paused screen. A short look may miss a hint, but must not invent one.
DENSE = (2, (14, 20), (0.2, 0.35))
BRIEF = (4, (4, 12), (0.2, 0.5))


def cut_samples(file: Path, out: Path) -> None:
    case, rng = json.loads(file.read_text()), Random(file.parent.name)
    clip, frames = case.pop("clip"), out / file.parent.name
    frames.mkdir(parents=True)
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", str(file.parent / clip["file"])]
    subprocess.run([*command, "-q:v", "3", "-start_number", "0", frames / "%d.jpg"], check=True)
    total = len(list(frames.iterdir()))
    kinds = [SPARSE, DENSE] if case["answers"] else [SPARSE, DENSE, BRIEF]
    for number, (_, counts, gaps) in enumerate(kind for kind in kinds for _ in range(kind[0])):
        steps = [rng.uniform(*gaps) * clip["fps"] for _ in range(rng.randint(*counts) - 1)]
        squeeze = min(1, (total - 1) / sum(steps))
        offsets = sorted({0, *(int(at * squeeze) for at in accumulate(steps))})
        first = rng.randrange(total - offsets[-1])
        folder = out / f"{frames.name}-{number}"
        folder.mkdir()
        case["frames"] = [
            {"file": f"{first + n}.jpg", "t_ms": round(1000 * n / clip["fps"])} for n in offsets
        ]
        for frame in case["frames"]:
            (folder / frame["file"]).hardlink_to(frames / frame["file"])
        (folder / "case.json").write_text(json.dumps(case))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="labelled cases that have a `clip`")
    parser.add_argument("--work", type=Path, default=ROOT / "target/fitting", help="kept for reuse")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/slidescout")
    options, more = parser.parse_known_args()
    real, synthetic = options.work / "real", options.work / "synthetic"
    if not real.exists():
        for file in sorted(options.recordings.glob("*/case.json")):
            cut_samples(file, real)
    if not synthetic.exists():
        generate = [sys.executable, "-B", str(ROOT / "datasets/slidequiz/generate.py")]
        # Seed 0 is kept for scoring.
        subprocess.run([*generate, synthetic / "usual", "--seed", "1"], check=True)
        subprocess.run([*generate, synthetic / "rare", "--seed", "1", "--rare"], check=True)
    out = ["--afresh", "--out", str(ROOT / "configs/weights.toml")]
    subprocess.run([options.binary, "fit", real, synthetic, *out, *more], check=True)


if __name__ == "__main__":
    main()
