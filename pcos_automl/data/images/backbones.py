"""What a `--backbone` value names. Needs no torch."""

from collections.abc import Sequence
from pathlib import Path

from pcos_automl.data.schema import Backbone
from pcos_automl.errors import OptionError

DEFAULT_BACKBONES = ("mobilenet", "resnet18")
ALIASES = {
    "mobilenet": "mobilenetv2_100.ra_in1k",
    "resnet18": "resnet18.a1_in1k",
    "vgg16": "vgg16.tv_in1k",
    "inceptionv3": "inception_v3.tv_in1k",
    "xception": "legacy_xception.tf_in1k",
}
WEIGHT_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")


def parse_backbone(text: str) -> Backbone:
    """Read NAME, NAME=FILE, or a weights FILE whose stem is its NAME."""
    name, _, file = text.partition("=")
    if not file and text.lower().endswith(WEIGHT_SUFFIXES):
        name, file = Path(text).stem, text
    short = name.lower().replace("-", "").replace("_", "")
    name = short if short in ALIASES else name
    weights = Path(file).expanduser().resolve() if file else None
    if weights and not weights.is_file():
        raise OptionError(f"The weights file {file} does not exist. Check the path.")
    return Backbone(name, ALIASES.get(name, name), str(weights) if weights else None)


def parse_backbones(texts: Sequence[str]) -> tuple[Backbone, ...]:
    """Read every value, or give the default backbones for none."""
    backbones = tuple(dict.fromkeys(map(parse_backbone, texts or DEFAULT_BACKBONES)))
    names = [backbone.name for backbone in backbones]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise OptionError(f"Backbone {repeated[0]} is given with two sets of weights. Choose one.")
    return backbones
