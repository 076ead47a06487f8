"""The hero and the furniture of the sprite room, in flat colours."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

Box = tuple[float, float, float, float]
Points = Sequence[tuple[float, float]]

INK, WOOD, DARK_WOOD, CREAM = "#2b2140", "#c98a55", "#8a5636", "#fff3dc"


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
    canvas = Canvas(260, 130)
    for x, lean in ((34, -5), (226, 5)):
        canvas.line([(x, 108), (x + lean, 125)], DARK_WOOD, 8)
    canvas.box((22, 4, 238, 100), "#d9534a", 24)
    for left in (34, 132):
        canvas.box((left, 12, left + 94, 76), "#ee6f5b", 16)
    canvas.box((14, 84, 246, 112), "#b8413f", 8)
    for left in (34, 131):
        canvas.box((left, 68, left + 95, 94), "#f98a6e", 10)
    for left in (2, 224):
        canvas.box((left, 48, left + 34, 108), "#e35f50", 15)
    canvas.polygon([(46, 34), (84, 26), (92, 66), (52, 73)], "#ffc857")
    canvas.polygon([(176, 28), (214, 36), (208, 73), (168, 67)], CREAM)
    return canvas.finished()


def plant() -> Image.Image:
    canvas = Canvas(140, 190)
    for color, tips in (
        ("#1c7a5c", [(8, 62), (132, 56), (56, 4), (104, 18)]),
        ("#2fa872", [(26, 34), (84, 26), (4, 108), (136, 104)]),
        ("#63cf82", [(48, 66), (108, 72)]),
    ):
        for tip in tips:
            canvas.leaf((70, 144), tip, color)
    canvas.polygon([(42, 140), (98, 140), (90, 188), (50, 188)], "#f3e3c8")
    canvas.polygon([(84, 140), (98, 140), (90, 188), (80, 188)], "#dcc6a6")
    canvas.box((38, 132, 102, 146), CREAM, 5)
    return canvas.finished()


def lamp() -> Image.Image:
    canvas = Canvas(90, 240)
    for x, color in ((45, DARK_WOOD), (16, WOOD), (74, WOOD)):
        canvas.line([(45, 70), (45, 130), (x, 236)], color, 5)
    canvas.oval(45, 64, 11, 11, "white")
    canvas.polygon([(22, 2), (68, 2), (88, 64), (2, 64)], "#ffd873")
    canvas.polygon([(30, 2), (56, 2), (64, 64), (20, 64)], "#ffe9a8")
    return canvas.finished()


def table() -> Image.Image:
    canvas = Canvas(130, 130)
    for x, color in ((65, "#6f4229"), (24, DARK_WOOD), (106, DARK_WOOD)):
        canvas.line([(65 + (x - 65) * 0.6, 70), (x, 125)], color, 8)
    canvas.oval(65, 68, 63, 13, DARK_WOOD)
    canvas.oval(65, 63, 63, 12, "#e8ac6e")
    for x, y, color in ((38, 14, "#f0455f"), (54, 8, "#ffc857"), (67, 18, "#ff8fa3")):
        canvas.line([(52, 42), (x, y)], "#2fa872", 2)
        canvas.oval(x, y, 7, 7, color)
        canvas.oval(x, y, 2.5, 2.5, CREAM)
    canvas.box((47, 32, 57, 50), "#3d8fd1", 2)
    canvas.oval(52, 53, 13, 13, "#3d8fd1")
    canvas.oval(99, 58, 5, 5, CREAM)
    canvas.oval(99, 58, 2.5, 2.5, "#e8ac6e")
    canvas.box((80, 50, 96, 66), CREAM, 4)
    return canvas.finished()


def window() -> Image.Image:
    canvas = Canvas(180, 130)
    canvas.box((8, 2, 172, 122), CREAM, 6)
    canvas.box((16, 10, 164, 114), "#8fd6f2")
    canvas.oval(128, 38, 15, 15, "#fff0a8")
    for x, y in ((44, 40), (58, 34), (70, 41)):
        canvas.oval(x, y, 13, 8, "white")
    canvas.polygon([(16, 96), (58, 62), (104, 98), (132, 78), (164, 100), (164, 114), (16, 114)], "#6cb7c9")
    canvas.polygon([(16, 106), (70, 94), (164, 108), (164, 114), (16, 114)], "#63cf82")
    canvas.box((87, 8, 93, 116), CREAM)
    canvas.box((0, 116, 180, 128), "#f3e3c8", 4)
    return canvas.finished()
