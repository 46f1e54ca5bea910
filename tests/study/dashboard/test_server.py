"""The dashboard as a user meets it."""

import signal
import subprocess
import sys
import warnings
from contextlib import ExitStack
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from optuna_dashboard import get_note

from pcos_automl.api.dashboard import serve_dashboard
from pcos_automl.errors import OptionError
from pcos_automl.study.dashboard import server
from tests.report.clinic import PLANTED, SPACE, searched
from tests.report.test_in_browser import visit
from tests.study.dashboard.views import resume, view_of

slow = pytest.mark.slow
IMPORTANCE = "Which choices set the best trials apart"


def test_a_port_serves_one_dashboard_and_the_process_is_left_as_it_was(file):
    filters = list(warnings.filters)
    with serve_dashboard(file, port=0) as address:
        assert address.startswith("http://127.0.0.1:")
        port = urlsplit(address).port
        with pytest.raises(OptionError, match="another --port"), serve_dashboard(file, port=port):
            pass
    assert warnings.filters == filters


def test_a_study_whose_note_fails_hides_no_dashboard(file, monkeypatch, caplog):
    monkeypatch.setattr(server, "publish", lambda *arguments: 1 / 0)
    with serve_dashboard(file, port=0) as address:
        with build_opener(ProxyHandler({})).open(f"{address}api/studies") as answer:
            assert b"clinic" in answer.read()
        assert "'clinic' are not up to date" in caplog.text


@slow
def test_the_command_prints_its_address_and_stops_on_ctrl_c(file):
    command = [sys.executable, "-m", "pcos_automl", "dashboard", "--storage", file, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("http://127.0.0.1:")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()


@slow
def test_the_pages_name_every_bar_mark_the_selected_trial_and_fit(
    dataset, browser, tmp_path, monkeypatch
):
    monkeypatch.setitem(SPACE, "scaler", ["zscore", "minmax", "quantile"])
    study = searched(dataset, tmp_path / "s.db", 12, "none", pruning=False)
    number = study.chosen().number
    with (
        serve_dashboard(tmp_path / "s.db", port=0) as address,
        visit(browser, f"{address}dashboard/studies/1") as page,
    ):
        page.set_default_timeout(120_000)
        page.get_by_text(f"Selected: trial {number}").wait_for()
        page.get_by_text("stability (search score)").first.wait_for()
        page.get_by_text("How often each feature was selected, after 12 trials").wait_for()
        assert PLANTED in page.locator(".xtick").all_text_contents()
        chart = page.locator(".js-plotly-plot", has_text=IMPORTANCE)
        chart.wait_for()
        labels = chart.locator(".ytick").all_text_contents()
        assert "Selector" in labels and len(labels) == chart.locator(".bars .point").count()

        page.goto(f"{address}dashboard/studies/1/note")
        page.get_by_role("link", name=f"trial {number}").click()
        page.get_by_text("This trial is the selected model.").wait_for()
        page.get_by_text('search scores {"roc_auc"').wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        assert page.request.get(address, headers={"Host": "elsewhere.invalid"}).status == 403


@slow
def test_a_note_is_saved_while_a_search_runs(file, browser, monkeypatch):
    monkeypatch.setattr(server, "_SECONDS_BETWEEN_REFRESHES", 0.2)
    with (
        serve_dashboard(file, port=0) as address,
        visit(browser, f"{address}dashboard/studies/1") as history,
        ExitStack() as later,
    ):
        history.set_default_timeout(120_000)
        page = None

        def meanwhile(number):
            nonlocal page
            if number == 3:
                page = later.enter_context(visit(browser, f"{address}dashboard/studies/1/note"))
                page.get_by_text("A search is running").wait_for()
                page.get_by_test_id("EditIcon").click()
                editor = page.get_by_role("textbox")
                editor.fill(editor.input_value() + "Ask Ann.")
            if number == 4:
                history.get_by_text("Pareto front, after 5 trials").wait_for()
                page.get_by_role("button", name="Save").click()
                page.get_by_text("Success to save the note").wait_for()

        resume(file, 6, meanwhile)
    note = get_note(view_of(file))
    assert "Selected after 6 trials" in note and note.endswith("Ask Ann.")
