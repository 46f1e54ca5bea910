import numpy as np
import pytest
from PIL import ExifTags, Image

from pcos_automl.data.images.augmentation import views
from pcos_automl.data.images.scans import open_scans
from tests.data.images.phantoms import phantom, save

GREY = phantom(0, follicles=3)


def deep(white, dtype):
    return Image.fromarray((np.asarray(GREY) / 255 * white).astype(dtype))


@pytest.mark.parametrize(
    ("image", "name"),
    [
        (GREY.convert("RGB"), "colour.bmp"),
        (GREY.convert("P"), "palette.png"),
        (GREY.convert("RGBA"), "alpha.png"),
        (GREY.convert("CMYK"), "print.tif"),
        (deep(65535, np.uint16), "sixteen.png"),
        (deep(4095, np.uint16), "twelve.tiff"),
        (deep(1, np.float32), "float.tif"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_encoding_gives_the_same_pixels(tmp_path, image, name):
    assert save(image, tmp_path / name).digest == save(GREY, tmp_path / "grey.png").digest


@pytest.mark.parametrize("name", ["deep.png", "deep.tiff"])
@pytest.mark.parametrize("white", [4095, 65535])
def test_sixteen_bits_of_colour_give_the_same_pixels_as_eight(tmp_path, name, white):
    cv2 = pytest.importorskip("cv2")
    colour = np.dstack([GREY, np.flipud(GREY), np.fliplr(GREY)])
    cv2.imwrite(str(tmp_path / name), np.rint(colour[..., ::-1] / 255 * white).astype(np.uint16))
    expected = save(Image.fromarray(colour), tmp_path / "plain.png")
    assert open_scans([tmp_path / name])[0][0].digest == expected.digest


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    scan = save(GREY.resize((90, 60)), tmp_path / "phone.jpg", exif=exif)
    assert (scan.width, scan.height) == (60, 90)


def test_each_unreadable_image_is_named(tmp_path):
    good = save(GREY, tmp_path / "good.png").path
    (tmp_path / "cut.png").write_bytes(good.read_bytes()[:900])
    (tmp_path / "text.jpg").write_text("no picture")
    names = ["cut.png", "text.jpg", "absent.png"]
    scans, faults = open_scans([*(tmp_path / name for name in names), good, None])
    assert list(scans) == [3]
    assert all(name in faults[position] for position, name in enumerate(names))


def test_augmented_copies_differ_and_depend_only_on_the_pixels(tmp_path):
    first = views(save(GREY, tmp_path / "a.png"), 64, range(4))
    assert len({view.tobytes() for view in first}) == 4
    assert views(save(GREY, tmp_path / "b.bmp"), 64, [2]) == [first[2]]
