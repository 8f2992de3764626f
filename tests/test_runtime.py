import subprocess
import sys

RACE = """
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from time import sleep

import scipy
from recognition.system import runtime

def as_numba_does():
    sleep(0.02)
    import_module("scipy.linalg.cython_blas")

runtime.prepare()
with ThreadPoolExecutor() as pool:
    kernel = pool.submit(as_numba_does)
    import scipy.linalg
    kernel.result()
"""


def test_a_job_may_import_scipy_while_the_first_kernel_loads():
    done = subprocess.run([sys.executable, "-c", RACE], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
