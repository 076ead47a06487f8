"""The hero and the furniture of the sprite room, in flat colours."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

Box = tuple[float, float, float, float]
Points = Sequence[tuple[float, float]]

INK, WOOD, DARK_WOOD, CREAM = "#2b2140", "#a9714a", "#6f452c", "#fff3dc"


class Canvas:
    """Draws large and shrinks, for smooth edges. Every sprite has `zoom` pixels to a unit."""

    OVERSAMPLING = 4

    def __init__(self, width: int, height: int, zoom: int = 2) -> None:
        self._scale = zoom * self.OVERSAMPLING
        self._image = Image.new("RGBA", (width * self._scale, height * self._scale))
        self._draw = ImageDraw.Draw(self._image)

    def box(self, box: Box, color: str, radius: float = 0) -> None:
        self._draw.rounded_rectangle([v * self._scale for v in box], radius * self._scale, color)

    def oval(self, x: float, y: float, across: float, down: float, color: str) -> None:
        self._draw.ellipse([v * self._scale for v in (x - across, y - down, x + across, y + down)], color)

    def polygon(self, points: Points, color: str) -> None:
        self._draw.polygon([(x * self._scale, y * self._scale) for x, y in points], color)

    def line(self, points: Points, color: str, width: float) -> None:
        scaled = [(x * self._scale, y * self._scale) for x, y in points]
        self._draw.line(scaled, color, round(width * self._scale), joint="curve")
        for x, y in (points[0], points[-1]):
            self.oval(x, y, width / 2, width / 2, color)

    def leaf(self, root: tuple[float, float], tip: tuple[float, float], color: str) -> None:
        dx, dy = tip[0] - root[0], tip[1] - root[1]
        half = [(step / 20, 0.8 * (step / 20) ** 1.3 * (1 - step / 20) ** 0.8) for step in range(21)]
        outline = half + [(along, -out) for along, out in reversed(half)]
        self.polygon([(root[0] + dx * a - dy * b, root[1] + dy * a + dx * b) for a, b in outline], color)

    def finished(self) -> Image.Image:
        return self._image.reduce(self.OVERSAMPLING)


def hero() -> Image.Image:
    """One hop of a rabbit in eight pictures: squashed on landing, stretched in flight."""
    sheet = Canvas(4 * 100, 2 * 140)
    poses = zip((0.8, 1.08, 1.1, 1.04, 1, 1, 1.05, 0.94), (14, 20, 12, 5, 1, -2, -3, 4), strict=True)
    for number, (stretch, droop) in enumerate(poses):
        x, ground = number % 4 * 100 + 50, number // 4 * 140 + 138
        wide, tall = 33 / stretch, 35 * stretch
        y = ground - 4 - tall
        for side in (-1, 1):
            root, tip = (x + side * 12, y - tall + 8), (x + side * (19 + droop), y - tall - 36 + droop / 2)
            sheet.line([root, tip], "#fffaf2", 17)
            sheet.line([root, tip], "#ffb0b8", 7)
        sheet.oval(x, y, wide, tall, "#e6d9e6")
        sheet.oval(x - 1, y - 3, wide - 2, tall - 3, "#fffaf2")
        for side in (-1, 1):
            sheet.oval(x + side * 16, ground - 5, 11, 5, "#fffaf2")
            sheet.oval(x + side * 12, y - 9, 3.6, 5, INK)
            sheet.oval(x + side * 12 - 1, y - 11, 1.2, 1.5, "white")
            sheet.oval(x + side * 21, y, 5.5, 3.5, "#ffb0b8")
        sheet.oval(x, y - 3, 3, 2.2, "#f0607a")
        sheet.line([(x - 5, y + 2), (x - 2.5, y + 4), (x, y + 2), (x + 2.5, y + 4), (x + 5, y + 2)], INK, 1.2)
        sheet.polygon([(x - 2, y + 17), (x - 13, y + 11), (x - 13, y + 23)], "#f0455f")
        sheet.polygon([(x + 2, y + 17), (x + 13, y + 11), (x + 13, y + 23)], "#f0455f")
        sheet.oval(x, y + 17, 3.5, 3.5, "#c72f4c")
    return sheet.finished()


def sofa() -> Image.Image:
    canvas = Canvas(270, 120, zoom=3)
    for x, lean in ((36, -5), (234, 5)):
        canvas.line([(x, 98), (x + lean, 117)], DARK_WOOD, 5)
    canvas.box((20, 8, 250, 92), "#c4532f", 26)
    for left in range(27, 240, 31):
        canvas.box((left, 4, left + 30, 80), "#dc6a40", 15)
    canvas.box((14, 80, 256, 102), "#a94326", 8)
    for left in (30, 136):
        canvas.box((left, 64, left + 104, 88), "#ea8254", 11)
    for left in (2, 238):
        canvas.box((left, 44, left + 30, 100), "#d15e37", 15)
    canvas.oval(66, 48, 22, 21, CREAM)
    canvas.oval(66, 48, 2, 2, "#d9c3a3")
    return canvas.finished()


def plant() -> Image.Image:
    """A fig in a pot, with leaves on alternate sides of its stem."""
    canvas = Canvas(150, 230, zoom=3)
    canvas.line([(75, 190), (72, 120), (77, 50)], "#4a4630", 3)
    for number in range(9):
        side, y = number % 2 * 2 - 1, 152 - 13 * number
        root, tip = (74 + side * 4, y), (74 + side * (70 - 0.8 * number**2), y - 16 - 4 * number)
        canvas.leaf(root, tip, ("#3c7d5a", "#5fa070", "#86b880")[number % 3])
        canvas.line([(74, y + 2), ((root[0] + 4 * tip[0]) / 5, (y + 4 * tip[1]) / 5)], "#2c5f47", 0.9)
    canvas.box((46, 176, 104, 229), "#d9c3a3", 18)
    canvas.box((46, 176, 94, 229), CREAM, 18)
    canvas.box((46, 174, 104, 196), "#d9c3a3", 2)
    canvas.box((46, 174, 94, 200), CREAM, 2)
    return canvas.finished()


def lamp() -> Image.Image:
    canvas = Canvas(80, 240, zoom=3)
    canvas.line([(40, 60), (40, 234)], "#d9a94f", 3)
    canvas.box((18, 233, 62, 240), "#d9a94f", 3)
    for radius, color in ((36, "#ffe2a6"), (33, "#ffefc8"), (27, "#fffaea")):
        canvas.oval(40, 38, radius, radius, color)
    return canvas.finished()


def table() -> Image.Image:
    canvas = Canvas(130, 110, zoom=3)
    for x, foot, color in ((65, 101, "#4f3020"), (24, 107, DARK_WOOD), (106, 107, DARK_WOOD)):
        canvas.line([(65 + (x - 65) * 0.7, 64), (x, foot)], color, 5)
    canvas.oval(65, 64, 63, 11, DARK_WOOD)
    canvas.oval(65, 60, 63, 10, WOOD)
    for x, y in ((36, 12), (50, 6), (63, 14)):
        canvas.line([(50, 38), (x, y)], "#5fa070", 1.2)
        canvas.oval(x, y, 4.5, 4.5, "#f2b84b")
    canvas.box((46, 30, 54, 48), CREAM, 2)
    canvas.oval(50, 51, 11, 11, CREAM)
    canvas.box((74, 56, 104, 62), "#14504f", 1)
    canvas.box((77, 51, 102, 56), "#dc6a40", 1)
    return canvas.finished()


def window() -> Image.Image:
    """A round window on a sunset."""
    canvas = Canvas(160, 160, zoom=3)
    for radius, color in ((130, "#f0906e"), (84, "#f7ab7a"), (54, "#fcc88c"), (26, "#fff3d0")):
        canvas.oval(92, 96, radius, radius, color)
    canvas.oval(20, 170, 110, 72, "#c7666a")
    canvas.oval(150, 184, 120, 74, "#8c4f68")
    canvas.oval(40, 200, 120, 68, "#4f3d5c")
    view, opening = canvas.finished(), Canvas(160, 160, zoom=3)
    opening.oval(80, 80, 79, 79, "white")
    view.putalpha(opening.finished().getchannel("A"))
    return view
