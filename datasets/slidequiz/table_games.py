"""Levels in which one of several things is carried to one of several places."""

from random import Random

from canvas import BLACK, INK, WHITE, Canvas, Stamp, mix, sheer
from geometry import Box, parse_points
from level import Level, drag
from pieces import paint_character
from theme import Theme

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")


def cooking(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    screen, counter = canvas.screen, area.at(0, 0.56).imag
    served, *dishes = rng.sample(range(6), 6)
    seats = area.row(rng.randint(2, 3), 0.56)
    guests = [Box.around(at - 88j, 150, 180) for at in seats]
    hungry = rng.choice(guests)
    for guest in guests:
        figure = paint_character(rng.choice(theme.colours), rng.randrange(2), canvas.scale, 200)
        canvas.stamp(figure, guest.centre)
        bubble = guest.centre + 50 - 150j
        canvas.polygon([bubble + p for p in parse_points("-24,30 6,36 -26,66")], WHITE)
        canvas.panel(Box.around(bubble, 100, 86), 28, WHITE)
        canvas.stamp(theme.piece(served if guest is hungry else dishes.pop(), 62), bubble)
    theme.plate(canvas, Box(-20, counter, screen.right + 20, area.bottom))
    canvas.panel(Box(-20, counter, screen.right + 20, counter + 34), 4, theme.accent)
    menu = rng.sample([served, *dishes], len(dishes) + 1)
    plates = [Box.around(at, 124) for at in area.row(len(menu), rng.uniform(0.76, 0.85))]
    for kind, plate in zip(menu, plates, strict=True):
        canvas.disc(plate.centre, 60, (244, 244, 238), (180, 180, 190), 5)
        canvas.stamp(theme.piece(kind, 88), plate.centre)
    start = plates[menu.index(served)]
    return drag(start, hungry, theme.piece(served, 88), "Serve the customer", plates + guests)


def _card(scale: float, rank: int | None, red: bool, theme: Theme) -> Stamp:
    """Face down if it has no rank."""
    canvas, box = Canvas.blank(scale, 90), Box.around(0, 112, 156)
    canvas.panel(box, 10, (253, 251, 245), (120, 120, 130), 2)
    if rank is None:
        canvas.panel(box.grown(-8), 6, theme.accent)
        return canvas.to_stamp()
    colour = (210, 40, 50) if red else INK
    canvas.text(-28 - 52j, RANKS[rank], 38, colour)
    suit = "0,-18 26,18 0,54 -26,18" if red else "0,-18 30,30 6,30 12,52 -12,52 -6,30 -30,30"
    canvas.polygon(parse_points(suit), colour)
    return canvas.to_stamp()


def solitaire(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    felt = mix(theme.backdrop, (20, 110, 60), 0.6)
    canvas.panel(area.grown(14), theme.roundness, felt, mix(felt, BLACK, 0.4), 8)
    back, count = _card(canvas.scale, None, False, theme), rng.randint(4, 5)
    for at in area.row(count, 0.12)[1:]:
        canvas.panel(Box.around(at, 112, 156), 10, sheer(BLACK, 0.15), sheer(WHITE, 0.4), 3)
    canvas.stamp(back, area.row(count, 0.12)[0])
    rank, red = rng.randint(2, 10), rng.random() < 0.5
    # The other cards are of the dragged card's colour and far from its rank: one move is legal.
    spare = [r for r in range(1, 13) if abs(r - rank) > 2]
    faces = [(rank, red), (rank + 1, not red)] + [(r, red) for r in rng.sample(spare, count - 2)]
    tops = []
    for face, at in zip(faces, rng.sample(area.row(count, 0.4), count), strict=True):
        depth = rng.randint(0, 7)
        for i in range(depth):
            canvas.stamp(back, at + 44j * i)
        tops.append(Box.around(at + 44j * depth, 112, 156))
        canvas.stamp(_card(canvas.scale, *face, theme), tops[-1].centre)
    return drag(tops[0], tops[1], _card(canvas.scale, rank, red, theme), "Move the card", tops)


def shadows(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    count, size = rng.randint(3, 4), rng.uniform(125, 150)
    near, far = rng.sample([0.16, 0.84], 2)
    lines = [area.row(count, near), area.row(count, far)]
    if area.height > area.width and rng.random() < 0.5:
        lines = [[area.at(x, (i + 0.5) / count) for i in range(count)] for x in (near, far)]
    things = [Box.around(at, size) for at in lines[0]]
    holes = [Box.around(at, size) for at in rng.sample(lines[1], count)]
    stamps = [theme.piece(kind, size * 0.85) for kind in rng.sample(range(6), count)]
    for stamp, thing, hole in zip(stamps, things, holes, strict=True):
        theme.plate(canvas, hole)
        canvas.stamp(stamp.silhouette(mix(theme.board, theme.ink, 0.5)), hole.centre)
        canvas.disc(thing.centre, size * 0.54, sheer(WHITE, 0.5))
        canvas.stamp(stamp, thing.centre)
    i = rng.randrange(count)
    level = drag(things[i], holes[i], stamps[i], "Find its shadow", things + holes)
    level.scene_tells_ends = theme.family != "tiles"  # every tile casts the same shadow
    return level


def tubes(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    rows = [0.25, 0.75] if area.height > area.width else [0.5]
    across = rng.randint(3, 4) if len(rows) == 2 else 6
    glasses = [Box.around(at, 96, 290) for down in rows for at in area.row(across, down)]
    start, end = rng.sample(glasses, 2)
    poured, *others = rng.sample(theme.colours, 4)
    liquid = rng.random() < 0.5
    for glass in glasses:
        canvas.panel(glass, 30, sheer(theme.board, 0.75), theme.ink, 5)
        stack = rng.choices(others, k=4)
        if glass is start:
            stack[3] = poured
        for i, colour in enumerate([poured] * 3 if glass is end else stack):
            at = glass.at(0.5, 1) - 1j * (44 + 64 * i)
            if liquid:
                canvas.panel(Box.around(at, 78, 64), 8, colour)
            else:
                canvas.disc(at, 31, colour, mix(colour, BLACK, 0.4), 3)
        canvas.line([glass.at(0.2, 0.1), glass.at(0.2, 0.8)], sheer(WHITE, 0.35), 7)
        canvas.panel(Box.around(glass.at(0.5, 0), 112, 18), 9, mix(theme.board, WHITE, 0.7))
    drop = Canvas.blank(canvas.scale, 44)
    drop.disc(0, 36, poured, WHITE, 4)
    return drag(start, end, drop.to_stamp(), "Sort the colours", glasses)
