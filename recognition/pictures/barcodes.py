"""Reads barcodes and QR codes, and gives every spelling of one product number the same key."""

import re
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
import zxingcpp

from recognition.pictures.picture import Picture

# A 12 MP photo is read as it is, since a bar is often only two pixels wide.
READING_SIDE = 4096
# Bars are scanned along rows and columns only, so a second look is taken along the diagonals.
TURN_DEGREES = 45
LINEAR = [zxingcpp.BarcodeFormat.AllLinear]
LINEAR_AND_SQUARE = [*LINEAR, zxingcpp.BarcodeFormat.QRCode, zxingcpp.BarcodeFormat.DataMatrix]
# A GTIN among other data: as an element of a GS1 code, or in a GS1 Digital Link.
GTIN_WITHIN = re.compile(r"\(01\)(\d{14})|^https?://[^?#]*/01/(\d{8,14})(?:[/?#]|$)", re.ASCII)


@dataclass(frozen=True)
class Barcode:
    """`keys` are what it may be stored as. `polygon` is in pixels of the full-size picture."""

    text: str
    format: str
    keys: frozenset[str]
    polygon: list[tuple[float, float]]

    @property
    def is_product_number(self) -> bool:
        return any(map(gtin, self.keys))


def gtin(text: str) -> str | None:
    """The 14 digits of an EAN, UPC-A or GTIN with a right check digit, however many zeros it has lost."""
    digits = re.sub(r"[ -]", "", text)
    if not re.fullmatch(r"[0-9]{8,14}", digits):
        return None
    digits = digits.zfill(14)
    return (
        digits
        if sum(int(digit) * (1 if at % 2 else 3) for at, digit in enumerate(digits)) % 10 == 0
        else None
    )


def key_of(code: str) -> str:
    """Any other code must be equal letter for letter: to its shop, 007 and 7 may be two things."""
    return gtin(code.strip()) or code.strip()


def read(picture: Picture) -> list[Barcode]:
    """Each different code once."""
    grey, scale = picture.grey, np.divide(picture.full_size, picture.size)
    turned, back = _turned(grey)
    found: dict[str, Barcode] = {}
    for pixels, to_picture, formats in (
        (grey, np.eye(2, 3), LINEAR_AND_SQUARE),
        (turned, back, LINEAR),
    ):
        for symbol in zxingcpp.read_barcodes(pixels, zxingcpp.BarcodeFormats(formats)):
            at = symbol.position
            corners = [(p.x, p.y, 1) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
            polygon = [(x, y) for x, y in (corners @ to_picture.T * scale).tolist()]
            found.setdefault(
                key_of(symbol.text), Barcode(symbol.text, str(symbol.format), _keys(symbol), polygon)
            )
    return list(found.values())


def _keys(symbol: zxingcpp.Barcode) -> frozenset[str]:
    # The text of a UPC-E is its long form, and lists often have the eight digits that are printed.
    spellings = [symbol.text, cast(dict[str, str], symbol.extra or {}).get("UPCE")]
    if within := GTIN_WITHIN.search(symbol.text):
        spellings.append(within[1] or within[2])
    return frozenset(key_of(each) for each in spellings if each)


def _turned(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole picture turned, and the (2, 3) matrix that leads back."""
    height, width = grey.shape
    side = round((width + height) * np.cos(np.radians(TURN_DEGREES))) + 1
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), TURN_DEGREES, 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(grey, turn, (side, side), borderValue=(255,)), cv2.invertAffineTransform(turn)
