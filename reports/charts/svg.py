"""A drawing as inline SVG. A page has thousands of shapes, which a template writes too slowly."""

from html import escape
from itertools import chain

from markupsafe import Markup

from classlens.reports.charts.drawing import Box, Dot, Drawing, Label, Line


def to_svg(drawing: Drawing) -> Markup:
    """Only what can hold users' text is escaped."""
    width, height = int(drawing.width), int(drawing.height)
    role = "group" if any(label.target for label in drawing.labels) else "img"
    shapes = [
        *map(_box, drawing.boxes),
        *map(_line, drawing.lines),
        *map(_dot, drawing.dots),
        *map(_label, drawing.labels),
    ]
    return Markup(
        f'<svg viewBox="0 0 {width} {height}" width="{width}" role="{role}" '
        f'aria-label="{escape(drawing.description)}">{"".join(shapes)}</svg>'
    )


def _box(box: Box) -> str:
    x, y, width, height, colour, opacity, radius = box
    style = f' opacity="{opacity}"' if opacity < 1 else ""
    if radius:
        style += f' rx="{radius}"'
    frame = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {frame} fill="{colour}"{style}/>'


def _line(line: Line) -> str:
    points, colour, width, dash, fill = line
    style = f' stroke-width="{width:.1f}"' if width != 1 else ""
    if dash:
        style += f' stroke-dasharray="{dash}"'
    if fill:
        style += f' fill="{colour}" fill-opacity="{fill}"'
    path = "%.1f,%.1f " * len(points) % tuple(chain.from_iterable(points))
    return f'<path d="M{path}" stroke="{colour}"{style}/>'


def _dot(dot: Dot) -> str:
    x, y, radius, colour, name = dot
    tip = f"<title>{escape(name)}</title>" if name else ""
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:g}" fill="{colour}">{tip}</circle>'


def _label(label: Label) -> str:
    x, y, text, anchor, colour, bold, upright, target = label
    style = f'class="{anchor}{" bold" if bold else ""}" fill="{colour}"'
    if upright:
        style += f' transform="rotate(-90 {x:.1f} {y:.1f})"'
    shape = f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'
    return f'<a href="{escape(target)}">{shape}</a>' if target else shape
