"""Smooth-edged drawing in design units, at any pixel scale."""

import cmath
import colorsys
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from geometry import Box, Point, arc, clamp

Colour = tuple[int, ...]  # RGB or RGBA
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
INK: Colour = (38, 32, 44)
GOLD: Colour = (255, 208, 56)


def hsv(hue: float, saturation: float, value: float) -> Colour:
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour[:3], other[:3], strict=True))


def sheer(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], round(255 * clamp(opacity)))


def faded(image: Image.Image, opacity: float) -> Image.Image:
    result = image.copy()
    result.putalpha(image.getchannel("A").point(lambda a: round(a * opacity)))
    return result


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)


@dataclass(frozen=True)
class Stamp:
    """A picture drawn once and placed many times by its anchor, which is in its own pixels."""

    image: Image.Image
    anchor: Point

    def silhouette(self, colour: Colour) -> "Stamp":
        flat = Image.new("RGBA", self.image.size, colour[:3])
        flat.putalpha(self.image.getchannel("A"))
        return Stamp(flat, self.anchor)

    def shadowed(self, blur: float, opacity: float, drop: Point) -> "Stamp":
        pad = math.ceil(3 * blur + abs(drop))
        result = Image.new("RGBA", (self.image.width + 2 * pad, self.image.height + 2 * pad))
        shadow = faded(self.silhouette(BLACK).image, opacity)
        result.paste(shadow, (pad + round(drop.real), pad + round(drop.imag)))
        result = result.filter(ImageFilter.GaussianBlur(blur))
        result.alpha_composite(self.image, (pad, pad))
        return Stamp(result, self.anchor + complex(pad, pad))


class Canvas:
    def __init__(self, image: Image.Image, scale: float, origin: Point = 0j) -> None:
        self.image = image
        self.scale = scale
        self.origin = origin

    @staticmethod
    def blank(scale: float, reach: float) -> "Canvas":
        """A clear sheet for a stamp, with the origin in its middle."""
        half = math.ceil(reach * scale)
        return Canvas(Image.new("RGBA", (2 * half, 2 * half)), scale, complex(half, half))

    @property
    def screen(self) -> Box:
        return Box(0, 0, self.image.width / self.scale, self.image.height / self.scale)

    def copy(self) -> "Canvas":
        return Canvas(self.image.copy(), self.scale, self.origin)

    def to_stamp(self) -> Stamp:
        used = self.image.getbbox()
        assert used, "nothing was drawn"
        return Stamp(self.image.crop(used), self.origin - complex(used[0], used[1]))

    def polygon(
        self, points: Sequence[Point], fill: Colour | None, edge: Colour = INK, width: float = 0
    ) -> None:
        if fill:
            self._paint(points, fill, 0)
        if width:
            self.line([*points, points[0]], edge, width)

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        self._paint(points, colour, width)

    def disc(
        self, at: Point, radius: float, fill: Colour | None, edge: Colour = INK, width: float = 0
    ) -> None:
        self.polygon(arc(at, radius), fill, edge, width)

    def panel(
        self, box: Box, radius: float, fill: Colour | None, edge: Colour = INK, width: float = 0
    ) -> None:
        radius = min(radius, box.width / 2, box.height / 2)
        inner = box.grown(-radius)
        corners = [inner.at(1, 1), inner.at(0, 1), inner.at(0, 0), inner.at(1, 0)]
        points = [p for i, c in enumerate(corners) for p in arc(c, radius, 90 * i, 90)[::8]]
        self.polygon(points, fill, edge, width)

    def text(
        self, at: Point, words: str, size: float, fill: Colour, edge: Colour | None = None
    ) -> None:
        pixel = at * self.scale + self.origin
        pixels = max(6, round(size * self.scale))
        draw = ImageDraw.Draw(self.image)
        # The built-in font has one weight, so a stroke in its own colour makes it bold.
        for colour, stroke in ((edge, pixels / 10), (fill, pixels / 45)):
            if colour:
                xy = (pixel.real, pixel.imag)
                draw.text(xy, words, colour, _font(pixels), "mm", stroke_width=stroke)

    def stamp(
        self, stamp: Stamp, at: Point, zoom: float = 1, opacity: float = 1, turn: Point = 1
    ) -> None:
        if opacity <= 0:
            return
        image, anchor = stamp.image, stamp.anchor * zoom
        if zoom != 1:
            size = max(1, round(image.width * zoom)), max(1, round(image.height * zoom))
            image = image.resize(size, Image.Resampling.BILINEAR)
        if turn != 1:
            from_centre = anchor - complex(*image.size) / 2
            degrees = -math.degrees(cmath.phase(turn))
            image = image.rotate(degrees, Image.Resampling.BILINEAR, expand=True)
            anchor = complex(*image.size) / 2 + from_centre * turn
        if opacity < 1:
            image = faded(image, opacity)
        corner = at * self.scale + self.origin - anchor
        xy = round(corner.real), round(corner.imag)
        if self.image.mode == "RGBA":
            self.image.alpha_composite(image, xy)
        else:
            self.image.paste(image, xy, image)

    def _paint(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        """Fills the points, or strokes them if given a width, through a supersampled mask."""
        pixels = [p * self.scale + self.origin for p in points]
        box = Box.bounding(pixels).grown(width * self.scale / 2 + 2)
        left, top = math.floor(box.left), math.floor(box.top)
        fine = 2 if box.width * box.height > 40_000 else 3
        mask = Image.new("L", (math.ceil(box.width) * fine, math.ceil(box.height) * fine))
        xy = [((p.real - left) * fine, (p.imag - top) * fine) for p in pixels]
        level = colour[3] if len(colour) == 4 else 255
        draw = ImageDraw.Draw(mask)
        if width:
            thickness = max(1, round(width * self.scale * fine))
            draw.line(xy, level, thickness)
            for joint in xy:
                draw.circle(joint, (thickness - 1) / 2, level)
        else:
            draw.polygon(xy, level)
        mask = mask.reduce(fine)
        if self.image.mode == "RGBA":
            layer = Image.new("RGBA", mask.size, colour[:3])
            layer.putalpha(mask)
            self.image.alpha_composite(layer, (left, top))
        else:
            self.image.paste(colour[:3], (left, top), mask)


# Draws one moving part on a frame, given the time in milliseconds.
Layer = Callable[[Canvas, float], None]
