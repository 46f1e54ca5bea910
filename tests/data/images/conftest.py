from importlib.util import find_spec

import pytest

from pcos_automl.data.images.backbones import parse_backbone
from pcos_automl.errors import EXTRAS
from tests.data.images.phantoms import write_classes


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCOS_AUTOML_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PCOS_AUTOML_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def torch_extra():
    if not all(map(find_spec, EXTRAS["torch"])):
        pytest.skip("install the torch extra to test images")


@pytest.fixture(scope="session")
def mobilenet(torch_extra):
    from pcos_automl.data.images.network import load_network

    return load_network(parse_backbone("mobilenet"))


@pytest.fixture(scope="session")
def scan_folder(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("data") / "scans", 20)
