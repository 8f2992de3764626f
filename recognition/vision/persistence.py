"""Stores a dataclass as `.npy` arrays and JSON, and maps it back into memory. Nothing is pickled."""

import json
import math
import mmap
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
from pydantic import TypeAdapter

RECORD = "record.json"


def save(folder: Path, value: Any) -> None:
    """A field may be an array, another such dataclass, or anything that pydantic can write as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    hints = get_type_hints(type(value))
    record: dict[str, Any] = {"kind": type(value).__name__, "arrays": [], "parts": [], "values": {}}
    for name in (field.name for field in fields(value) if field.init):
        member = getattr(value, name)
        if isinstance(member, np.ndarray):
            np.save(folder / f"{name}.npy", member, allow_pickle=False)
            record["arrays"].append(name)
        elif is_dataclass(member):
            save(folder / name, member)
            record["parts"].append(name)
        elif member is None:
            record["values"][name] = None
        else:
            record["values"][name] = TypeAdapter(hints[name]).dump_python(member, mode="json")
    (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")


def load(folder: Path, *kinds: type) -> Any:
    """The stored value, which must be of one of `kinds`."""
    record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
    kind = {kind.__name__: kind for kind in kinds}[record["kind"]]
    hints = get_type_hints(kind)
    members: dict[str, Any] = {name: _map(folder / f"{name}.npy") for name in record["arrays"]}
    for name in record["parts"]:
        members[name] = load(folder / name, *get_args(hints[name]) or [hints[name]])
    for name, value in record["values"].items():
        members[name] = None if value is None else TypeAdapter(hints[name]).validate_python(value)
    return kind(**members)


def _map(path: Path) -> np.ndarray:
    """NumPy's own maps would each hold a descriptor open, and a model has dozens of arrays."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        # Copy-on-write maps share their pages like read-only ones, and spare Numba a second compilation.
        pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY, trackfd=False)
        values = np.frombuffer(pages, dtype, math.prod(shape), offset=file.tell())
    return values.reshape(shape, order="F" if is_fortran else "C")
