import pandas as pd
import pytest

from pcos_automl.data.demo import demo_dataset
from pcos_automl.errors import DataError, OptionError
from pcos_automl.pipeline.selection import price_of
from pcos_automl.search.choice import pareto_front
from pcos_automl.search.settings import Goal
from pcos_automl.space.prices import read_prices
from tests.search.test_invariants import run

DATASET = demo_dataset(200)
SPACE = {
    "selector": ["none", "anova"],
    "learners": ["logistic"],
    "portfolio": [{"learners": ["logistic"], "selector": "anova", "feature_count": 6}],
}


def price_table():
    def row(name):
        if "Follicle" in name:
            return "scan", 50, name
        return (name, 10, name) if "/mL" in name else ("form", 1, name)

    return pd.DataFrame(map(row, DATASET.features().names), columns=["test", "price", "column"])


def test_a_file_as_people_save_it_gives_the_same_prices(tmp_path):
    table = price_table().rename(columns=str.title).assign(Column=lambda t: t.Column.str.upper())
    table.to_csv(tmp_path / "prices.csv", sep=";", index=False)
    assert read_prices(tmp_path / "prices.csv", DATASET) == read_prices(price_table(), DATASET)


def test_a_derived_column_pays_for_its_sources():
    table = price_table().query("column != 'BMI'")
    table.loc[table.column == "Weight (Kg)", ["test", "price"]] = "scales", 3
    assert price_of(["BMI"], read_prices(table, DATASET)) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.replace("Blood Group", "Shoe size"), "Shoe size.*no such column"),
        (lambda t: pd.concat([t, t[t.column == "BMI"]]), "BMI. twice"),
        (lambda t: t[t.column != "Blood Group"], "no price for .Blood Group"),
        (lambda t: t.assign(price=t.price.mask(t.column == "BMI", 2)), "form. two prices.*BMI"),
        (lambda t: t.assign(price=t.price.mask(t.column == "BMI")), "no price for .BMI"),
        (lambda t: t.drop(columns="test"), "no column .test"),
    ],
)
def test_a_fault_in_the_prices_is_named(change, message):
    with pytest.raises(DataError, match=message):
        read_prices(change(price_table()), DATASET)


def test_the_front_holds_models_with_the_scan_and_without_and_each_price_has_its_estimate():
    prices = read_prices(price_table(), DATASET)
    study = run(DATASET, [Goal(8)], space=SPACE, prices=prices)
    front = [trial.price for trial in pareto_front(study.trials)]
    assert min(front) == 1 and max(front) > 50
    cheapest, *_, dearest = study.estimate.by_price
    assert cheapest.metrics["roc_auc"].value < dearest.metrics["roc_auc"].value
    for capped in study.estimate.by_price:
        assert all(price_of(features, prices) <= capped.limit for features in capped.outer_features)


def test_the_highest_price_is_a_hard_limit():
    options = {"space": SPACE, "prices": read_prices(price_table(), DATASET)}
    study = run(DATASET, [Goal(15, estimate="none")], max_price=25, **options)
    assert 1 < max(trial.price for trial in study.trials) <= 25
    with pytest.raises(OptionError, match="cheapest column costs 1, so raise --max-price"):
        run(DATASET, [Goal(1)], max_price=0.5, **options)
