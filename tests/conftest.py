import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from pcos_automl.cli.imports import skip_array_adapters

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
skip_array_adapters()
# A background job ignores Ctrl-C, and so would the commands that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "PCOS_AUTOML_DATA" not in os.environ:
        pytest.skip("set PCOS_AUTOML_DATA to the folder of public data sets")
    return Path(os.environ["PCOS_AUTOML_DATA"]).resolve()


def run_cli(*arguments, cwd, status=0):
    """Run the command in `cwd`, and check its exit status and that it showed no traceback."""
    command = [sys.executable, "-m", "pcos_automl", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def cli(tmp_path):
    return lambda *arguments, cwd=tmp_path, status=0: run_cli(*arguments, cwd=cwd, status=status)
