import io
import struct
import threading
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageDraw, ImageOps

from recognition.pictures.decoding import UnreadableImage, decode, reader
from recognition.pictures.decoding.limits import MemoryBudget
from tests.pictures import textured

PHOTO = textured(0, (192, 128))
GREY = np.asarray(PHOTO.convert("L"))


def saved(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream


def difference(picture, expected):
    return np.abs(picture.rgb.astype(int) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"])
def test_every_format_gives_the_picture(kind):
    assert difference(decode(saved(PHOTO, kind, **({} if kind == "TIFF" else {"quality": 95}))), PHOTO) < 8


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_and_area_agree_with_pillows_own_turning(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stream = saved(PHOTO, kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(stream))
    width, height = upright.size
    assert decode(stream).full_size == upright.size
    assert difference(decode(stream), upright) == 0
    part = decode(stream, area=(0.25, 0.5, 1, 0.75))
    assert difference(part, upright.crop((width // 4, height // 2, width, height * 3 // 4))) == 0


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert difference(decode(saved(PHOTO.convert("CMYK"), kind)), PHOTO) < 8


@pytest.mark.parametrize(
    "values, kind",
    [
        (GREY.astype(np.uint16) * 257, "PNG"),
        (GREY.astype(">u2") * np.array(257, ">u2"), "TIFF"),
        (GREY.astype(np.uint16) * 16, "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
    ],
    ids=["16-bit", "16-bit tiff", "12 bits in 16", "float"],
)
def test_deep_grey_is_scaled_not_clipped(values, kind):
    assert difference(decode(saved(Image.fromarray(values), kind)), Image.fromarray(GREY)) < 1


@pytest.mark.parametrize("ink, paper", [("black", "white"), ("white", "black")])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_line_art_on_transparency_shows(ink, paper, mode):
    art, clean = Image.new("RGBA", (64, 64), ink), Image.new("RGB", (64, 64), paper)
    art.putalpha(0)
    for image in (art, clean):
        ImageDraw.Draw(image).ellipse((8, 8, 56, 56), outline=ink, width=3)
    assert difference(decode(saved(art.convert(mode))), clean) < 1


def test_a_16_bit_tiff_in_which_white_is_zero():
    stream = io.BytesIO()
    tifffile.imwrite(stream, ~(GREY.astype(np.uint16) * 257), photometric="miniswhite")
    assert difference(decode(stream), Image.fromarray(GREY)) == 0


def test_a_signed_16_bit_tiff_is_as_bright_as_an_unsigned_one():
    stream = io.BytesIO()
    tifffile.imwrite(stream, GREY.astype(np.int16) * 128)
    assert difference(decode(stream), Image.fromarray(GREY)) < 1


def test_a_planar_16_bit_tiff_is_right_or_refused():
    planes = np.asarray(PHOTO).transpose(2, 0, 1).astype(np.uint16) * 257
    plain, packed = io.BytesIO(), io.BytesIO()
    tifffile.imwrite(plain, planes, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(packed, planes, photometric="rgb", planarconfig="separate", compression="zlib")
    assert difference(decode(packed), PHOTO) == 0
    with pytest.raises(UnreadableImage, match="interleaved"):
        decode(plain)


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "xBGR".encode("utf-16-be"))
    stored = Image.merge("RGB", PHOTO.split()[::-1])
    assert difference(decode(saved(stored, icc_profile=swapped)), PHOTO) < 1


def test_a_damaged_profile_is_ignored():
    assert difference(decode(saved(PHOTO, icc_profile=b"nonsense")), PHOTO) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_image_shrinks_in_bands_to_the_same_picture(kind, monkeypatch):
    monkeypatch.setattr(reader, "BAND_PIXELS", 50_000)
    stream = saved(PHOTO.resize((1536, 1024), Image.Resampling.NEAREST), kind)
    picture = decode(stream, 96)
    assert (picture.size, picture.full_size) == ((96, 64), (1536, 1024))
    assert difference(picture, PHOTO.reduce(2)) < 2
    assert difference(decode(stream, 96, (0.5, 0.5, 1, 1)), PHOTO.crop((96, 64, 192, 128))) < 3


@pytest.mark.parametrize("side, found", [(128, 128), (192, 192), (256, 192), (320, 320)])
def test_a_rough_jpeg_is_read_at_an_eighth_only_where_that_is_nearly_enough(side, found):
    stream = saved(PHOTO.resize((1536, 1024), Image.Resampling.BICUBIC), "JPEG")
    fine, rough = decode(stream, side), decode(stream, side, rough=True)
    assert (fine.size[0], rough.size[0], rough.full_size) == (side, found, (1536, 1024))
    assert np.abs(rough.grey_at(side).astype(int) - fine.grey).mean() < 5


def test_a_jpeg_that_lacks_only_its_end_mark_is_whole():
    assert difference(decode(io.BytesIO(saved(PHOTO, "JPEG").getvalue()[:-2])), PHOTO) < 8


@pytest.mark.parametrize(
    "data, message",
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (saved(PHOTO, "JPEG").getvalue()[:3000], "cut short"),
        (saved(PHOTO).getvalue()[:3000], "cut short"),
    ],
    ids=["empty", "text", "jpeg", "png"],
)
def test_an_unreadable_file_says_why(data, message):
    with pytest.raises(UnreadableImage, match=message):
        decode(io.BytesIO(data))


@pytest.mark.parametrize("size", [(30_000, 30_000), (1, 400_000_000), (12_000_000, 20)])
def test_too_many_pixels_are_refused_from_the_header(size):
    data = saved(PHOTO).getvalue()
    header = b"IHDR" + struct.pack(">II", *size) + data[24:29]
    with pytest.raises(UnreadableImage, match="limit is 500 megapixels"):
        decode(io.BytesIO(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]))


SMALL = [saved(PHOTO.reduce(8), kind).getvalue() for kind in ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "HEIF")]


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(SMALL), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused(data, position, value):
    try:
        picture = decode(io.BytesIO(data[:position] + bytes([value]) + data[position + 1 :]))
    except UnreadableImage:
        return
    assert picture.rgb.dtype == np.uint8
    assert picture.rgb.shape[2] == 3


def test_a_decode_waits_for_room_in_the_budget():
    budget, events = MemoryBudget(10), []

    def second():
        with budget.reserve(6):
            events.append("second")

    with budget.reserve(6):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.05)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]
