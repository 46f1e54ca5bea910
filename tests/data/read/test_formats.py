import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import read_patients
from pcos_automl.data.read import limits
from pcos_automl.data.read.files import read_table
from pcos_automl.errors import DataError


@pytest.fixture
def plain(cohort):
    """The cohort with names and labels that every package allows."""
    names = {"Patient ID": "PID", "Weight (kg)": "Weight"}
    frame = cohort.rename(columns=names).rename(columns=str.upper).replace("végétal", "vegan")
    return frame.astype(dict.fromkeys(["PID", "ACNE", "DIET"], object)).set_axis(
        pd.RangeIndex(1, 121)
    )


def write_arff(frame, path):
    kinds = {"ACNE": "{No,Yes}", "DIET": "{mixed,vegan,none}", "PCOS": "{0,1}"}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, lineterminator="\n")
    path.write_text(f"% A comment\n\n@RELATION clinic\n{header}@data\n{rows}")


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(path, frame),
    "RData": lambda frame, path: rdata.write_rda(path, {"cohort": frame, "seed": np.ones(1)}),
    "arff": write_arff,
}
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda content: zipped(**{"a/t.csv": content, "README.txt": "", "__MACOSX/._t": ""}),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_packages_file_reads_as_its_csv(kind, plain, read, tmp_path, assert_same):
    WRITERS[kind](plain, tmp_path / "data")
    dataset = read_dataset(tmp_path / "data")
    assert_same(dataset, read(plain))
    new = read_patients(tmp_path / "data", read(plain).schema)
    np.testing.assert_allclose(new.values, dataset.features().values)


@pytest.mark.parametrize("kind", ["sav", "dta", "rds", "arff"])
def test_a_file_cut_short_gets_one_message(kind, plain, tmp_path, save):
    WRITERS[kind](plain, tmp_path / "data")
    with pytest.raises(DataError, match="damaged"):
        read_table(save((tmp_path / "data").read_bytes()[:150]))


@pytest.mark.parametrize("kind", PACKERS)
def test_a_compressed_table_is_read_within_the_limit(
    kind, cohort, read, save, assert_same, monkeypatch
):
    dataset = read_dataset(save(PACKERS[kind](save(cohort).read_bytes()), f"clinic.csv.{kind}"))
    assert_same(dataset, read(cohort))
    assert dataset.name == "clinic"
    monkeypatch.setitem(limits.LIMITS, "bytes unpacked", 10**4)
    with pytest.raises(DataError, match="bytes unpacked"):
        read(PACKERS[kind](b"0" * 10**5))


def test_an_archive_of_several_tables_names_them(read):
    with pytest.raises(DataError, match=r'"a\.csv", "b\.csv".*Unpack'):
        read(zipped(**{"a.csv": "x\n1\n", "b.csv": "x\n2\n"}))


@pytest.fixture
def labelled(tmp_path):
    """An SPSS file, and the codes that it stores."""
    random = np.random.default_rng(0)
    codes = pd.DataFrame(
        {
            "smokes": random.choice([1.0, 2.0], 90),
            "town": random.choice([1.0, 2.0, 3.0], 90),
            "pain": random.choice([1.0, 2.0, 3.0], 90),
            "age": np.r_[55, random.integers(20, 50, 89)].astype(float),
            "band": random.choice([1.0, 2.0, 3.0], 90),
            "outcome": np.arange(90) % 2.0,
        }
    )
    pyreadstat.write_sav(
        codes,
        tmp_path / "t.sav",
        column_labels={"age": "Age at the first visit"},
        variable_value_labels={
            "smokes": {1: "Yes", 2: "No"},
            "town": {1: "Kochi", 2: "Agra", 3: "Pune"},
            "pain": {1: "twinge", 2: "ache", 3: "agony"},
            "band": {1: "<20", 2: "20-29", 3: "30+"},
            "age": {55: "withheld"},
        },
        missing_ranges={"age": [55]},
        variable_measure={"pain": "ordinal"},
    )
    return tmp_path / "t.sav", codes


def test_labels_order_and_missing_codes_come_from_the_file(labelled):
    path, codes = labelled
    block = read_dataset(path).features()
    smokes, town, pain, age, band = block.columns
    assert band.categories == ("<20", "20-29", "30+")
    assert (smokes.kind, town.kind, pain.kind) == ("binary", "category", "numeric")
    assert pain.categories == ("twinge", "ache", "agony")
    assert age.title == "Age at the first visit (age)"
    np.testing.assert_array_equal(block.values[:, 0], codes["smokes"] == 1)
    assert np.isnan(block.values[:, 3]).tolist() == [True] + [False] * 89


def test_labels_and_their_codes_give_one_reading_either_way(labelled, save, read):
    path, codes = labelled
    by_labels, by_codes = read_dataset(path), read(codes, missing=("age=55",))
    for trained, other in ((by_labels, path), (by_labels, save(codes)), (by_codes, path)):
        new = read_patients(other, trained.schema)
        np.testing.assert_array_equal(new.values, trained.features().values)
    with pytest.raises(DataError, match='"smokes" held'):
        read_patients(save(codes.assign(smokes=codes["smokes"] % 2)), by_labels.schema)


def test_an_ordered_factor_keeps_its_order_and_one_of_several_frames_is_named(plain, tmp_path):
    order = ["twinge", "ache", "agony"]
    plain["PAIN"] = pd.Categorical(order * 40, order, ordered=True)
    plain.to_parquet(tmp_path / "t.parquet", index=False)
    assert read_dataset(tmp_path / "t.parquet").schema.columns[-1].categories == tuple(order)
    rdata.write_rda(tmp_path / "t", {"a": plain[:0].copy(), "b": plain.drop(columns="PAIN")})
    with pytest.raises(DataError, match=r'"a", "b".*--sheet'):
        read_table(tmp_path / "t")
    assert len(read_table(tmp_path / "t", DataOptions(sheet=("b",)))) == 120


@pytest.mark.parametrize(
    "header",
    ["Größe,BMI (kg/m²)", "Âge,Diabète", "Año,Presión", "TSH (µIU/mL),Temp (°C)", "Højde,Vægt"],
)
def test_western_excel_text_reads_right(header, save):
    table = read_table(save((header + "\n" + "173.0,21.5\n" * 50).encode("cp1252")))
    assert table.names == tuple(header.split(","))


def test_a_column_lost_to_its_encoding_names_the_option(cohort, read, save):
    frame = cohort.rename(columns={"Age": "Wiek płodny"}).drop(columns="Diet")
    path, schema = save(frame.to_csv(index=False).encode("cp1250"), "new.csv"), read(frame).schema
    with pytest.raises(DataError, match=r"absent.*--encoding"):
        read_patients(path, schema)
    assert len(read_patients(path, schema, options=DataOptions(encoding="cp1250")).values) == 120


def test_a_declared_code_matches_in_single_precision(cohort, tmp_path):
    cohort["Weight (kg)"] = cohort["Weight (kg)"].mask(cohort.index < 9, 61.23).astype("float32")
    cohort.to_parquet(tmp_path / "t.parquet")
    dataset = read_dataset(tmp_path / "t.parquet", DataOptions(missing=("Weight (kg)=61.23",)))
    assert np.isnan(dataset.features().values).sum() == 9


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8(cohort, save):
    path = save(cohort, os.fsdecode(b"caf\xe9.csv"))
    assert read_dataset(path).name == "caf\N{REPLACEMENT CHARACTER}"
