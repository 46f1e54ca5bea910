"""Write a model folder, whole or not at all, and over no file of the user's."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.output import LEDGER, Writer
from pcos_automl.errors import ModelError
from pcos_automl.model.archive import foreign_types, pack
from pcos_automl.model.background import BACKGROUND, summarise
from pcos_automl.model.calculator import files as calculator_files
from pcos_automl.model.calculator.calculator import Calculator, load_calculator, make_calculator
from pcos_automl.model.card import model_card
from pcos_automl.model.fitted import Model
from pcos_automl.model.folder import MANIFEST, PIPELINE, SCRIPT, damaged, read_manifest
from pcos_automl.model.images import WEIGHTS, weight_files, with_weights
from pcos_automl.model.manifest import Manifest
from pcos_automl.model.script import script
from pcos_automl.model.statements import population
from pcos_automl.model.trace import TRACE, make_trace
from pcos_automl.serial import to_json, to_plain

CARD = "MODEL_CARD.md"
# A user may have added to these, as when patients are typed into the workbook.
_DOCUMENTS = {CARD, SCRIPT, *calculator_files.DOCUMENTS}
# These are of use only as they were written, so a changed one is damaged and may be replaced.
_PARTS = {MANIFEST, PIPELINE, TRACE, BACKGROUND, WEIGHTS, *calculator_files.PARTS}
_LITTER = {"__pycache__", ".DS_Store", LEDGER}
_WRITER = Writer.for_folder("export")


def require_free(folder: Path, *, force: bool) -> None:
    """Refuse a destination where a user's file would be lost, before any work is done.

    A model that is as it was written passes: `save_model` decides whether it may be replaced.
    """
    if not folder.exists():
        return
    if not folder.is_dir() or Path.cwd().is_relative_to(folder.resolve()):
        raise ModelError(f"{folder} cannot become a model folder. Give another -o.")
    held = {path.name for path in folder.iterdir()} - _LITTER
    changed = held - {path.name for path in _WRITER.own_files(folder)}
    others = changed - _PARTS
    if not {MANIFEST, PIPELINE} & held:
        others = changed
    elif not (folder / LEDGER).exists():  # Format 1 kept no checksums, and had these documents.
        others -= {CARD, SCRIPT}
    others |= {name for name in held if (folder / name).is_dir()}
    if others:
        name = min(others)
        whose = "was not written by `export`, or has been changed since"
        if name not in _DOCUMENTS:
            whose = "is no part of a model"
        raise ModelError(
            f"{folder / name} {whose}, and would be lost. Move it out, or give another -o."
        )
    if changed and not force:
        raise ModelError(f"{folder} already holds a model. Give another -o, or pass --force.")


def _require_replaceable(folder: Path, manifest: Manifest, force: bool) -> None:
    """The same model may be written again. Another may be in use, and cannot always be remade."""
    require_free(folder, force=force)
    if force or not (folder / MANIFEST).exists():
        return
    if _identity(read_manifest(folder)) != _identity(manifest):
        raise ModelError(f"{folder} already holds another model. Give another -o, or pass --force.")


def _identity(manifest: Manifest) -> object:
    fitted = (manifest.rows, manifest.threshold, manifest.probe)
    return to_plain((manifest.recipe, manifest.schema.columns, fitted))


def save_model(model: Model, dataset: Dataset, folder: str | Path, *, force: bool = False) -> None:
    """Write `model`, which was fitted on `dataset`. Only its owner can read the folder."""
    folder, schema = Path(folder), model.manifest.schema
    _require_replaceable(folder, model.manifest, force)
    model = replace(model, manifest=replace(model.manifest, population=population(dataset)))
    summaries = {
        TRACE: to_json(make_trace(dataset, schema.columns)).encode(),
        BACKGROUND: to_json(summarise(model, dataset)).encode(),
    }
    _save(model, make_calculator(model, dataset), summaries | weight_files(schema), folder, force)


def save_changed_model(
    model: Model,
    source: Path,
    folder: str | Path,
    *,
    force: bool = False,
    files: dict[str, bytes] | None = None,
) -> None:
    """Write the model of `source` with another calibration or threshold, which needs no cohort.

    `files` take the place of those that would be copied.
    """
    folder = Path(folder)
    _require_replaceable(folder, model.manifest, force)
    names = [BACKGROUND, WEIGHTS] if model.manifest.schema.imaging else [BACKGROUND]
    for name in names:
        if not (source / name).is_file():
            raise damaged(source / name)
    if (source / TRACE).is_file():  # The user may have deleted it before passing the model on.
        names.append(TRACE)
    kept = {name: (source / name).read_bytes() for name in names}
    _save(model, load_calculator(source, model), kept | (files or {}), folder, force)


def _save(
    model: Model, calculator: Calculator | None, others: dict[str, bytes], folder: Path, force: bool
) -> None:
    fitted = pack(model.pipeline)
    if foreign := foreign_types(fitted):
        raise ModelError(
            f"This pipeline holds {foreign}, which loading would refuse. "
            "Export another with --trial."
        )
    manifest = replace(
        model.manifest,
        digest=hashlib.sha256(fitted).hexdigest(),
        schema=with_weights(model.manifest.schema, Path(WEIGHTS)),
    )
    files = {
        PIPELINE: fitted,
        CARD: model_card(model, calculator).encode(),
        SCRIPT: script(manifest).encode(),
        **others,
        **(calculator_files.contents(calculator) if calculator else {}),
        # The manifest comes last, so that a draft which a kill leaves behind is no model.
        MANIFEST: json.dumps(to_plain(manifest), indent=1, ensure_ascii=False).encode(),
    }
    with _draft_of(folder) as draft:
        for name, content in files.items():
            with _WRITER.replacing(draft / name) as path, _write_errors(folder):
                _write_to_disk(path, content)
        _require_replaceable(folder, manifest, force)  # Another export may have finished meanwhile.


@contextmanager
def _write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(
            f"Cannot write {folder}: {error.strerror}. Check that the disk has room, that the "
            "folder can be written to and that none of its files is open, or give another -o."
        ) from None


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """An empty folder beside this one, which is renamed into its place if all goes well."""
    target = folder.resolve()
    prefix = f".{target.name}.draft-"
    with _write_errors(folder):
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            new.mkdir(mode=0o700)
            yield new
            if target.exists():
                target.rename(old)
            new.rename(target)
            # Drafts that a kill left behind. They are moved first: one may be a live export's,
            # which must then fail, and not go on with half of its files.
            for path in list(target.parent.iterdir()):
                if path.name.startswith(prefix) and path != scratch:
                    with suppress(OSError):
                        path.rename(scratch / path.name)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            shutil.rmtree(scratch, ignore_errors=True)


def _write_to_disk(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
