import io
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from recognition.pictures.decoding import UnreadableImage, decode

PIXELS = np.random.default_rng(0).integers(256, size=(300, 20, 3), dtype=np.uint8)


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("how", [{}, {"byteorder": ">"}, {"compression": "zlib"}, "png"])
def test_colour_in_a_16_bit_file_is_scaled_from_its_own_range(bits, how):
    values, stream = PIXELS.astype(np.uint16) << (bits - 8), io.BytesIO()
    if how == "png":
        stream.write(cv2.imencode(".png", values[..., ::-1])[1])
    else:
        tifffile.imwrite(stream, values, **how)
    assert np.array_equal(decode(stream).rgb, PIXELS)


def test_exif_that_is_cut_short_does_not_spoil_the_pixels():
    stream = io.BytesIO()
    Image.fromarray(PIXELS).save(stream, "PNG", exif=b"II*\0\x08")
    assert np.array_equal(decode(stream).rgb, PIXELS)


def test_a_valid_variant_is_not_called_damaged():
    header = struct.pack("<LllHHLL16xLLL", 40, 1, 1, 1, 32, 3, 4, 0xFF0, 0xFF000, 0xFF00000)
    bitmap = b"BM" + struct.pack("<L4xL", 70, 66) + header + bytes(4)
    with pytest.raises(UnreadableImage, match="not supported"):
        decode(io.BytesIO(bitmap))
