import html
import re
from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import frame_table
from pcos_automl.errors import OptionError
from pcos_automl.report import cohort
from pcos_automl.report.search_charts import choice_charts
from pcos_automl.report.study_report import write_report
from tests.report.clinic import PLANTED, PRICE, TAG, TYPO, clinic, searched


def reported(study, path, **options):
    write_report(study, path, **options)
    return path.read_text(encoding="utf-8")


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.S)).split()
    )


def read(frame, **options):
    return dataset_from_table(frame_table(frame), DataOptions(target="sick", **options))[0]


@pytest.fixture(scope="module")
def page(study, tmp_path_factory):
    return reported(study, tmp_path_factory.mktemp("report") / "report.html", by=["ward"])


def test_the_report_gives_the_estimate_and_no_search_score(page, study):
    text, estimate = words(page), study.estimate
    for figures in (estimate.metrics, estimate.baseline, estimate.difference):
        assert all(str(figure) in text for figure in figures.values())
    summary = text[text.rindex("1. Summary") : text.rindex("2. Performance")]
    assert estimate.verdict("log_loss") in summary and "Start from the intercept" in summary
    assert f"AUC {estimate.metrics['roc_auc'].value:.2f} 95% CI" in summary
    assert re.search(r"Performance by ward .* north \d+ \d+ \d\.\d\d ", text)


def test_the_report_holds_no_identifier_and_no_patients_value(page, dataset):
    assert any(f"{TYPO:g}" in finding.message for finding in dataset.findings)
    text = words(page)
    assert 'typing errors: "age"' in text
    assert "MRN-" not in page and f"{TYPO:g}" not in text and not re.search(r"row \d", text)
    for name in ("shap_beeswarm", "shap_heat_map", "shap_dependence"):
        figure = re.search(rf'<figure id="{name}".*?</figure>', page, re.S)[0]
        assert "<image" in figure and figure.count("<use") + figure.count("<path") < 160


def test_names_stay_text(page):
    assert "<script" not in page and "<img" not in page and "http" not in words(page)
    assert all(name in words(page) for name in (PLANTED, PRICE, TAG))
    assert PLANTED in words(re.search(r'<figure id="shap_bar".*?</figure>', page, re.S)[0])


def test_each_reference_is_cited_and_the_checklist_is_filled(page):
    methods = page[page.index('id="section-7"') :]
    cited = {int(number) for number in re.findall(r"\[(\d+)\]", methods)}
    assert cited == set(range(1, methods.count("<li>") + 1)) and "[@" not in methods
    assert "<td></td>" not in methods and f"numpy {np.__version__}" in methods


def test_one_feature_without_an_estimate_or_stability(tmp_path):
    dataset = replace(read(clinic()[[PLANTED, "sick"]]), synthetic=True)
    study = searched(dataset, tmp_path / "s.db", 1, "none", stability=False, metric="roc_auc")
    with pytest.raises(OptionError, match="resume --estimate nested"):
        write_report(study, tmp_path / "r.html", by=[PLANTED])
    page = reported(study, tmp_path / "r.html")
    assert "no estimate of performance" in page and "Synthetic demo cohort" in page
    assert 'id="roc"' not in page and "Pareto" not in page and "95%" not in words(page)


def test_a_study_with_sites_reports_each_as_its_estimate_does(tmp_path):
    study = searched(read(clinic(), site="ward"), tmp_path / "s.db", 1, stability=False)
    text = words(reported(study, tmp_path / "r.html"))
    assert "2 sites, each left out in turn" in text and len(study.estimate.sites) == 2
    for site in study.estimate.sites:
        auc = site.metrics["roc_auc"]
        assert f"{site.name} {site.rows} {site.positives} {auc.value:.2f} {auc.low:.2f} to" in text


def test_a_saved_figure_carries_the_caveats(study, tmp_path):
    chart = choice_charts(study)[0]
    chart.save(tmp_path, [])
    plain = (tmp_path / "pareto_front.png").read_bytes()
    chart.save(tmp_path, ["Synthetic: $ per $."])
    assert (tmp_path / "pareto_front.png").read_bytes() != plain
    assert (tmp_path / "pareto_front.pdf").read_bytes().startswith(b"%PDF")


def test_the_report_never_replaces_data(study, clinic_file):
    before = clinic_file.read_bytes()
    with pytest.raises(OptionError, match=r"name an \.html file"):
        write_report(study, clinic_file)
    with pytest.raises(OptionError, match="--figures takes a folder"):
        write_report(study, clinic_file.with_suffix(".html"), figures=clinic_file)
    assert clinic_file.read_bytes() == before


def test_the_cohort_table_counts_by_outcome_and_hides_rare_labels():
    frame = clinic()
    frame.loc[3, "diet"] = "Mrs Nair's own"
    table = cohort.characteristics(read(frame, categorical=("diet",)), ["smoker"])
    rows = {row.name: row for row in table}
    assert "Mrs Nair's own" not in rows and rows["rarer values"].cells[0].startswith("1 ")
    sick = frame[frame["sick"] == 1]
    assert rows["age"].cells[2].startswith(f"{sick['age'].median():g} (")
    smokers = sick["smoker"].dropna() == "yes"
    assert rows["smoker: yes"].cells[2] == f"{smokers.sum()} ({smokers.mean():.1%})"
    assert rows["smoker: yes"].missing.startswith(f"{frame['smoker'].isna().sum()} (")


def test_a_caveat_quotes_no_identifier():
    frame = clinic().assign(**{"Patient ID": [f"NAIR{at // 4:03}_{at % 4}" for at in range(160)]})
    (caveat,) = read(frame).caveats
    assert "NAIR" not in caveat and "figures are too high" in caveat
