import copy
import gzip
import html
import re
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from pcos_automl import open_study
from pcos_automl.api.report import write_report
from pcos_automl.data.output import Writer
from pcos_automl.errors import OptionError
from pcos_automl.report import files
from pcos_automl.report.document import Document, Paragraph, Row, Section, Tabulation
from pcos_automl.report.pages import html_page
from pcos_automl.report.search_charts import choice_charts
from pcos_automl.report.sections.appendix import appendix
from pcos_automl.report.sections.choice import choice
from pcos_automl.report.sections.methods import methods
from pcos_automl.report.sections.performance import performance
from pcos_automl.report.sections.summary import summary
from pcos_automl.report.study_report import study_document
from pcos_automl.report.subgroups import dataset_column
from pcos_automl.report.subject import Subject
from tests.report.clinic import PLANTED, PRICE, TAG, TYPO, clinic, read, searched


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.S)).split()
    )


def section(page, name):
    return re.search(rf'<section id="{name}">.*?</section>', page, re.S)[0]


def said(parts):
    """The words of these parts, less their figures."""
    texts = [part for part in parts if not hasattr(part, "charts")]
    return words(html_page(Document("", "", [], [Section("", "", texts)])))


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(study, folder / "report.html", tables=folder / "tables", subgroups="ward")
    return folder


@pytest.fixture(scope="module")
def page(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_report_gives_the_estimate_and_no_search_score(page, study):
    first, results = (words(section(page, name)) for name in ("summary", "performance"))
    estimate = study.estimate
    for figures in (estimate.metrics, estimate.baseline):
        assert all(str(figure).replace("-0.000", "0.000") in results for figure in figures.values())
    assert estimate.verdict("log_loss") in first
    assert f"AUC {estimate.metrics['roc_auc'].value:.2f} 95% CI" in first
    assert re.search(r"Performance by ward .* north \d+ \d+ \d\.\d\d ", results)
    assert "Start from the intercept" in words(section(page, "equation"))
    assert "Points for each value" in words(section(page, "points"))


def test_the_report_holds_no_identifier_and_no_patients_value(page):
    text = words(page)
    assert "MRN-" not in page and f"{TYPO:g}" not in text and not re.search(r"row \d", text)
    for name in ("shap_beeswarm", "shap_heat_map", "shap_dependence"):
        figure = re.search(rf'<figure id="{name}".*?</svg>', page, re.S)[0]
        assert "<image" in figure and figure.count("<use") + figure.count("<path") < 160


def test_names_stay_text(page):
    assert "<script" not in page and "<img" not in page and "http" not in words(page)
    assert all(name in words(page) for name in (PLANTED, PRICE, TAG))
    assert PLANTED in words(re.search(r'<figure id="shap_bar".*?</figure>', page, re.S)[0])


def test_the_reader_gets_a_journals_words_and_no_commands(page):
    unwanted = r"\s--[a-z]|`|pcos-automl [a-z]+ -|alarm|less theirs|[Tt]his search|\d points"
    assert not re.findall(unwanted, words(page))
    assert "ward (by the analyst's choice)" in words(page)


def test_each_reference_is_cited_and_the_checklist_is_filled(page):
    citing = section(page, "methods") + section(page, "checklist")
    cited = [int(number) for number in dict.fromkeys(re.findall(r"\[(\d+)\]", citing))]
    assert cited == list(range(1, section(page, "references").count("<li>") + 1))
    assert "[@" not in page and "<td></td>" not in section(page, "checklist")


def test_the_methods_name_the_model_and_nothing_that_did_not_happen(tmp_path):
    frame = clinic()[[PLANTED, "ward", "sick"]]
    text = said(methods(Subject(searched(read(frame), tmp_path / "s.db", 1, stability=False))))
    assert "The outcome was that sick is 1" in text and PLANTED in text
    assert "is a logistic regression model" in text and "presets" in text
    assert not re.findall("imput|filled|stack|Parzen|stability|rebalanced|one-hot|pruned", text)


def test_the_methods_give_imputation_where_values_were_missing(study):
    subject = Subject(study)
    incomplete = clinic()[subject.model.features].isna().any().any()
    assert incomplete and "median imputation" in said(methods(subject))


def test_the_tables_repeat_the_report_and_only_one_holds_patients(folder, study):
    tables = {path.stem: pd.read_csv(path) for path in (folder / "tables").glob("*.csv")}
    assert {"table1", "performance", "thresholds", "curves", "trials"} < tables.keys()
    rows, auc = tables.pop("predictions"), study.estimate.metrics["roc_auc"]
    first = tables["performance"].iloc[0]
    assert first.iloc[1:4].tolist() == pytest.approx([auc.value, auc.low, auc.high])
    assert rows["outcome"].tolist() == clinic()["sick"].tolist()
    assert set(rows["fold"]) == {1, 2, 3, 4, 5} and rows["note"].str.contains("patient").all()
    rows = rows.dropna(subset="risk")
    assert log_loss(rows["outcome"], rows["risk"]) == pytest.approx(
        study.estimate.metrics["log_loss"].value
    )
    for _, line in tables["thresholds"].iterrows():
        positive = rows["risk"] >= line["Threshold"]
        assert line["Sensitivity"] == pytest.approx(positive[rows["outcome"] == 1].mean())
        assert line["Sensitivity low"] <= line["Sensitivity"] <= line["Sensitivity high"]
    assert len(tables["trials"]) == len(study.trials) and tables["trials"]["selected"].sum() == 1
    # A table of the patients would have their risks, or as many rows.
    for table in tables.values():
        numbers = table.select_dtypes("number").to_numpy()
        assert len(table) != len(rows) and np.isin(numbers, rows["risk"]).sum() < 5
    assert "predictions.csv holds patients" in (folder / "tables" / "CONTENTS.txt").read_text()


def test_the_manuscript_has_the_same_text_with_editable_tables(study, page, tmp_path):
    document = study_document(Subject(study), manuscript=True)
    charts = document.charts()[:1]  # Drawing them all at 300 dpi is left to the slow tests.
    sections = [
        replace(
            s, parts=[replace(p, charts=charts) if hasattr(p, "charts") else p for p in s.parts]
        )
        for s in document.sections[:4]
    ]
    files.write_document(
        replace(document, sections=sections), tmp_path / "a.docx", Writer("report")
    )
    file = docx.Document(tmp_path / "a.docx")
    texts = [paragraph.text for paragraph in file.paragraphs]
    paragraphs = texts[texts.index("Methods") + 1 : texts.index("The cohort")]
    assert " ".join(["Methods", *paragraphs]) == words(section(page, "methods"))
    assert "Table 1. The cohort by outcome" in texts and "Figure 1. ROC curve" in texts
    cells = {cell.text for table in file.tables for row in table.rows for cell in row.cells}
    assert {str(study.estimate.metrics["roc_auc"]), PLANTED} <= cells and file.inline_shapes


def test_word_takes_control_characters_in_a_name(tmp_path):
    table = Tabulation("t", "a\x0bb", ["c\x00"], [Row(["=d\x1f"])])
    document = Document("e\x01", "", [], [Section("", "f", [Paragraph("g\x02"), table])])
    files.write_document(document, tmp_path / "a.docx", Writer("report"))
    assert docx.Document(tmp_path / "a.docx").tables[0].cell(1, 0).text == "=d"


def test_one_feature_without_an_estimate_or_stability(tmp_path):
    dataset = replace(read(clinic()[[PLANTED, "sick"]]), synthetic=True)
    study = searched(dataset, tmp_path / "s.db", 1, "none", stability=False, metric="roc_auc")
    with pytest.raises(OptionError, match="resume clinic --estimate"):
        write_report(study, tmp_path / "r.html", subgroups=[PLANTED])
    written = write_report(study, tmp_path / "r.html", tables=tmp_path)
    page = written[0].read_text(encoding="utf-8")
    assert "no estimate of performance" in page and "Synthetic demo cohort" in page
    assert 'id="roc"' not in page and "Pareto" not in page and "95% CI" not in words(page)
    assert "predictions.csv" not in {path.name for path in written}
    assert "Synthetic" in (tmp_path / "CONTENTS.txt").read_text()


def test_a_study_with_sites_reports_each_as_its_estimate_does(tmp_path):
    study = searched(read(clinic(), site="ward"), tmp_path / "s.db", 1, stability=False)
    subject = Subject(study, [dataset_column(study.dataset, "ward")])
    text = said([*summary(subject), *performance(subject), *methods(subject)])
    assert "2 sites, each left out in turn" in text and len(study.estimate.sites) == 2
    for site in study.estimate.sites:
        auc = site.metrics["roc_auc"]
        assert f"{site.name} {site.rows} {site.positives} {auc.value:.2f} ({auc.low:.2f} to" in text


def test_a_saved_figure_carries_the_caveats(study):
    chart = choice_charts(study)[0]
    plain, marked = chart.files([]), chart.files(["Synthetic: $ per $."])
    assert marked["pareto_front.png"] != plain["pareto_front.png"]
    assert marked["pareto_front.pdf"].startswith(b"%PDF")


def test_the_report_never_replaces_a_file_of_the_users(study, clinic_file, tmp_path):
    before = clinic_file.read_bytes()
    with pytest.raises(OptionError, match=r"ending in \.html"):
        write_report(study, clinic_file)
    with pytest.raises(OptionError, match="--figures takes a folder"):
        write_report(study, tmp_path / "r.html", figures=clinic_file)
    (tmp_path / "paper.docx").write_text("My manuscript")
    with pytest.raises(OptionError, match="--force"):
        write_report(study, tmp_path / "paper.docx")
    (tmp_path / "table1.csv").write_text("Mine")
    with pytest.raises(OptionError, match=r"table1\.csv already exists"):
        write_report(study, tmp_path / "paper.docx", tables=tmp_path, force=True)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"My manuscript", "Mine"}
    assert clinic_file.read_bytes() == before


def test_a_folder_keeps_no_file_of_an_earlier_report(tmp_path):
    folder = files.Folder(tmp_path, "report --tables")
    folder.fill({"predictions.csv": b"old", "edited.csv": b"old"})
    (tmp_path / "edited.csv").write_text("Mine now")
    folder.fill({"table1.csv": b"new"})
    assert {path.name for path in tmp_path.glob("*.csv")} == {"edited.csv", "table1.csv"}


def test_each_rule_and_count_has_its_held_out_figures_beside_the_outer_lists(page, study):
    estimate, text = study.estimate, words(section(page, "choice"))
    assert len(estimate.rules) == 4 and len(estimate.by_count) > 1
    for found in (*estimate.rules.values(), *estimate.by_count):
        assert f"{found.metrics['roc_auc']} {found.metrics['log_loss']}" in text
    first = words(section(page, "summary"))
    assert estimate.agreement_verdict() in first and "That is a search score" in first
    assert f"{PLANTED} a number {estimate.times_chosen(PLANTED)} of 5" in first
    assert "were tuned inside each outer fold" in words(section(page, "methods"))


def test_a_shorter_search_is_called_so_in_the_methods(study):
    shorter = copy.copy(study)
    shorter.estimate = replace(study.estimate, method="nested", outer_trials=(2,) * 5)
    assert "shorter" not in said(methods(Subject(study)))
    assert "searches were shorter than the one" in said(methods(Subject(shorter)))


def test_a_format_1_study_is_described_as_it_ran(tmp_path):
    stored = Path(__file__).parents[1] / "formats" / "1" / "default.db.gz"
    (tmp_path / "s.db").write_bytes(gzip.decompress(stored.read_bytes()))
    subject = Subject(open_study(None, tmp_path / "s.db"))
    text = said([*summary(subject), *choice(subject), *methods(subject), *appendix(subject)])
    assert "untuned logistic regression" in text and "were not recorded" in text
    assert "within one paired standard error" in text and "6 pairs of disjoint" in text
    assert "presets" in text and "Held-out performance of each rule" not in text
    assert not re.findall("elastic|Gaussian process|default pipeline|numpy", text)


def test_a_study_with_prices_says_what_each_price_buys(tmp_path):
    dataset = read(clinic()[[PLANTED, PRICE, "smoker", "sick"]])
    prices = (("scan", 50.0, (PLANTED,)), ("blood", 10.0, (PRICE,)), ("form", 1.0, ("smoker",)))
    space = {"selector": ["anova"], "learners": ["logistic"], "feature_count": [3]}
    study = searched(dataset, tmp_path / "s.db", 4, space=space, prices=prices)
    subject = Subject(study)
    text = said([*summary(subject), *choice(subject), *methods(subject), *appendix(subject)])
    assert len(study.estimate.by_price) > 1 and "objective was the price" in text
    for found in study.estimate.by_price:
        assert re.search(
            rf" {found.limit:g} .{{1,80}} {re.escape(str(found.metrics['roc_auc']))}", text
        )
    assert f"at a price of {study.chosen().price:g}" in text and "scan 50" in text
    drawn = [chart for part in choice(subject) for chart in getattr(part, "charts", ())]
    assert all("rice" in chart.svg() for chart in drawn if "price" in chart.name)
    assert {"by_price", "price_front"} <= {chart.name for chart in drawn}
