"""calculator.html in a real browser."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from tests.model.calculator.cohort import (
    FORMULA,
    MARKUP,
    borderline_patients,
    new_patients,
    predicted,
)

pytestmark = pytest.mark.slow

# Types each patient into the boxes, by their labels, and reads the result from the page.
TYPE_PATIENTS = """patients => patients.map(patient => {
    for (const label of document.querySelectorAll("label")) {
        label.control.value = patient[label.textContent];
        label.control.dispatchEvent(new Event("input", {bubbles: true}));
    }
    const {probability, low, high} = document.getElementById("risk").dataset;
    return [probability, document.body.dataset.prediction, low, high];
})"""


@contextmanager
def opened(browser, folder, width=1200):
    """The page, which must show no error or dialog, ask for nothing and store nothing."""
    page, problems, requests = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    address = (folder / "calculator.html").as_uri()
    page.goto(address)
    yield page
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"
    assert (problems, requests, page.url) == ([], [address], address)
    page.close()


def typed(patients):
    return patients.map(lambda cell: "" if cell is None else str(cell)).to_dict("records")


def test_200_patients_get_the_risks_of_predict(browser, exported, tmp_path):
    patients = pd.concat([new_patients(), borderline_patients(exported)], ignore_index=True)
    expected = predicted(exported, patients, tmp_path)
    assert 5 < np.isnan(expected[:, 0]).sum() < 100
    with opened(browser, exported) as page:
        shown = page.evaluate(TYPE_PATIENTS, typed(patients))
    found = [[float(cell or "nan") for cell in row] for row in shown]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


def test_a_nurse_can_use_it_by_keyboard_on_a_phone_and_print_it(browser, exported, tmp_path):
    patients = new_patients().iloc[:1].assign(diet="ab")
    risk = predicted(exported, patients, tmp_path)[0, 0]
    with opened(browser, exported, width=390) as page:
        assert "Enter the patient's values" in page.inner_text("#result")
        for _ in page.locator("label").all():
            page.keyboard.press("Tab")
            label = page.evaluate("document.activeElement.labels[0].textContent")
            page.keyboard.type(typed(patients)[0][label])
        assert float(page.inner_text("#risk").rstrip("%")) == pytest.approx(100 * risk, abs=0.5)
        assert "95% interval" in page.inner_text("#result")
        assert MARKUP in page.inner_text("#drivers")
        assert "4 (irregular)" in page.get_by_label("Cycle").inner_text()
        assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
        page.click("summary")
        assert FORMULA in page.inner_text("#points")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.get_by_label("AMH").fill("999")
        page.get_by_label("AMH").press("Enter")
        assert page.get_by_label("AMH").get_attribute("aria-invalid") == "true"
        assert "Not measured: AMH" in page.inner_text("#result")
        page.get_by_role("button", name="Clear").press("Enter")
        page.get_by_text("Enter the patient's values").wait_for()
