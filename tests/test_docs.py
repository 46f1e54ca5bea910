"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pcos_automl import demo_frame
from pcos_automl.space.definition import load_space
from tests.faults.processes import launcher

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN = {"sh", "python", "yaml"}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(text):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["pcos-automl"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def write_readers_files(page, folder):
    """What a page takes the reader to have."""
    demo_frame(300, seed=1).to_csv(folder / "cohort.csv", index=False)
    demo_frame(150, seed=2).to_csv(folder / "patients.csv", index=False)
    if page.name == "images.md":
        pytest.importorskip("timm")
        from tests.data.images.phantoms import phantom, save, write_classes

        write_classes(folder / "scans", 20)
        save(phantom(99), folder / "new_scans" / "17.png")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if RUN & dict(blocks(page)).keys()], ids=lambda p: p.name
)
def test_a_page_runs_from_top_to_bottom(page, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PCOS_AUTOML_CACHE", str(tmp_path / "cache"))
    write_readers_files(page, tmp_path)
    for language, text in blocks(page):
        if language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=tmp_path, check=True)
        elif language == "yaml":
            (tmp_path / "space.yaml").write_text(text)
            assert load_space(tmp_path / "space.yaml").learners
        elif language == "sh":
            for arguments in commands(text):
                serve(arguments, tmp_path) if arguments[0] == "dashboard" else cli(*arguments)


def serve(arguments, folder):
    with launcher(folder) as start:
        server = start(*arguments)
        server.wait_for(lambda: "http://127.0.0.1" in server.output())
