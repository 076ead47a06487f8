"""What a user does on the page, and reads from it."""

import base64

import yaml

from tests.preview.tabs import pixels_of


def shown(page):
    """The pixels of the canvas, once they are final."""
    page.wait_for_selector("#status.exact")
    return canvas_of(page)


def canvas_of(page):
    return pixels_of(base64.b64decode(page.evaluate("picture.toDataURL()").partition(",")[2]))


def copy(page, button):
    shown(page)
    page.click(button)
    return page.evaluate("navigator.clipboard.readText()")


def camera_of(page):
    return yaml.safe_load(copy(page, "#copy-camera"))["camera"]


def middle(page):
    box = page.locator("#frame").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, right, down, button="left"):
    x, y = middle(page)
    page.mouse.move(x, y)
    page.mouse.down(button=button)
    page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up(button=button)
