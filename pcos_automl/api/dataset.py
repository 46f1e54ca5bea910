"""Turn a command's DATA argument into a dataset."""

from collections.abc import Sequence
from pathlib import Path

from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.demo import demo_dataset
from pcos_automl.data.images.source import image_column, read_source
from pcos_automl.data.options import DataOptions


def load_dataset(
    path: Path | None, options: DataOptions, backbones: Sequence[str] = (), *, embed: bool = True
) -> Dataset:
    """Read a table or images, or generate the demo cohort when there is no path.

    Without `embed`, images are audited but not turned into features.
    """
    if path is None:
        return demo_dataset()
    table = read_source(path, options)
    if image_column(table, options) is None:
        return dataset_from_table(table, options)[0]
    from pcos_automl.data.images.cohort import embed_album, read_album

    album = read_album(path, table, options)
    return embed_album(album, backbones) if embed else album.dataset
