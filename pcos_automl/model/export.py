"""Write a model folder, whole or not at all."""

import hashlib
import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pcos_automl.data.dataset import Dataset
from pcos_automl.errors import ModelError
from pcos_automl.model.archive import foreign_types, pack
from pcos_automl.model.background import BACKGROUND, summarise
from pcos_automl.model.card import model_card
from pcos_automl.model.fitted import Model
from pcos_automl.model.folder import MANIFEST, PIPELINE, SCRIPT
from pcos_automl.model.images import WEIGHTS, weight_files, with_weights
from pcos_automl.model.script import script
from pcos_automl.model.trace import TRACE, make_trace
from pcos_automl.serial import to_json, to_plain

CARD = "MODEL_CARD.md"
FILES = {MANIFEST, PIPELINE, SCRIPT, TRACE, BACKGROUND, CARD, WEIGHTS}
_LITTER = {"__pycache__", ".DS_Store"}


def require_free(folder: Path, *, force: bool) -> None:
    """Refuse a destination whose content would be lost, before any work is done."""
    if not folder.exists():
        return
    if not folder.is_dir() or Path.cwd().is_relative_to(folder.resolve()):
        raise ModelError(f"{folder} cannot become a model folder. Give another -o.")
    held = {path.name for path in folder.iterdir()} - _LITTER
    if others := held - FILES:
        raise ModelError(f"{folder} holds other files, such as {min(others)}. Give another -o.")
    if held and not force:
        raise ModelError(f"{folder} already holds a model. Give another -o, or pass --force.")


def save_model(model: Model, dataset: Dataset, folder: str | Path, *, force: bool = False) -> None:
    """Write `model`, which was fitted on `dataset`. Only its owner can read the folder."""
    folder = Path(folder)
    require_free(folder, force=force)
    fitted = pack(model.pipeline)
    if foreign := foreign_types(fitted):
        raise ModelError(
            f"This pipeline holds {foreign}, which loading would refuse. "
            "Export another with --trial."
        )
    manifest = replace(model.manifest, digest=hashlib.sha256(fitted).hexdigest())
    binaries = {PIPELINE: fitted} | weight_files(manifest.schema)
    manifest = replace(manifest, schema=with_weights(manifest.schema, Path(WEIGHTS)))
    texts = {
        CARD: model_card(model),
        SCRIPT: script(manifest),
        TRACE: to_json(make_trace(dataset, manifest.schema.columns)),
        BACKGROUND: to_json(summarise(model, dataset)),
        MANIFEST: json.dumps(to_plain(manifest), indent=1, ensure_ascii=False),
    }
    try:
        _swap_in(binaries | {name: text.encode() for name, text in texts.items()}, folder, force)
    except OSError as error:
        raise ModelError(
            f"Cannot write {folder}: {error.strerror}. Check that the disk has room and that the "
            "folder can be written to, or give another -o."
        ) from None


def _swap_in(files: dict[str, bytes], folder: Path, force: bool) -> None:
    """Write a draft beside the folder, and rename it into place."""
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name}.draft-"
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        _write_private(files, new)
        require_free(folder, force=force)  # Another export may have finished meanwhile.
        if target.exists():
            target.rename(old)
        new.rename(target)
        # Drafts that a kill left behind. They are moved first: one may be a live export's, which
        # must then fail, and not go on with half of its files.
        for path in list(target.parent.iterdir()):
            if path.name.startswith(prefix) and path != scratch:
                with suppress(OSError):
                    path.rename(scratch / path.name)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch, ignore_errors=True)


def _write_private(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(mode=0o700)
    # The manifest comes last, so that a draft which a kill leaves behind is no model.
    for name in sorted(files, key=lambda name: name == MANIFEST):
        (folder / name).touch(mode=0o600)
        with (folder / name).open("wb") as file:
            file.write(files[name])
            file.flush()
            os.fsync(file.fileno())
