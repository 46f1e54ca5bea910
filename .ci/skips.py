"""A pytest plugin for .ci/run, which runs a test again only if it skipped the first time."""

from pathlib import Path

import pytest

skipped = set()


def pytest_addoption(parser):
    parser.addoption("--save-skips", type=Path, help="list the tests that skip in this file")
    parser.addoption("--slow-and", type=Path, help="run the slow tests and those in this list")
    parser.addoption("--require-data", action="store_true", help="fail a data test that skips")


def reads_data(item):
    return "real_data" in item.fixturenames


def pytest_collection_modifyitems(config, items):
    if listed := config.option.slow_and:
        names = set(listed.read_text("utf-8").splitlines())
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("slow") or names & {node.nodeid for node in item.listchain()}
        ]
    if config.option.require_data and not any(map(reads_data, items)):
        raise pytest.UsageError("The public data sets are here, and no test reads them.")


def fail_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"The public data sets are here, so this must run. {report.longrepr[2]}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if item.config.option.require_data and reads_data(item):
        fail_if_skipped(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if collector.config.option.require_data:  # A file that skips whole could hide a data test.
        fail_if_skipped(report)
    return report


def pytest_runtest_logreport(report):
    if report.skipped:
        skipped.add(report.nodeid)


pytest_collectreport = pytest_runtest_logreport


def pytest_terminal_summary(config):
    """Under xdist, only the controller has seen every report."""
    if config.option.save_skips and not hasattr(config, "workerinput"):
        config.option.save_skips.write_text("\n".join(sorted(skipped)), "utf-8")
