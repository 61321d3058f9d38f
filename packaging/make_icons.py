"""Draw the icons for Windows and macOS from choicescope.svg."""

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from choicescope_resources import resource

SIZE = 1024


def drawn(margin: int) -> Image.Image:
    image = QImage(SIZE, SIZE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        place = QRectF(margin, margin, SIZE - 2 * margin, SIZE - 2 * margin)
        QSvgRenderer(str(resource("icons", "choicescope.svg"))).render(painter, place)
    return Image.frombytes("RGBA", (SIZE, SIZE), bytes(image.constBits()))


if __name__ == "__main__":
    drawn(0).save(resource("icons", "choicescope.ico"))
    drawn(72).save(resource("icons", "choicescope.icns"))  # the Dock's icons have a margin
