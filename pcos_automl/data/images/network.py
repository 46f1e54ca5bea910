"""A frozen timm network, on a GPU where there is one."""

import hashlib
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import isqrt
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PIL import Image

from pcos_automl.data.images.backbones import ALIASES
from pcos_automl.data.images.scans import DECODERS
from pcos_automl.data.schema import Backbone
from pcos_automl.errors import OptionError, PcosAutomlError, import_library
from pcos_automl.measures.arrays import Floats

if TYPE_CHECKING:
    import timm
    import torch
else:
    torch, timm = import_library("torch"), import_library("timm")

# Layers after the last feature map, which a weights file may hold and we do not use.
UNUSED_LAYERS = ("pre_logits", "AuxLogits")
# Each thread holds a batch's activations.
MOST_THREADS = 16
_GPU = threading.Lock()

Item = TypeVar("Item")


class WeightsError(PcosAutomlError):
    """A backbone's weights cannot be had, or are not the ones expected."""


def best_device() -> "torch.device":
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator or torch.device("cpu")


@dataclass(frozen=True, eq=False)
class Network:
    """A backbone with its weights loaded. `side` is the width of the squares that it reads."""

    backbone: Backbone
    module: Any
    device: "torch.device"
    side: int

    @property
    def batch_size(self) -> int:
        # On a CPU, larger batches fall out of its caches and run slower.
        return 8 if self.device.type == "cpu" else 64

    def map(
        self, work: Callable[[Item], Floats], batches: Sequence[Item]
    ) -> Generator[Floats, None, None]:
        """Do the work on several batches at once, each in one thread, and give results in order.

        Threads that share a batch wait for each other after every layer, which takes several times
        as long on a busy machine, and makes the features depend on the number of cores.
        """
        threads = torch.get_num_threads()
        workers = min(threads, MOST_THREADS) if self.device.type == "cpu" else DECODERS
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
        try:
            yield from pool.map(work, batches)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)

    def embed(self, images: Sequence[Image.Image]) -> Floats:
        """One row of features for each square image: the mean of each last feature map."""
        with torch.inference_mode():
            return np.asarray(self._maps(images).mean((2, 3)).cpu())

    def feature_maps(self, images: Sequence[Image.Image]) -> Floats:
        """The last feature maps, unpooled. They are large, so in half precision."""
        with torch.inference_mode():
            return np.asarray(self._maps(images).half().contiguous().cpu())

    def weights(self) -> bytes:
        """The weights as safetensors, a format that runs no code when it is loaded."""
        state = {name: value.cpu().contiguous() for name, value in self.module.state_dict().items()}
        return bytes(import_library("safetensors.torch").save(state))

    def _maps(self, images: Sequence[Image.Image]) -> Any:
        """The output as (image, feature, y, x), however the network lays it out."""
        output = self._forward(images)
        if output.ndim == 3:
            # A transformer's patches, after its class token.
            side = isqrt(output.shape[1] - getattr(self.module, "num_prefix_tokens", 0))
            output = output[:, -(side**2) :].unflatten(1, (side, side))
        elif output.ndim != 4:
            raise OptionError(f"{self.backbone.name} has no feature maps. Use another backbone.")
        elif output.shape[2] == output.shape[3]:
            return output
        return output.permute(0, 3, 1, 2)

    def _forward(self, images: Sequence[Image.Image]) -> Any:
        pixels = torch.from_numpy(np.stack(list(map(np.asarray, images)))).to(self.device)
        config = self.module.pretrained_cfg
        mean, std = (255 * torch.tensor(config[key], device=self.device) for key in ("mean", "std"))
        batch = ((pixels - mean) / std).permute(0, 3, 1, 2)
        if self.device.type == "cpu":
            return self.module.forward_features(batch)
        # cuDNN's default, TF32, would make features differ between a GPU and a CPU.
        with _GPU, torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            return self.module.forward_features(batch)


def load_network(backbone: Backbone, device: "torch.device | None" = None) -> Network:
    """Load a backbone. If it has a digest, its weights must still be the same."""
    _check_name(backbone)
    try:
        module = _build(backbone)
    # The hub client, safetensors and torch's unpickler share no error class.
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        source = backbone.weights or "the internet"
        raise WeightsError(
            f"The weights of {backbone.name} cannot be loaded from {source} ({cause}). Give a "
            f"file of timm weights for {backbone.architecture}: --backbone {backbone.name}=FILE."
        ) from error
    digest = hashlib.sha256(backbone.architecture.encode())
    for _, value in sorted(module.state_dict().items()):
        digest.update(value.contiguous().numpy())
    if backbone.digest not in ("", digest.hexdigest()):
        raise WeightsError(
            f"The weights of {backbone.name} from {backbone.weights or 'timm'} are not those that "
            "the search used. Put the original weights back, or search again."
        )
    device = device or best_device()
    # Channels last is a third faster or more on a CPU, and is how the pixels already lie.
    module = module.eval().to(device, memory_format=torch.channels_last)
    side = module.pretrained_cfg["input_size"][-1]
    return Network(replace(backbone, digest=digest.hexdigest()), module, device, side)


def _check_name(backbone: Backbone) -> None:
    if not timm.is_model(backbone.architecture) or ":" in backbone.architecture:
        raise OptionError(
            f"There is no backbone called {backbone.name!r}. Use {', '.join(ALIASES)} or any name "
            "in timm.list_models(). Give a weights file as NAME=FILE."
        )


def _build(backbone: Backbone) -> Any:
    download = backbone.weights is None
    module: Any = timm.create_model(backbone.architecture, pretrained=download, num_classes=0)
    if isinstance(module, timm.models.VGG):
        # These dense layers are nine tenths of its weights, and an export would carry them.
        module.add_module("pre_logits", torch.nn.Identity())
    if backbone.weights is not None:
        state = timm.models.load_state_dict(backbone.weights, weights_only=True)
        head = np.atleast_1d(module.pretrained_cfg.get("classifier") or ()).tolist()
        unused = tuple(f"{layer}." for layer in (*head, *UNUSED_LAYERS))
        needed = module.state_dict()
        module.load_state_dict(
            {key: state[key] for key in state if key in needed or not key.startswith(unused)}
        )
    return module
