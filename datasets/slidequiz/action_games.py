"""Levels that want a flick, a pull, steering or a traced curve."""

from random import Random

from canvas import BLACK, GOLD, INK, WHITE, Canvas, mix, sheer
from geometry import Box, Route, arc, heading, parse_points, spline
from level import Level
from pieces import paint_ball, paint_character, star
from theme import Theme

# Each curve, with the shares of its length at which a stroke has to pass.
CURVES = (
    (arc(60j, 220, 180, 180), (0.3, 0.7)),
    (arc(0, 210, -60, 290), (0.25, 0.5, 0.75)),
    (
        spline(parse_points("170,-220 -220,-260 -200,-20 200,20 220,260 -170,220"), False),
        (0.3, 0.7),
    ),
    (spline(parse_points("-180,-220 -190,220 190,220 180,-220"), False), (0.3, 0.5, 0.7)),
    (spline(parse_points("-230,120 -100,-280 100,280 230,-120"), False), (0.27, 0.73)),
)


def slingshot(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    side, screen = rng.choice([-1, 1]), canvas.screen
    pouch, ground = area.at(0.5 - side * 0.17, 0.56), area.at(0, 0.92).imag
    canvas.panel(Box(-20, ground, screen.right + 20, ground + 44), 4, (96, 160, 60), INK, 3)
    fork, wood = pouch + 100j, (130, 82, 44)
    canvas.line([complex(pouch.real, ground), fork], wood, 26)
    canvas.line([pouch - 52 - 14j, fork, pouch + 52 - 14j], wood, 20)
    canvas.line([pouch - 52 - 8j, pouch + 12j, pouch + 52 - 8j], INK, 8)
    tower, crates = complex(area.at(0.5 + side * 0.36, 0).real, ground), []
    for floor in range(rng.randint(2, 4)):
        crates.append(Box.around(tower - 1j * (44 + 88 * floor), 86))
        canvas.panel(crates[-1], 5, mix(wood, rng.choice(theme.colours), 0.4), INK, 3)
        canvas.line([crates[-1].at(0.1, 0.1), crates[-1].at(0.9, 0.9)], sheer(BLACK, 0.3), 7)
    foe = paint_character(theme.colours[1], 1, canvas.scale, 110)
    canvas.stamp(foe, crates[-1].centre - 100j)
    ball, start = paint_ball(theme.colours[0], canvas.scale, 84), Box.around(pouch, 120)
    canvas.stamp(ball, pouch)
    pull = heading(90 + side * rng.uniform(35, 70)) * rng.uniform(170, 215)
    route = Route([pouch, pouch + pull])
    return Level(route, start, None, ball, "Pull back and let go", [start, *crates])


def flick(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    pitch = [area.at(0.05, 0.2), area.at(0.95, 0.2), area.at(1.2, 1), area.at(-0.2, 1)]
    canvas.polygon(pitch, mix(theme.board, (60, 160, 70), 0.7), WHITE, 6)
    goal = Box.around(area.at(rng.uniform(0.33, 0.67), 0.2) - 70j, 340, 150)
    canvas.panel(goal, 4, sheer(BLACK, 0.3), WHITE, 11)
    for top in goal.row(11, 0):
        canvas.line([top, top + 150j], sheer(WHITE, 0.5), 2)
    keeper = paint_character(theme.colours[1], 0, canvas.scale, 120)
    canvas.stamp(keeper, goal.at(rng.choice([0.15, 0.85]), 0.7))
    spot = area.at(rng.uniform(0.25, 0.75), 0.82)
    ball, start = paint_ball(theme.colours[0], canvas.scale, 112), Box.around(spot, 135)
    canvas.stamp(ball, spot)
    route = Route([spot, spot + (goal.centre - spot) * rng.uniform(0.5, 0.75)])
    return Level(route, start, None, ball, "Flick to shoot", [start, goal])


def runner(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    road = [area.at(0.36, 0), area.at(0.64, 0), area.at(1.1, 1), area.at(-0.1, 1)]
    canvas.polygon(road, mix(theme.board, (70, 70, 84), 0.55), theme.accent, 12)
    for i in range(7):
        down = (i / 7) ** 1.4
        canvas.line([area.at(0.5, down), area.at(0.5, down + 0.02 + down / 22)], WHITE, 3 + i)
        beside = area.at(0.5 + rng.choice([-1, 1]) * (0.07 + down / 4), down * 0.8 + 0.03)
        canvas.stamp(theme.piece(rng.randrange(3), 34 + 9 * i), beside)
    sheet = Canvas.blank(canvas.scale, 90)
    for wheel in parse_points("-46,-36 46,-36 -46,40 46,40"):
        sheet.panel(Box.around(wheel, 22, 38), 6, INK)
    sheet.panel(Box.around(0, 90, 150), 30, theme.colours[4], INK, 3)
    sheet.panel(Box.around(-18j, 66, 36), 10, (190, 230, 250))
    car = area.at(0.5, 0.68)
    canvas.stamp(sheet.to_stamp(), car)
    middle, reach = area.at(0.5, rng.uniform(0.8, 0.9)), rng.uniform(120, 220)
    reach *= rng.choice([-1, 1])
    route = Route([middle - reach, middle + reach])
    # Steering takes a touch anywhere on the near part of the road.
    start = Box.bounding([area.at(0, 0.55), area.at(1, 1)])
    objects = [Box.around(car, 114, 150)]
    return Level(route, start, None, sheet.to_stamp(), "Drag to steer", objects, reversible=True)


def pull_the_pin(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    side = rng.choice([-1, 1])
    shaft = Box.around(area.centre - side * 130, 270, area.height * 0.92)
    theme.plate(canvas, shaft)
    ledge = shaft.at(0.5, rng.uniform(0.33, 0.55))
    coin = theme.piece(rng.randrange(6), 54)
    for row in range(rng.randint(2, 4)):
        for x in range(-2, 3):
            canvas.stamp(coin, ledge + complex(x * 49 + rng.uniform(-6, 6), -38 - 46 * row))
    hero = paint_character(theme.colours[2], 0, canvas.scale, 170)
    canvas.stamp(hero, shaft.at(0.5, 1) - 98j)
    handle = ledge + side * 190
    canvas.line([ledge - side * 145, handle - side * 36], INK, 22)
    canvas.line([ledge - side * 145, handle - side * 36], GOLD, 15)
    ring = Canvas.blank(canvas.scale, 52)
    ring.disc(0, 36, None, INK, 21)
    ring.disc(0, 36, None, GOLD, 14)
    canvas.stamp(ring.to_stamp(), handle)
    route = Route([handle, handle + side * rng.uniform(170, 240)])
    start = Box.around(handle, 112)
    return Level(route, start, None, ring.to_stamp(), "Pull the pin", [start, shaft])


def tracing(canvas: Canvas, theme: Theme, area: Box, rng: Random) -> Level:
    theme.plate(canvas, Box.around(area.centre, area.width, min(area.height, 760)))
    curve, gates = rng.choice(CURVES)
    turn = heading(rng.choice([0, 0, 90, 180, 270])) * rng.uniform(0.9, 1.1)
    route = Route([area.centre + p * turn for p in curve[:: rng.choice([1, -1])]])
    canvas.line(route.points, mix(theme.board, theme.ink, 0.35), 92)
    canvas.line(route.points, mix(theme.board, WHITE, 0.45), 78)
    start, end = Box.around(route.at(0), 120), Box.around(route.at(1), 120)
    ball = paint_ball(theme.colours[0], canvas.scale, 86)
    canvas.stamp(ball, start.centre)
    canvas.polygon(star(end.centre, 36), sheer(BLACK, 0.3), GOLD, 4)
    via = [Box.around(route.at(gate), 135) for gate in gates]
    return Level(route, start, end, ball, "Trace the line", [start, end], via)
