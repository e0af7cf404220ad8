"""Rectangles, dots and text on a page that grows downwards."""

import re
from collections.abc import Iterable
from xml.sax.saxutils import escape

WIDTH = 960
INK, GREY = "#222", "#666"
BOLD, MIDDLE, END = 'font-weight="bold"', 'text-anchor="middle"', 'text-anchor="end"'

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Page:
    def __init__(self) -> None:
        self.y = 0.0
        """Where the next row starts."""
        self._parts: list[str] = []

    def box(self, x: float, width: float, top: float, height: float, fill: str) -> None:
        self._parts.append(
            f'<rect x="{x:.1f}" y="{self.y + top:g}" width="{width:.1f}" height="{height:g}" '
            f'fill="{fill}"/>'
        )

    def dots(self, centres: Iterable[tuple[float, float]], colour: str, *, filled: bool) -> None:
        circles = (f'<circle cx="{x:.0f}" cy="{self.y + y:g}" r="2.5"/>' for x, y in centres)
        fill = f'fill="{colour}" fill-opacity=".7"' if filled else 'fill="none"'
        self._parts.append(f'<g stroke="{colour}" {fill}>{"".join(circles)}</g>')

    def text(
        self,
        x: float,
        baseline: float,
        text: str,
        fill: str = INK,
        style: str = "",
        most: int = 120,
    ) -> None:
        """Names and lines of source are users' text, and stay text whatever they hold."""
        text = _NOT_XML.sub(" ", text if len(text) <= most else text[: most - 3] + "...")
        self._parts.append(
            f'<text x="{x:.1f}" y="{self.y + baseline:g}" fill="{fill}" {style}>'
            f"{escape(text)}</text>"
        )

    def __str__(self) -> str:
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.y:g}" '
                f'viewBox="0 0 {WIDTH} {self.y:g}" font-family="sans-serif" font-size="12">',
                '<rect width="100%" height="100%" fill="#fff"/>',
                *self._parts,
                "</svg>\n",
            ]
        )
