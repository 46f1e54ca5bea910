"""The pages and the manuscript as a user meets them."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import docx
import pytest

from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.api.explain import explain_model
from pcos_automl.api.report import write_report
from pcos_automl.model.export import save_model
from tests.report.clinic import PLANTED, TAG, clinic, fitted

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


def smallest_text(page):
    """The size on the screen, in pixels, of the smallest text in a figure that is shown."""
    return page.eval_on_selector_all(
        "svg text",
        """texts => Math.min(...texts.filter(text => text.getBoundingClientRect().width).map(text =>
            parseFloat(getComputedStyle(text).fontSize)
            * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))""",
    )


def cut_off(page):
    """Any text of a figure that lies beyond its edges."""
    return page.eval_on_selector_all(
        "svg text, .tick, .key li",
        """texts => texts.filter(text => {
            const own = text.getBoundingClientRect();
            const room = text.closest("svg, figure").getBoundingClientRect();
            return own.width && (own.left < room.left - 2 || own.right > room.right + 2
                || text.scrollHeight > own.height + 2 && !text.closest("svg"));
        }).map(text => text.textContent)""",
    )


def broken_words(page):
    """Each number, and each word of a header, that is set on more than one line."""
    return page.evaluate(
        """() => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
        while (node = walker.nextNode()) {
            const pattern = node.parentElement.closest("th") ? /\\w+/g : /[+-]?\\d[\\d.]*%?/g;
            if (!node.parentElement.closest("table, .card")) continue;
            for (const word of node.data.matchAll(pattern)) {
                const range = new Range();
                range.setStart(node, word.index);
                range.setEnd(node, word.index + word[0].length);
                if (new Set([...range.getClientRects()].map(box => box.top)).size > 1)
                    broken.push(word[0]);
            }
        }
        return broken;
    }"""
    )


def check_each_width(page):
    for width in (1200, 780, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert smallest_text(page) >= 8.5 and not cut_off(page) and not broken_words(page)


@pytest.fixture(scope="module")
def model(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "model"
    save_model(fitted(dataset), dataset, folder)
    return folder


def test_the_report_is_readable_at_any_width_offline_and_prints(study, browser, cli, tmp_path):
    options = ("--figures", "figures", "--tables", "tables", "--subgroup", "age")
    said = cli("report", "--storage", study.database.file, *options).stdout
    assert "predictions.csv holds patients' rows" in said
    saved = {path.stem for path in (tmp_path / "figures").glob("*.pdf")}
    assert len(saved) == len(list((tmp_path / "figures").glob("*.png"))) >= 18
    with visit(browser, (tmp_path / "report.html").as_uri()) as page:
        assert set(drawn(page, "svg path")) == saved
        assert PLANTED in page.inner_text("#cohort")
        assert "Performance by age" in page.inner_text("#performance")
        assert " --" not in page.inner_text("body")
        assert "Settings on offer" in page.inner_text("#appendix")
        check_each_width(page)
        assert set(drawn(page, "svg path")) == saved
        assert page.pdf(format="A4").count(b"/Type /Page\n") in range(6, 20)


def test_a_patients_page_cuts_no_value_and_breaks_no_number(model, browser, tmp_path):
    patient = clinic().head(1).assign(**{PLANTED: 11.2345, "diet": TAG})
    case = explain_model(model, patient, row=1, output=tmp_path / "one.html").case
    with visit(browser, (tmp_path / "one.html").as_uri()) as page:
        assert drawn(page, ".bar") == ["force", "waterfall", "lime"]
        check_each_width(page)
        for move in case.forces():
            assert f"{move.name} {move.value}" in page.inner_text("#force")
        rule = case.surrogate.rules[0]
        assert rule.condition in page.inner_text("#lime")
        assert f"{100 * rule.weight:+.1f}" in page.inner_text("#lime")


def test_the_beeswarm_says_which_label_has_which_colour(model, clinic_file, browser, cli, tmp_path):
    said = json.loads(cli("explain", model, clinic_file, "--json", "-o", "all.html").stdout)
    assert said["importance"][0]["feature"] == PLANTED
    with visit(browser, (tmp_path / "all.html").as_uri()) as page:
        assert len(drawn(page, "svg path")) == 5
        assert "blue: no; orange: yes" in page.text_content("#shap_beeswarm")
        check_each_width(page)


def test_a_validation_shows_no_group_that_is_too_small(model, browser, tmp_path):
    fresh = clinic(seed=1)
    fresh.loc[:2, "ward"] = "annex"
    evaluate_model(model, fresh, subgroup="ward", output=tmp_path / "v.html")
    with visit(browser, (tmp_path / "v.html").as_uri()) as page:
        sizes = page.locator("#table-subgroups_1 td:nth-child(2)").all_inner_texts()
        assert len(sizes) == 2 and sum(map(int, sizes)) == len(fresh)
        assert "annex" not in page.content()
        check_each_width(page)


def test_the_manuscript_opens_in_a_word_processor(study, tmp_path):
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice is not on PATH")
    (paper,) = write_report(study, tmp_path / "paper.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [office, profile, "--headless", "--convert-to", "txt:Text (encoded):UTF8", paper]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    text = (tmp_path / "paper.txt").read_text(encoding="utf-8")
    assert text.index("Methods") < text.index("Table 1. The cohort") < text.index("Figure 1. ROC")
    assert str(study.estimate.metrics["roc_auc"]) in text and PLANTED in text
    assert len(docx.Document(paper).inline_shapes) == text.count("\nFigure ") >= 18
