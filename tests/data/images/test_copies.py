import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from tests.data.images.phantoms import SIDE, phantom, save

ALTERATIONS = [
    lambda image: image,
    ImageOps.mirror,
    ImageOps.flip,
    lambda image: image.rotate(0, translate=(20, -15)),
    lambda image: image.crop((20, 20, 140, 140)).resize((200, 170)),
    lambda image: image.rotate(35, Image.Resampling.BILINEAR),
    lambda image: ImageEnhance.Contrast(ImageOps.mirror(image).rotate(90)).enhance(0.6),
]


@pytest.fixture
def sources(torch_extra, tmp_path):
    from pcos_automl.data.images.copies import find_sources

    return lambda images: find_sources(
        [save(image, tmp_path / f"{index}.jpg") for index, image in enumerate(images)]
    )


def test_a_lone_altered_copy_finds_its_original(sources):
    originals = [phantom(seed, follicles=seed % 4) for seed in range(12)]
    found = sources(originals + [alter(originals[at]) for at, alter in enumerate(ALTERATIONS)])
    assert len(set(found[:12])) == 12
    assert list(found[12:]) == list(found[: len(ALTERATIONS)])


def test_crowds_of_copies_of_one_scan_join_up(sources):
    scans = [phantom(0).crop(box) for box in [(0, 0, 130, 130), (30, 30, 160, 160)]]
    crowds = [ImageEnhance.Brightness(scan).enhance(1 - n / 50) for scan in scans for n in range(8)]
    assert set(sources(crowds)) == {0}


def test_a_scanners_frame_and_lettering_join_nothing(sources):
    fan = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(fan).pieslice((-40, -100, 200, 140), 50, 130, fill=255)
    frames = [Image.composite(phantom(seed), Image.new("L", fan.size), fan) for seed in range(6)]
    for frame in frames:
        for top in range(0, SIDE, 20):
            ImageDraw.Draw(frame).text((2, top), "7.5 MHz          Gain 54", fill=255)
    assert len(set(sources(frames))) == 6


def test_blank_and_tiny_images_are_only_their_own_copies(sources):
    found = sources([Image.new("L", size, 9) for size in [(1, 1), (40, 9), (1, 1)]])
    assert found[0] == found[2] != found[1]
    assert np.array_equal(np.unique(found), [0, 1])
