"""Writes a seeded, synthetic set of swipe tutorials in the shape of SlideQuiz."""

import argparse
import sys
from pathlib import Path

from case_files import write_case
from game import FULL_SIZE, RARE_SIZE, SAMPLE_SIZE, stage_cases
from plan import GAMES, plan_games, plan_rare_games, plan_samples


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="a new or empty folder")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--rare", action="store_true", help="the set of rarer kinds instead")
    subset = parser.add_mutually_exclusive_group()
    subset.add_argument("--games", type=int, metavar="N", help=f"only the first N of {GAMES} games")
    subset.add_argument("--samples", action="store_true", help="five small cases, at 360x640")
    arguments = parser.parse_args()
    if arguments.games is not None and not 1 <= arguments.games <= GAMES:
        parser.error(f"--games must be from 1 to {GAMES}")
    out = arguments.out
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            parser.error(f"{out} is not empty; give a new or empty folder")
    except OSError as error:
        parser.error(f"cannot use {out} as the output folder: {error.strerror}")
    return arguments


def main() -> None:
    arguments = _arguments()
    if arguments.samples:
        games, capture = plan_samples(), SAMPLE_SIZE
    elif arguments.rare:
        games, capture = plan_rare_games()[: arguments.games], RARE_SIZE
    else:
        games, capture = plan_games()[: arguments.games], FULL_SIZE
    for done, game in enumerate(games, 1):
        for number, (plan, stage) in enumerate(stage_cases(game, arguments.seed, capture), 1):
            folder = arguments.out / f"{game.name}-{number}"
            write_case(folder, game.name, stage, plan.widgets, capture.jpeg_quality)
        print(f"{done}/{len(games)} {game.name}", file=sys.stderr)
    print(f"Wrote {sum(len(game.cases) for game in games)} cases to {arguments.out}")


if __name__ == "__main__":
    main()
