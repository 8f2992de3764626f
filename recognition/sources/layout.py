"""Classes, groups and the test set, as the folders and file names give them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from recognition.sources.options import LAYOUTS, Choice, ImportQuestion, Layout
from recognition.sources.plan import Entry, Plan
from recognition.text import counted

Folders = tuple[str, ...]

TRAIN = re.compile(r"train(ing)?[ _-]?(set|data|images|\d{1,4})?", re.IGNORECASE)
TEST = re.compile(r"(test(ing)?|val(id|idation)?)[ _-]?(set|data|images|\d{1,4})?", re.IGNORECASE)
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Names that say what kind of file a folder holds, not what its pictures show.
CONTAINER = re.compile(
    r"images?|imgs?|jpegimages|photos|pictures|pics|scans|data(set)?|dcim|labels|annotations", re.IGNORECASE
)
# Names that say whether a folder's pictures have been given classes yet.
UNSORTED = re.compile(
    r"[\W\d_]*((un|not?[ _-]?)(labell?ed|labels?|sorted|classified|categori[sz]ed|tagged|annotated)"
    r"|to[ _-]?(label|sort|classify|be[ _-]?(labell?ed|sorted|classified)))"
    r"([ _-]?(images|photos|pictures|data))?[\W\d_]*"
    # Google Takeout files every photo under its year, as well as in its albums.
    r"|(photos (from|de)|fotos (von|de|del|fra)|foto del|foto's uit|foton från|zdjęcia z) \d{4}",
    re.IGNORECASE,
)
SORTED = re.compile(r"labell?ed|sorted|classified", re.IGNORECASE)
CAMERA_NAME = re.compile(r"(img|image|dsc[nf]?|pxl|photo|scan|p)[ _-]?\d[\d _()-]*", re.IGNORECASE)
MAX_STRAYS = 10
FINAL_NUMBER = re.compile(r"(?<=\S)([ _.-]\d+| ?\(\d+\))$")


def read_splits(plan: Plan) -> dict[Entry, Folders]:
    """Marks the test set. Returns each entry's folders, less the one that names its side."""
    places = {entry: entry.file.folders for entry in plan.entries}
    depth, sides = _find_sides(list(places.values()))
    if not sides:
        return places
    sided = {}
    for entry, folders in places.items():
        if len(folders) > depth and (name := folders[depth]) in sides:
            entry.test = sides[name]
            # A zip that is unpacked into a folder of its own name gives train/train/.
            sided[entry] = folders[:depth] + folders[depth + 1 + (folders[depth + 1 :][:1] == (name,)) :]
        elif any(map(UNSORTED.fullmatch, folders[depth:])):
            sided[entry] = folders
        else:
            plan.skip(entry.file.path, "Outside the train and test folders. Import it separately to add it.")
    plan.entries = list(sided)
    held_out = sorted(name + "/" for name, is_test in sides.items() if is_test)
    plan.notes.append(f"Took {' and '.join(held_out)} as the test set.")
    return sided


def side_in(name: str) -> bool | None:
    """Whether a name such as instances_val2017 or trainLabels speaks of the test set, if of either."""
    words = WORD.findall(name)
    sides = {bool(TEST.fullmatch(word)) for word in words if is_split_name(word)}
    return sides.pop() if len(sides) == 1 else None


def read_unsorted(plan: Plan, places: dict[Entry, Folders]) -> dict[Entry, Folders]:
    """Less the folders inside an unsorted/, and less a sorted/ beside it, which only wraps the classes."""
    depth = len(wrapper_of(places))
    if not (names := {name for each in places.values() for name in each if UNSORTED.fullmatch(name)}):
        return places

    def trimmed(folders: Folders) -> Folders:
        name = "".join(folders[depth : depth + 1])
        if name in names:
            return folders[: depth + 1]
        return folders[:depth] + folders[depth + 1 :] if SORTED.fullmatch(name) else folders

    plan.notes.append(f"A folder called {min(names)}/ is not a class.")
    return {entry: trimmed(folders) for entry, folders in places.items()}


def is_split_name(name: str) -> bool:
    return bool(TRAIN.fullmatch(name) or TEST.fullmatch(name))


def likely_layouts(places: dict[Entry, Folders]) -> list[Layout]:
    """The readings that make sense, the likeliest first."""
    wrapper = wrapper_of(places)
    inside = {_without_containers(folders[len(wrapper) :]) for folders in places.values()}
    if any(len(folders) > 1 for folders in inside):
        return ["folders", "nested"]
    if any(len(folders) > len(wrapper) for folders in places.values()):
        return ["folders"]
    names_class = any(not UNSORTED.fullmatch(name) for name in _without_containers(wrapper)[-1:])
    readings: list[Layout] = ["folders", "none"] if names_class else ["none"]
    # The folder that was dropped or zipped is only where the photos were kept.
    if all(len(entry.file.folders) == 1 and not entry.file.local for entry in places):
        readings.sort(key="none".__ne__)
    stems = [entry.file.stem for entry in places]
    if not all(CAMERA_NAME.fullmatch(stem) for stem in stems):
        readings.append("names")
        if len({FINAL_NUMBER.sub("", stem) for stem in stems}) < len(set(stems)):
            readings.append("numbered")
    return readings


def is_flat(places: dict[Entry, Folders]) -> bool:
    return len(set(places.values())) <= 1


def read_layout(places: dict[Entry, Folders], layout: Layout) -> list[tuple[str, str]]:
    """The class and the group of each entry."""
    wrapper = wrapper_of(places)
    if layout == "top":
        return [_by_outer_folder(folders) for folders in places.values()]
    if is_flat(places) and layout in ("folders", "nested"):
        read = [("".join((_without_containers(wrapper) or wrapper)[-1:]), "")] * len(places)
    else:
        read = [_read_one(entry, folders[len(wrapper) :], layout) for entry, folders in places.items()]
    return [("", "") if UNSORTED.fullmatch(label) else (label, group) for label, group in read]


def describe(places: dict[Entry, Folders], layout: Layout) -> str:
    labels = sorted({label for label, _ in read_layout(places, layout)} - {""})
    if not labels:
        return f"{counted(len(places), 'image')} with no class"
    return f"{counted(len(labels), 'class')}: {', '.join(labels[:3])}{', …' if len(labels) > 3 else ''}"


def layout_question(places: dict[Entry, Folders], readings: list[Layout]) -> ImportQuestion:
    choices = [Choice(value=each, label=LAYOUTS[each], example=describe(places, each)) for each in readings]
    return ImportQuestion(option="layout", text="Where should the classes come from?", choices=choices)


def shared_folders(places: Sequence[Folders]) -> Folders:
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*set(places), strict=False))
    return tuple(names[0] for names in levels)


def wrapper_of(places: dict[Entry, Folders]) -> Folders:
    """The folders around the classes. A few pictures beside them, such as a preview.jpg, change nothing."""
    everything = list(places.values())
    wrapper = shared_folders(everything)
    inner = [folders for folders in everything if folders != wrapper]
    is_stray = len(everything) - len(inner) < min(len(inner), MAX_STRAYS + 1)
    deeper = shared_folders(inner)
    return deeper if is_stray and len({each[len(deeper) :][:1] for each in inner} - {()}) > 1 else wrapper


def _find_sides(places: list[Folders]) -> tuple[int, dict[str, bool]]:
    """The depth of the train and test folders, and whether each of them is for testing."""
    for depth in range(len(shared_folders(places)) + 2):
        names = {folders[depth] for folders in places if len(folders) > depth}
        sides = _paired_sides(names)
        # Beside other folders of images, "train" and "test" are classes like them.
        holds_folders = any(len(each) > depth + 1 and sides.get(each[depth]) is False for each in places)
        if sides and (holds_folders or sides.keys() == names):
            return depth, sides
    return 0, {}


def _paired_sides(names: set[str]) -> dict[str, bool]:
    """seg_train and seg_test differ in that word alone, as toy_train and test_tube do not."""
    alike: dict[str, dict[str, bool]] = defaultdict(dict)
    for name in sorted(names):
        if (side := side_in(name)) is not None or is_split_name(name):
            rest = (
                ""
                if is_split_name(name)
                else WORD.sub(lambda word: "*" if is_split_name(word[0]) else word[0], name)
            )
            alike[rest][name] = bool(side or TEST.fullmatch(name))
    return next((sides for _, sides in sorted(alike.items()) if len(set(sides.values())) == 2), {})


def _read_one(entry: Entry, folders: Folders, layout: Layout) -> tuple[str, str]:
    match layout:
        case "folders":
            return _by_outer_folder(folders)
        case "nested":
            return "".join((_without_containers(folders) or folders)[-1:]), ""
        case "names":
            return entry.file.stem, ""
        case "numbered":
            return FINAL_NUMBER.sub("", entry.file.stem), ""
    return "", ""


def _by_outer_folder(folders: Folders) -> tuple[str, str]:
    if not folders:
        return "", ""
    inner = _without_containers(folders[1:])
    return folders[0], f"{folders[0]}/{inner[0]}" if inner else ""


def _without_containers(folders: Folders) -> Folders:
    return tuple(name for name in folders if not CONTAINER.fullmatch(name))
