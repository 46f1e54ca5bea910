"""Studies in a real PostgreSQL server. PCOS_AUTOML_POSTGRES is its URL, with a password."""

import os
import time
import uuid
from contextlib import ExitStack

import pytest
import sqlalchemy as sql

from pcos_automl.errors import StudyError
from pcos_automl.study import advisory_lock
from pcos_automl.study.database import Database
from tests.faults.studies import (
    optuna_trials,
    search,
    search_command,
    stored_estimate,
    stored_trials,
    trials_so_far,
)

pytestmark = pytest.mark.slow


def run_sql(url, statement):
    database = Database(url)
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as session:
        result = session.execute(sql.text(statement))
        return result.all() if result.returns_rows else []


@pytest.fixture
def url():
    """The URL of a new, empty database."""
    pytest.importorskip("psycopg")
    if not (server := os.environ.get("PCOS_AUTOML_POSTGRES")):
        pytest.skip("set PCOS_AUTOML_POSTGRES to the URL of a server to test on")
    name = f"test_{uuid.uuid4().hex}"
    run_sql(server, f"CREATE DATABASE {name}")
    yield sql.make_url(server).set(database=name).render_as_string(hide_password=False)
    run_sql(server, f"DROP DATABASE {name} WITH (FORCE)")


def test_a_killed_search_resumes_to_a_local_runs_study_and_shows_no_password(
    cli, start, url, tmp_path
):
    command, local = search_command(8, "--jobs", 1, estimate="nested"), tmp_path / "local.db"
    killed = start(*command, "--storage", url)
    killed.wait_for(lambda: trials_so_far(url) >= 2)
    killed.kill()
    runs = [
        cli(*arguments, "--storage", url)
        for arguments in (
            ["resume", "--jobs", 1],
            ["show", "--json"],
            ["list", "--json"],
            ["export"],
        )
    ]
    cli(*command, "--storage", local)
    assert stored_trials(url) == stored_trials(local)
    assert stored_estimate(url) == stored_estimate(local) != []
    assert optuna_trials(url) == optuna_trials(local)

    password = sql.make_url(url).password
    tables = run_sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    assert not any(password in str(run_sql(url, f"SELECT * FROM {table}")) for (table,) in tables)
    assert not any(password in run.stdout + run.stderr for run in runs)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if password.encode() in path.read_bytes()]


def test_a_running_study_refuses_a_second_search_but_not_another_study(url):
    def meanwhile(number):
        if number == 1:
            with pytest.raises(StudyError, match="already running"):
                search(url, 9)
            search(url, 2, "other")

    search(url, 4, on_trial=meanwhile)
    assert stored_trials(url, "other") == stored_trials(url, "study")[:2]


def disconnect_everyone(url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    statement = f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}"
    assert run_sql(url, statement)


def assert_running(url):
    with pytest.raises(StudyError, match="already running"), Database(url).lock("study"):
        pass


@pytest.mark.bounds
def test_a_search_outlasts_the_loss_of_its_connections_and_keeps_its_lock(url):
    def meanwhile(number):
        (disconnect_everyone if number == 1 else assert_running)(url)

    search(url, 4, on_trial=meanwhile)
    assert len(stored_trials(url)) == len(optuna_trials(url)) == 4


def test_the_servers_idle_timeout_frees_no_lock(url, monkeypatch):
    monkeypatch.setattr(advisory_lock, "_SECONDS_BETWEEN_CHECKS", 600)
    run_sql(url, f"ALTER DATABASE {sql.make_url(url).database} SET idle_session_timeout = 1500")
    with Database(url).lock("study"):
        time.sleep(2)
        assert_running(url)


def test_a_lost_lock_is_taken_again_during_a_long_trial(url):
    with Database(url).lock("study"):
        disconnect_everyone(url)
        for _ in range(300):
            if run_sql(url, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"):
                break
            time.sleep(0.1)
        assert_running(url)


def test_a_search_whose_lock_was_taken_writes_no_more(url, monkeypatch):
    monkeypatch.setattr(advisory_lock, "_SECONDS_BETWEEN_CHECKS", 600)
    with ExitStack() as rival:

        def take_over(number):
            if number == 1:
                disconnect_everyone(url)
                rival.enter_context(Database(url).lock("study"))

        with pytest.raises(StudyError, match="another run has taken it over"):
            search(url, 4, on_trial=take_over)
    assert len(stored_trials(url)) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"password": "hunter2"},
        {"password": "", "query": {"password": "hunter2"}},
        {"password": "hunter2", "query": {"passwd": "hunter2"}},
    ],
)
def test_a_refusal_does_not_repeat_the_password(cli, url, change):
    wrong = sql.make_url(url).set(**change).render_as_string(hide_password=False)
    error = cli("show", "--storage", wrong, status=2).stderr
    assert "Check the server" in error
    assert "hunter2" not in error
