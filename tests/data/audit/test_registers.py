import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
RUNNING = 4000 + np.cumsum(RANDOM.integers(1, 9, 200))
REGISTERS = {
    "running with gaps": RUNNING,
    "the same, shuffled": RANDOM.permutation(RUNNING),
    "begun again each year": np.concatenate([RUNNING[:120], RUNNING[:80] - 3000]),
    "most of a range": RANDOM.permutation(250)[:200] + 1,
    "any six digits": RANDOM.choice(np.arange(100_000, 1_000_000), 200, replace=False),
}
MEASUREMENTS = {
    "birth weights": RANDOM.normal(3300, 500, 200),
    "the same, sorted": np.sort(RANDOM.normal(3300, 500, 200)),
    "ages in days": RANDOM.uniform(6500, 16_000, 200),
    "ages in days, of one school year": RANDOM.uniform(2190, 2555, 200),
    "platelets": RANDOM.uniform(150_000, 450_000, 200),
    "brain volumes": RANDOM.normal(1_500_000, 150_000, 200),
    "viral loads": RANDOM.lognormal(10, 2, 200),
}


@pytest.mark.parametrize("kind", REGISTERS)
def test_a_register_with_blanks_and_a_remark_is_no_feature(kind, patients, read):
    cells = REGISTERS[kind].astype(object)
    cells[[0, 57]], cells[90] = None, "lost"
    dataset = read(patients(200).assign(Kayit=cells))
    assert dataset.schema.identifiers == ("Kayit",)
    assert dataset.groups.max() == 199


@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_large_whole_measurements_stay(kind, patients, read):
    assert "x" in read(patients(200).assign(x=MEASUREMENTS[kind].round())).features().names
