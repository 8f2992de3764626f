"""Pictures that paint over what a photo shows. They are never photos; with a legend, they give its boxes."""

import re
from collections import defaultdict

import cv2

from recognition.pictures.decoding import decode
from recognition.pictures.decoding.limits import MAX_SIDE
from recognition.sources.annotations.annotated import Annotated
from recognition.sources.files import SourceFile
from recognition.sources.layout import CONTAINER
from recognition.sources.plan import Entry

FOLDER = re.compile(
    r"segmentation(class|object)?(aug|png|visualization)?|(\w+[ _-])?masks?|labels?|annotations?|trimaps"
    r"|gt|ground[ _-]?truth",
    re.IGNORECASE,
)
ENDING = re.compile(r"[_.-](mask|segmentation)$", re.IGNORECASE)
LOSSLESS = (".png", ".bmp", ".gif", ".tif", ".tiff")
# Pascal VOC's labelmap.txt, and the _classes.csv that Roboflow writes beside masks.
LEGENDS = ("labelmap.txt", "_classes.csv")
COLOUR_LINE = re.compile(r"^([^#:\n][^:\n]*):(\d{1,3}),(\d{1,3}),(\d{1,3}):", re.MULTILINE)
GREY_LINE = re.compile(r"^(\d{1,3}), *(.+)$", re.MULTILINE)
# A patch with less than this share of its class's largest is a slip of the brush.
SPECK = 0.02

Colours = dict[tuple[int, ...], str]


def find_masks(entries: list[Entry]) -> dict[Entry, Entry]:
    """Each mask's photo. A folder of masks may be a class too, so its namesakes must lie in an images/."""
    photos = defaultdict(list)
    for entry in entries:
        if not any(map(FOLDER.fullmatch, entry.file.folders[-2:])):
            photos[entry.file.stem].append(entry)
    by_folder, by_ending = {}, {}
    for mask in (entry for entry in entries if entry.file.suffix in LOSSLESS):
        is_filed = any(map(FOLDER.fullmatch, mask.file.folders[-2:]))
        for photo in photos.get(ENDING.sub("", mask.file.stem), []):
            if is_filed and _is_twin(mask.file.folders, photo.file.folders):
                by_folder[mask] = photo
            elif (
                photo is not mask
                and photo.file.folders == mask.file.folders
                and ENDING.search(mask.file.stem)
            ):
                by_ending[mask] = photo
    return by_folder | (by_ending if 3 * len(by_ending) >= len(entries) else {})


def read_colours(file: SourceFile, text: str) -> Colours:
    """Empty unless the file is a legend."""
    if file.name == "_classes.csv" and text.startswith("Pixel Value"):
        return {(int(grey),) * 3: name.strip() for grey, name in GREY_LINE.findall(text)}
    lines = COLOUR_LINE.findall(text) if file.name == "labelmap.txt" else []
    return {tuple(map(int, colour)): name for name, *colour in lines}


def read_mask(file: SourceFile, colours: Colours) -> Annotated:
    with file.open() as stream:
        picture = decode(stream, MAX_SIDE)  # whole, since shrinking would blend the colours
    image = Annotated("", picture.size)
    for colour, name in colours.items():
        if name.casefold() == "background" or not (painted := cv2.inRange(picture.rgb, colour, colour)).any():
            continue
        patches = cv2.connectedComponentsWithStats(painted)[2][1:].tolist()
        smallest = SPECK * max(area for *_, area in patches)
        for x, y, width, height, area in patches:
            if area >= smallest:
                image.outline(name, [(x, y), (x + width, y + height)])
            else:
                image.left_out["It is a speck beside the rest of its class."] += 1
    return image


def _is_twin(mask: tuple[str, ...], photo: tuple[str, ...]) -> bool:
    """Whether the paths differ only as masks/ does from images/."""
    rest = [name for name in mask if not (FOLDER.fullmatch(name) or CONTAINER.fullmatch(name))]
    in_images = any(CONTAINER.fullmatch(name) for name in photo if name not in mask)
    return in_images and rest == [name for name in photo if not CONTAINER.fullmatch(name)]
