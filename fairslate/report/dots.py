"""A picture of people as dots, for a page and as files. It needs no matplotlib, which is slow to load."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fairslate.core.arrays import Floats
from fairslate.core.files import write_text
from fairslate.report.page import render

WIDTH, HEIGHT = 400, 230
_MARGIN, _BADGE, _SCALE = 14, 12, 4


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points of one colour, with a short `label` to put in their middle, or none."""

    points: Floats
    colour: str
    label: str = ""

    @property
    def middle(self) -> Floats:
        return np.median(self.points, axis=0)


def save_dots(clouds: Sequence[Cloud], stem: Path) -> str:
    """Write `stem.svg`, `stem.png` and `stem.pdf`, and return the SVG, ready to go inside a page."""
    everyone = np.vstack([each.points for each in clouds])
    scale = (np.array([WIDTH, HEIGHT]) - 2 * _MARGIN) / np.ptp(everyone, axis=0).clip(1e-9)
    centre = (everyone.min(axis=0) + everyone.max(axis=0)) / 2
    clouds = [
        Cloud((each.points - centre) * scale + [WIDTH / 2, HEIGHT / 2], each.colour, each.label)
        for each in clouds
        if len(each.points)
    ]
    radius = float(np.clip(60 / len(everyone) ** 0.5, 1.8, 5))
    svg = render(__package__, "dots.svg", clouds=clouds, radius=radius, badge=_BADGE, size=(WIDTH, HEIGHT))
    write_text(stem.with_suffix(".svg"), svg)
    picture = _paint(clouds, radius)
    picture.save(stem.with_suffix(".png"), compress_level=2)
    # With no clock in the file, equal runs give equal files.
    picture.save(stem.with_suffix(".pdf"), resolution=300, quality=90, creationDate=None, modDate=None)
    return svg


def _paint(clouds: Sequence[Cloud], radius: float) -> Image.Image:
    picture = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE), "white")
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(15 * _SCALE)
    for cloud in clouds:
        for point in cloud.points * _SCALE:
            pen.circle(point.tolist(), radius * _SCALE, f"{cloud.colour}a6")
    for cloud in (each for each in clouds if each.label):
        middle = tuple((cloud.middle * _SCALE).tolist())
        pen.circle(middle, _BADGE * _SCALE, "white", cloud.colour, 3 * _SCALE)
        pen.text(middle, cloud.label, "black", font, "mm")
    return picture
