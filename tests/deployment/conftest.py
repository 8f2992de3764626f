import shutil

import pytest


@pytest.fixture
def tool():
    """For programs that Debian does not package, and that CI may therefore lack."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed (conda-forge has it)")
