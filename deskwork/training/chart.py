"""A metric over the updates of a phase, as an SVG file that any browser opens."""

from collections.abc import Iterable, Sequence
from statistics import fmean

Point = tuple[float, float]

_WIDTH, _HEIGHT, _MARGIN = 640, 320, 48
_GRID_LINES = 4


def line_chart(metric: str, points: Sequence[Point]) -> str:
    """Each update as a dot, and their running mean as a line."""
    last, top = points[-1][0], max(1.0, *(value for _, value in points))
    window = max(4, len(points) // 8)
    smooth = [
        (step, fmean(value for _, value in points[max(0, index + 1 - window) : index + 1]))
        for index, (step, _) in enumerate(points)
    ]

    def placed(series: Iterable[Point]) -> list[Point]:
        return [
            (
                round(_MARGIN + step / last * (_WIDTH - 2 * _MARGIN), 1),
                round(_HEIGHT - _MARGIN - value / top * (_HEIGHT - 2 * _MARGIN), 1),
            )
            for step, value in series
        ]

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        _label(_MARGIN, 28, f"{metric} of each update, and the mean of the last {window}", "start"),
    ]
    for level in (top * line / _GRID_LINES for line in range(_GRID_LINES + 1)):
        (left, y), (right, _) = placed([(0, level), (last, level)])
        parts.append(f'<path d="M{left} {y}H{right}" stroke="#ddd"/>')
        parts.append(_label(left - 6, y + 4, f"{level:.2f}", "end"))
    for step in sorted({round(last * line / _GRID_LINES) for line in range(_GRID_LINES + 1)}):
        [(x, y)] = placed([(step, 0)])
        parts.append(_label(x, y + 18, str(step), "middle"))
    parts += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="#9bd"/>' for x, y in placed(points)]
    line = " ".join(f"{x},{y}" for x, y in placed(smooth))
    parts.append(f'<polyline points="{line}" fill="none" stroke="#257" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>"])


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'
