"""The pages and the dashboard as a user meets them."""

import json
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from pcos_automl.model.export import save_model
from pcos_automl.study.export import fit_trial
from tests.report.clinic import PLANTED

pytestmark = pytest.mark.slow


@contextmanager
def visit(browser, address):
    """A page that must show no error or dialog, and ask for nothing beyond its own origin."""
    page, problems, requests = browser.new_page(), [], []
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not problems
    fetched = {url for url in requests if not url.startswith(("data:", "blob:"))}
    if address.startswith("file:"):
        assert fetched == {address}
    assert {urlsplit(url).netloc for url in fetched} == {urlsplit(address).netloc}


def drawn(page, marks):
    """The figures in which some of these marks take up room."""
    return page.eval_on_selector_all(
        "figure",
        """(figures, marks) => figures.filter(figure => [...figure.querySelectorAll(marks)]
            .some(mark => mark.getBoundingClientRect().width > 20)).map(figure => figure.id)""",
        marks,
    )


def test_the_report_draws_every_figure_offline_and_prints(study, browser, cli, tmp_path):
    cli("report", "--storage", study.database.file, "--figures", "figures", "--subgroup", "age")
    saved = {path.stem for path in (tmp_path / "figures").glob("*.pdf")}
    assert len(saved) == len(list((tmp_path / "figures").glob("*.png"))) == 16
    with visit(browser, (tmp_path / "report.html").as_uri()) as page:
        assert set(drawn(page, "svg path")) == saved
        assert PLANTED in page.inner_text("#cohort")
        for width in (1200, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.pdf(format="A4").count(b"/Type /Page\n") in range(5, 14)


def test_the_explanations_draw_offline(study, clinic_file, browser, cli, tmp_path):
    save_model(fit_trial(study, study.chosen()), study.dataset, tmp_path / "model")
    assert "LIME" in cli("explain", "model", clinic_file, "--row", 1, "-o", "one.html").stdout
    with visit(browser, (tmp_path / "one.html").as_uri()) as page:
        assert drawn(page, ".bar") == ["force", "waterfall", "lime"]
        assert PLANTED in page.inner_text("#waterfall")
    said = json.loads(cli("explain", "model", clinic_file, "--json", "-o", "all.html").stdout)
    assert said["importance"][0]["feature"] == PLANTED
    with visit(browser, (tmp_path / "all.html").as_uri()) as page:
        assert len(drawn(page, "svg path")) == 5
