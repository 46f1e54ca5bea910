import json
import subprocess
import sys

from pcos_automl.cli.inspect import describe_briefly


def test_json_has_the_reading_and_takes_the_data_flags(cohort, save, cli):
    path = save(cohort.assign(Leak=cohort["PCOS"]))
    flags = ["--drop", "Age", "--drop", "Diet", "--missing", f"Marker={cohort['Marker'][0]}"]
    document = json.loads(cli("inspect", path, "--json", *flags).stdout)
    facts = [document[key] for key in ("rows", "target", "positives", "groups")]
    assert facts == [120, "PCOS", 40, 120]
    assert [column["name"] for column in document["dropped"]] == ["Patient ID", "Age", "Diet"]
    assert document["features"][1]["missing"] == (cohort["Marker"] == cohort["Marker"][0]).sum()
    assert document["findings"][0]["kind"] == "leak"


def test_text_shows_names_as_they_are_and_a_fault_exits_2(cohort, save, cli):
    shown = cli("inspect", save(cohort.rename(columns={"Age": "[bold]Age[/x]"}))).stdout
    assert "[bold]Age[/x]" in shown
    assert "does not exist" in cli("inspect", "absent.csv", status=2).stderr


def test_the_brief_description_is_a_few_lines(cohort, read):
    assert describe_briefly(read(cohort)) == [
        "table: 120 rows of 120 patients, 5 features.",
        'Outcome "PCOS": 40 positive ("1"), 80 negative ("0").',
        'Left out: "Patient ID" (identifier).',
    ]


def test_heavy_libraries_load_only_when_needed():
    script = (
        "import sys, pcos_automl.cli.inspect, pcos_automl.data.dataset;"
        "print('pandas' in sys.modules);"
        "import pcos_automl.data.patients, pcos_automl.data.cohort, pcos_automl.data.output;"
        "print('sklearn' in sys.modules, 'scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"] * 3
