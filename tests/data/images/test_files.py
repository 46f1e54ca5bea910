from pathlib import Path

import pytest

from pcos_automl.data.images.files import class_of, list_folder, split_of
from pcos_automl.errors import DataError


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_strays_masks_and_hidden_files_are_not_images(tmp_path):
    touch(tmp_path, "a/1.PNG", "a/1_mask.png", "a/1_mask_2.png", "a/face_mask.tif", "a/notes.txt")
    touch(tmp_path, "a/._1.png", ".thumbs/1.png", "__MACOSX/a/1.png")
    listing = list_folder(tmp_path)
    assert [path.name for path in listing.images] == ["1.PNG", "face_mask.tif"]
    assert [path.name for path in listing.strays] == ["1_mask.png", "1_mask_2.png", "notes.txt"]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    touch(tmp_path, "elsewhere/1.png", "data/b/2.png")
    (tmp_path / "data/a").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/b/up").symlink_to(tmp_path / "data")
    assert list_folder(tmp_path / "data").images == (Path("a/1.png"), Path("b/2.png"))


def test_a_folder_without_images_is_refused(tmp_path):
    touch(tmp_path, "a/1.dcm")
    with pytest.raises(DataError, match="DICOM"):
        list_folder(tmp_path)


@pytest.mark.parametrize(
    ("path", "label", "split"),
    [
        ("pcos/1.png", "pcos", None),
        ("Train/pcos/1.png", "pcos", "train"),
        ("pcos/test/patient 7/1.png", "pcos", "test"),
        ("val/1.png", None, "val"),
    ],
)
def test_folders_name_the_class_and_the_split(path, label, split):
    assert (class_of(Path(path)), split_of(Path(path))) == (label, split)
