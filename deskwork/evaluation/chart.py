"""A line chart, as an SVG file that any browser opens."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import chain, cycle

Point = tuple[float, float]

_WIDTH, _HEIGHT = 720, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 520, 44, 296
_GRID_LINES = 4
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def line_chart(
    title: str, axis: str, lines: Mapping[str, Sequence[Point]], dots: Sequence[Point] = ()
) -> str:
    """Values from 0 to 1 or more, over whole numbers. `dots` are drawn behind the lines."""
    xs, ys = zip(*chain(dots, *lines.values()), strict=True)
    first, span, top = min(xs), max(xs) - min(xs), max(1.0, *ys)

    def place(x: float, y: float) -> Point:
        across = (x - first) / span if span else 0.5
        return (
            round(_LEFT + across * (_RIGHT - _LEFT), 1),
            round(_BOTTOM - y / top * (_BOTTOM - _TOP), 1),
        )

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        _label(_LEFT, 24, title),
        _label((_LEFT + _RIGHT) / 2, _BOTTOM + 36, axis, "middle"),
    ]
    for share in (line / _GRID_LINES for line in range(_GRID_LINES + 1)):
        tick = round(first + span * share)
        x, y = place(tick, top * share)
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_label(_LEFT - 8, y + 4, f"{top * share:.2f}", "end"))
        parts.append(_label(x, _BOTTOM + 18, str(tick), "middle"))
    parts += [_dot(place(*point), "#9bd") for point in dots]
    for row, ((name, points), colour) in enumerate(zip(lines.items(), cycle(_COLOURS))):
        placed, y = [place(*point) for point in points], _TOP + 22 * row
        path = " ".join(f"{x},{y}" for x, y in placed)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [] if dots else [_dot(point, colour) for point in placed]
        parts.append(f'<path d="M{_RIGHT + 16} {y}h16" stroke="{colour}" stroke-width="3"/>')
        parts.append(_label(_RIGHT + 38, y + 4, name))
    return "\n".join([*parts, "</svg>"])


def _dot(at: Point, colour: str) -> str:
    return f'<circle cx="{at[0]}" cy="{at[1]}" r="3" fill="{colour}"/>'


def _label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
