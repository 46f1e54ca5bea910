"""Python has every option and job of the command line, typed, and at no cost to start-up."""

import inspect
import subprocess
import sys

import pytest

import pcos_automl
from pcos_automl.cli.search import search

# Where scikit-learn has a name of its own, and what only a terminal needs.
RENAMED = {"jobs": "n_jobs", "seed": "random_state"}
NO_OPTIONS = {"context", "data", "as_json"}


def test_every_option_of_search_is_a_parameter():
    options = inspect.signature(search).parameters.keys() - NO_OPTIONS
    parameters = pcos_automl.PipelineSearch().get_params().keys() - {"allow_scale_shift"}
    assert {RENAMED.get(name, name) for name in options} == parameters


def test_every_public_name_loads():
    assert all(callable(getattr(pcos_automl, name)) for name in pcos_automl.__all__)


@pytest.mark.slow
def test_a_type_checker_knows_the_public_names(tmp_path):
    pytest.importorskip("mypy")
    program = "from pcos_automl import nogueira_stability\nreveal_type(nogueira_stability)"
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "-> float" in done.stdout.replace("builtins.", "")
