"""A drawing as a PNG picture, since mail programs do not show SVG."""

from functools import cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont

from classlens.reports.charts.drawing import TEXT_SIZE, Drawing
from classlens.reports.charts.palette import WHITE

# Pillow does not smooth its shapes, so they are drawn large and the picture is then reduced.
_DRAWN, _KEPT = 4, 2
_FONTS = Path(__file__).parents[1] / "fonts"
_ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}


def to_png(drawing: Drawing) -> bytes:
    """At twice the drawing's size, for sharp screens. Lines are solid and labels level."""
    size = (int(drawing.width) * _DRAWN, int(drawing.height) * _DRAWN)
    picture = Image.new("RGB", size, WHITE)
    pen = ImageDraw.Draw(picture, "RGBA")
    for box in drawing.boxes:
        corners = _scaled(box.x, box.y, box.x + box.width, box.y + box.height)
        pen.rounded_rectangle(corners, box.radius * _DRAWN, _tint(box.colour, box.opacity))
    for line in drawing.lines:
        points = _scaled(*(value for point in line.points for value in point))
        if line.fill:
            pen.polygon(points, _tint(line.colour, line.fill))
        if line.width:
            pen.line(points, line.colour, round(line.width * _DRAWN), joint="curve")
    for dot in drawing.dots:
        pen.circle(_scaled(dot.x, dot.y), dot.radius * _DRAWN, dot.colour, WHITE, _DRAWN // 2)
    for label in drawing.labels:
        place = (label.x * _DRAWN, label.y * _DRAWN)
        # A white edge keeps a number legible where lines cross it.
        edge = 0 if label.colour == WHITE else _DRAWN
        font, anchor = _font(label.bold), _ANCHORS[label.anchor]
        pen.text(
            place, label.text, label.colour, font, anchor, stroke_width=edge, stroke_fill=WHITE
        )
    file = BytesIO()
    picture.reduce(_DRAWN // _KEPT).save(file, "PNG")
    return file.getvalue()


def _scaled(*values: float) -> list[float]:
    return [value * _DRAWN for value in values]


def _tint(colour: str, opacity: float) -> tuple[int, ...]:
    return (*ImageColor.getrgb(colour), round(255 * opacity))


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu covers Vietnamese, which Pillow's own font does not."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(_FONTS / name, (TEXT_SIZE - 1) * _DRAWN)
