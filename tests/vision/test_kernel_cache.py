import importlib
import sys

import pytest

HELPER = """
from recognition.vision.kernel import kernel
SCALE, OFFSET = {}, {}
@kernel
def shifted(value):
    return value + OFFSET
"""
CALLER = """
from kernel_helper import SCALE, shifted
from recognition.vision.kernel import kernel
@kernel
def answer():
    return shifted(SCALE)
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Loads both files afresh, as a new process would. Gives the answer, and whether it was cached."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "kernel_caller.py").write_text(CALLER)

    def start(*constants):
        (tmp_path / "kernel_helper.py").write_text(HELPER.format(*constants))
        for name in ("kernel_helper", "kernel_caller"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        answer = importlib.import_module("kernel_caller").answer
        return answer(), bool(answer.stats.cache_hits)

    return start


def test_a_kernel_is_compiled_again_only_when_what_it_takes_from_another_file_changes(start):
    assert [start(1, 0), start(1, 0)] == [(1, False), (1, True)]
    assert [start(20, 0), start(20, 300)] == [(20, False), (320, False)]
