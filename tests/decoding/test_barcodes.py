import numpy as np
import pytest
from PIL import Image

from recognition.pictures import barcodes
from recognition.pictures.picture import Picture
from tests.pictures import another_view, barcode, side_by_side

# By hand: 3 × (0 + 6 + 0 + 2 + 1 + 5) + (3 + 0 + 0 + 9 + 4) = 58, so the check digit is 2.
UPC, GTIN = "036000291452", "00036000291452"


def read(picture):
    return barcodes.read(Picture.of(np.array(picture)))


@pytest.mark.parametrize("code", [UPC, "36000291452", "0036000291452", GTIN, " 0 36000-29145 2 "])
def test_a_product_number_has_one_key_however_it_is_written(code):
    assert barcodes.key_of(code) == GTIN


@pytest.mark.parametrize("code", ["036000291453", "0017", "17", "AB-1", "ab-1", "0" + GTIN, "٠٣٦٠٠٠٢٩١٤٥٢"])
def test_any_other_code_is_kept_as_it_is(code):
    assert barcodes.key_of(code) == code


@pytest.mark.parametrize(
    ("text", "format", "stored"),
    [
        (UPC, "UPCA", UPC),
        (GTIN, "ITF", UPC),
        ("96385074", "EAN8", "0000096385074"),
        ("01234565", "UPCE", "01234565"),
        ("01234565", "UPCE", "012345000065"),
        (f"(01){GTIN}(10)LOT7", "DataBarExp", UPC),
        (f"https://example.com/01/{GTIN}/10/LOT7", "QRCode", UPC),
        ("AB-1234", "Code128", "AB-1234"),
        ("Låda 7", "DataMatrix", "Låda 7"),
    ],
)
def test_a_symbol_is_found_under_the_code_that_a_list_has(text, format, stored):
    [found] = read(barcode(text, format))
    assert barcodes.key_of(stored) in found.keys


def test_a_carton_is_not_the_product_inside_it():
    [found] = read(barcode("10036000291459", "ITF"))
    assert found.is_product_number and GTIN not in found.keys


@pytest.mark.parametrize("angle", [0, 45, 90, 135, 180])
def test_a_turned_code_is_read_once_and_located(angle):
    label = another_view(barcode(UPC, "UPCA", bar=4), angle)
    picture = Image.new("RGB", (1400, 900), "grey")
    picture.paste(label, (900 - label.width // 2, 400 - label.height // 2))
    [found] = barcodes.read(Picture(np.array(picture), full_size=(2800, 1800)))
    assert np.mean(found.polygon, axis=0) == pytest.approx((1800, 800), abs=60)


def test_control_characters_are_spelled_out():
    [found] = read(side_by_side(barcode("a\0b", "QRCode")))
    assert found.text.isprintable()
