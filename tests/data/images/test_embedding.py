import shutil
import stat
from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.data.images.backbones import parse_backbone, parse_backbones
from pcos_automl.errors import OptionError, PcosAutomlError
from tests.data.images.phantoms import phantom, save


@pytest.fixture
def scans(tmp_path):
    return [save(phantom(seed), tmp_path / f"{at}.png") for at, seed in enumerate([0, 1, 0])]


@pytest.fixture
def counted(mobilenet, empty_cache, monkeypatch):
    """Embed, and also give the number of images that went through the network."""
    from pcos_automl.data.images.embedding import embed

    def run(scans, copies=0, network=mobilenet):
        sizes, forward = [], network.module.forward_features
        with monkeypatch.context() as patch:
            patch.setattr(
                network.module, "forward_features", lambda x: sizes.append(len(x)) or forward(x)
            )
            return embed(network, scans, copies).values, sum(sizes)

    return run


def test_features_are_those_of_timm(counted, mobilenet, scans):
    import timm
    import torch

    config = timm.data.resolve_model_data_config(mobilenet.module) | {"crop_pct": 1.0}
    batch = timm.data.create_transform(**config)(scans[1].load())[None].to(mobilenet.device)
    with torch.inference_mode(), torch.backends.cudnn.flags(allow_tf32=False):
        expected = mobilenet.module(batch)[0].cpu()
    np.testing.assert_allclose(counted(scans)[0][1], expected, atol=1e-4)


def test_no_image_is_embedded_twice(counted, scans):
    plain, first = counted(scans)
    augmented, second = counted(scans[::-1], copies=1)
    assert (first, second, counted(scans, copies=1)[1]) == (2, 2, 0)
    assert np.array_equal(augmented[:3], plain[::-1])
    assert not np.allclose(augmented[3:], augmented[:3], atol=1e-3)


def test_the_cache_is_private_and_mends_itself(counted, scans, empty_cache):
    before, _ = counted(scans)
    entries = [empty_cache, *empty_cache.rglob("*")]
    assert all(stat.S_IMODE(entry.stat().st_mode) & 0o077 == 0 for entry in entries)
    cut, flipped = empty_cache.rglob("*.npz")
    cut.write_bytes(cut.read_bytes()[:100])
    flipped.write_bytes(flipped.read_bytes()[:2000] + b"rot!" + flipped.read_bytes()[2004:])
    after, embedded = counted(scans)
    assert (embedded, counted(scans)[1]) == (2, 0)
    assert np.array_equal(before, after)


def test_a_cache_that_cannot_be_written_only_costs_time(counted, scans, empty_cache):
    before, _ = counted(scans)
    shutil.rmtree(empty_cache)
    empty_cache.touch()
    assert np.array_equal(counted(scans)[0], before)


def test_the_cache_follows_the_weights_and_not_their_name(counted, mobilenet, scans, tmp_path):
    import torch

    from pcos_automl.data.images.network import load_network

    counted(scans)
    (tmp_path / "mobilenet.safetensors").write_bytes(mobilenet.weights())
    same = load_network(parse_backbone(str(tmp_path / "mobilenet.safetensors")))
    assert counted(scans, network=same)[1] == 0

    state = {key: value * 0.5 for key, value in mobilenet.module.state_dict().items()}
    torch.save(state | {"classifier.bias": torch.zeros(2)}, tmp_path / "tuned.pth")
    tuned = parse_backbone(f"mobilenet={tmp_path / 'tuned.pth'}")
    assert counted(scans, network=load_network(tuned))[1] == 2
    with pytest.raises(PcosAutomlError, match="not those that the search used"):
        load_network(replace(tuned, digest=mobilenet.backbone.digest))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mobilnet", "no backbone called 'mobilnet'"),
        ("mobilenet={folder}/absent.pth", "does not exist"),
        ("mobilenet={folder}/junk.pth", "cannot be loaded from"),
        ("resnet18={folder}/other.safetensors", "file of timm weights for resnet18"),
        ("{folder}/other.safetensors", "NAME=FILE"),
    ],
)
def test_a_wrong_backbone_is_explained(mobilenet, tmp_path, text, message):
    from pcos_automl.data.images.network import load_network

    (tmp_path / "junk.pth").write_text("junk")
    (tmp_path / "other.safetensors").write_bytes(mobilenet.weights())
    with pytest.raises(PcosAutomlError, match=message):
        load_network(parse_backbone(text.format(folder=tmp_path)))


def test_spellings_of_one_backbone_are_one_backbone(tmp_path):
    assert [one.name for one in parse_backbones(["ResNet-18", "resnet18"])] == ["resnet18"]
    (tmp_path / "own.pth").touch()
    with pytest.raises(OptionError, match="two sets of weights"):
        parse_backbones(["resnet18", f"resnet18={tmp_path / 'own.pth'}"])


@pytest.mark.parametrize("name", ["test_vit", "test_mambaout"])
def test_token_and_channels_last_networks_give_one_row_an_image(counted, scans, tmp_path, name):
    import timm
    import torch

    from pcos_automl.data.images.network import load_network

    module = timm.create_model(name)
    torch.save(module.state_dict(), tmp_path / f"{name}.pt")
    features, _ = counted(scans, network=load_network(parse_backbone(str(tmp_path / f"{name}.pt"))))
    assert features.shape == (3, module.num_features)


def test_a_gpu_gives_the_features_of_a_cpu(mobilenet):
    import torch

    from pcos_automl.data.images.network import load_network

    if mobilenet.device.type == "cpu":
        pytest.skip("there is no GPU")
    images = [phantom(seed).convert("RGB").resize((224, 224)) for seed in range(4)]
    expected = load_network(mobilenet.backbone, torch.device("cpu")).embed(images)
    np.testing.assert_allclose(mobilenet.embed(images), expected, atol=1e-4)


@pytest.mark.slow
def test_features_do_not_depend_on_the_number_of_cores(counted, scans, empty_cache):
    import torch

    usual, results = torch.get_num_threads(), []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        results.append(counted(scans, copies=4)[0])
        assert torch.get_num_threads() == threads
        shutil.rmtree(empty_cache)
    torch.set_num_threads(usual)
    assert np.array_equal(*results)
