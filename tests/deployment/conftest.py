import shutil

import pytest

from tests.deployment.buckets import bucket_url, isolated_aws  # noqa: F401


@pytest.fixture
def tool():
    """For programs that Debian does not package, and that CI may therefore lack."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed (conda-forge has it)")
