"""Levels played on a grid of cells."""

from random import Random
from string import ascii_uppercase

from canvas import BLACK, GOLD, INK, WHITE, Canvas, Colour, mix, sheer
from geometry import Box, Point, Route
from level import Level, drag
from pieces import paint_ball, star
from theme import Theme

# A cell is addressed as column + row * 1j, so that a move can be turned by multiplying.
Grid = dict[Point, Box]
TURNS = (1, 1j, -1, -1j)
BLOCKS = (
    (0, 1, 1j, 1 + 1j),
    (0, 1, 2),
    (0, 1j, 1 + 1j),
    (0, 1, 2, 1 + 1j),
    (0, 1j, 2j),
    (0, 1, 1 + 1j, 2 + 1j),
)
WORDS = ("CAT", "SUN", "FISH", "STAR", "CAKE", "TREE", "MOON", "FROG", "BIRD")
CORRIDORS = ((2, 2j), (3, 2j), (2j, 2, -2j), (2j, 3, -2j), (1, 2j, 2), (2, 2j, 1))


def _board(canvas: Canvas, theme: Theme, area: Box, cell: float, most: int = 8) -> Grid:
    columns, rows = (min(most, int(side / cell)) for side in (area.width, area.height))
    theme.plate(canvas, Box.around(area.centre, columns * cell + 20, rows * cell + 20))
    first = area.centre - complex(columns - 1, rows - 1) * cell / 2
    cells = [complex(x, y) for y in range(rows) for x in range(columns)]
    grid = {at: Box.around(first + at * cell, cell) for at in cells}
    for at, box in grid.items():
        shade = sheer(theme.ink, 0.08 + 0.06 * ((at.real + at.imag) % 2))
        canvas.panel(box.grown(-3), theme.roundness / 2, shade)
    return grid


def _place(grid: Grid, shape: list[Point], rng: Random) -> list[Point]:
    """The shape's cells, turned and moved to somewhere it fits."""
    placings = [[at + cell * turn for cell in shape] for at in grid for turn in TURNS]
    return rng.choice([cells for cells in placings if all(cell in grid for cell in cells)])


def match_three(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell = rng.uniform(88, 120)
    grid = _board(canvas, theme, area, cell)
    shapes: list[list[Point]] = [[0, 1, 2, 3], [0, 1, 1 + 1j, 1 - 1j], [0, 1, 1 + 1j, 1 + 2j]]
    start, end, *pair = _place(grid, rng.choice(shapes), rng)
    wanted, *others = rng.sample(range(6), 6)
    kinds = dict.fromkeys([start, *pair], wanted)
    for at in grid:
        # Differing from the cells two back leaves no ready-made row of three.
        taken = (kinds.get(at - 2), kinds.get(at - 2j))
        kinds.setdefault(at, rng.choice([kind for kind in others if kind not in taken]))
    stamps = [theme.piece(kind, cell * 0.86) for kind in range(6)]
    for at, box in grid.items():
        canvas.stamp(stamps[kinds[at]], box.centre)
    level = drag(grid[start], grid[end], stamps[wanted], "Swap to match 3", list(grid.values()))
    level.reversible = True
    return level


def merge(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell = rng.uniform(115, 155)
    grid = _board(canvas, theme, area, cell)
    step = rng.choice([1, 2, 2, 3, 1 + 1j, 2 + 1j, 2 - 1j])
    start, end = _place(grid, [0, step], rng)
    twin, *singles = (theme.piece(kind, cell * 0.8) for kind in rng.sample(range(6), 6))
    rest = rng.sample([at for at in grid if at not in (start, end)], rng.randint(2, 5))
    for at, stamp in zip([start, end, *rest], [twin, twin, *singles], strict=False):
        canvas.stamp(stamp, grid[at].centre)
    level = drag(grid[start], grid[end], twin, "Drag to merge", list(grid.values()))
    level.reversible = True
    return level


def _brick(canvas: Canvas, box: Box, colour: Colour) -> None:
    canvas.panel(box.grown(-1.5), 6, mix(colour, BLACK, 0.3))
    canvas.panel(box.grown(-box.width * 0.11).moved(-2j), 5, colour)


def block_puzzle(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell = rng.uniform(72, 82)
    grid = _board(canvas, theme, Box(area.left, area.top, area.right, area.bottom - 190), cell)
    tray = Box(area.left, area.bottom - 165, area.right, area.bottom)
    theme.plate(canvas, tray)
    shapes = rng.sample(BLOCKS, 3)
    chosen = rng.randrange(3)
    corner = complex(rng.randint(0, 5), rng.randint(1, 4))
    gap = [corner + part for part in shapes[chosen]]
    across = rng.random() < 0.5
    for at, box in grid.items():
        in_line = any(at.imag == g.imag if across else at.real == g.real for g in gap)
        beside = any(abs(at - g) == 1 for g in gap)
        if at not in gap and (in_line or beside or rng.random() < 0.07):
            _brick(canvas, box, rng.choice(theme.colours[:3]))
    boxes, stamps = [], []
    for shape, at, colour in zip(shapes, tray.row(3, 0.5), theme.colours[3:], strict=True):
        bounds, sheet = Box.bounding(shape), Canvas.blank(canvas.scale, 80)
        for part in shape:
            _brick(sheet, Box.around((part - bounds.centre) * 48, 48), colour)
        stamps.append(sheet.to_stamp())
        boxes.append(Box.around(at, max(88, bounds.width * 48 + 48), bounds.height * 48 + 64))
        canvas.stamp(stamps[-1], at)
    end = Box.around(Box.bounding(grid[at].centre for at in gap).centre, cell * 1.6)
    objects = boxes + list(grid.values())
    return drag(boxes[chosen], end, stamps[chosen], "Drag the block to the gap", objects)


def word_search(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell, word = rng.uniform(100, 135), rng.choice(WORDS)
    grid = _board(canvas, theme, Box(area.left, area.top + 100, area.right, area.bottom), cell)
    step = rng.choice([1, 1, 1j, 1 + 1j])
    first = rng.choice([at for at in grid if at + step * (len(word) - 1) in grid])
    cells = [first + step * i for i in range(len(word))]
    letters = dict(zip(cells, word, strict=True))
    canvas.stamp(theme.button(f"Find: {word}", 300, 70), area.at(0.5, 0) + 36j)
    fillers = [letter for letter in ascii_uppercase if letter not in word]
    for at, box in grid.items():
        canvas.text(box.centre, letters.get(at) or rng.choice(fillers), cell * 0.55, theme.ink)
    tile = Canvas.blank(canvas.scale, cell)
    tile.panel(Box.around(0, cell * 0.85), theme.roundness, theme.accent)
    tile.text(0, word[0], cell * 0.55, WHITE)
    start, end = grid[cells[0]], grid[cells[-1]]
    return drag(start, end, tile.to_stamp(), "Swipe over the word", list(grid.values()))


def sliding_blocks(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell = rng.uniform(100, 124)
    grid = _board(canvas, theme, area, cell, most=6)
    lane = _place(grid, list(range(rng.randint(3, 5))), rng)
    free, objects = [at for at in grid if at not in lane], [grid[lane[0]], grid[lane[-1]]]
    for at in rng.sample(free, len(free) * 2 // 3):
        other = at + rng.choice([1, 1j])
        if at in free and other in free:
            free = [spot for spot in free if spot not in (at, other)]
            objects.append(Box.bounding([grid[at].at(0, 0), grid[other].at(1, 1)]))
            wood = mix(rng.choice(theme.colours[1:3]), (170, 120, 70), 0.6)
            canvas.panel(objects[-1].grown(-7), theme.roundness, wood, mix(wood, BLACK, 0.4), 5)
    sheet = Canvas.blank(canvas.scale, cell)
    sheet.panel(Box.around(0, cell - 14), theme.roundness, theme.colours[0], INK, 4)
    sheet.polygon(star(0, cell * 0.3), WHITE)
    start, end = objects[:2]
    canvas.stamp(sheet.to_stamp(), start.centre)
    canvas.polygon(star(end.centre, cell * 0.32), sheer(BLACK, 0.25), theme.colours[0], 4)
    return drag(start, end, sheet.to_stamp(), "Slide the block home", objects)


def maze(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    cell = rng.uniform(100, 126)
    grid = _board(canvas, theme, area, cell)
    legs = rng.choice(CORRIDORS)
    shape: list[Point] = [0j]
    corners = [0]
    for leg in legs:
        shape += [shape[-1] + leg / abs(leg) * (i + 1) for i in range(int(abs(leg)))]
        corners.append(len(shape) - 1)
    carved = _place(grid, shape, rng)
    stops = [grid[carved[i]] for i in corners]
    doors = set(zip(carved, carved[1:], strict=False))
    # Side passages grow as a tree, so the corridor stays the only way to the goal.
    while len(carved) < len(grid):
        at = rng.choice(carved)
        other = at + rng.choice(TURNS)
        if other in grid and other not in carved:
            carved.append(other)
            doors.add((at, other))
    for at, box in grid.items():
        for step, corner in ((1, box.at(1, 0)), (1j, box.at(0, 1))):
            if at + step in grid and not {(at, at + step), (at + step, at)} & doors:
                canvas.line([corner, box.at(1, 1)], mix(theme.accent, theme.ink, 0.35), 13)
    ball = paint_ball(theme.colours[0], canvas.scale, cell * 0.66)
    canvas.stamp(ball, stops[0].centre)
    canvas.disc(stops[-1].centre, cell * 0.33, INK, GOLD, 6)
    route, ends = Route([box.centre for box in stops]), [stops[0], stops[-1]]
    return Level(route, stops[0], stops[-1], ball, "Lead the ball to the hole", ends, stops[1:-1])
