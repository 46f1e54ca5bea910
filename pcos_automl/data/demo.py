"""A generated cohort with the Kerala table's columns. It describes no real patient.

Each measurement is a function of a normal score. Scores share hidden traits, which correlates
them, and PCOS shifts them in proportion to `signal`. The numbers are round, plausible choices.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.read.table import frame_table
from pcos_automl.measures.arrays import Floats

TARGET = "PCOS (Y/N)"
PREVALENCE = 0.33
# Scales every shift, so that the best AUC is about 0.94.
_STRENGTH = 0.87
_TRAITS = (
    "age",
    "size",
    "ovary",
    "androgen",
    "pregnancy",
    "pressure",
    "follicle size",
    "pituitary",
)
_SOMETIMES_MISSING = ("Marraige Status (Yrs)", "AMH(ng/mL)", "Vit D3 (ng/mL)", "Fast food (Y/N)")


def demo_frame(rows: int = 540, seed: int = 0, signal: float = 1.0) -> pd.DataFrame:
    """Independent patients of one population, so that another seed gives fresh ones.

    The best possible AUC is about 0.94 at `signal` 1, 0.73 at 0.4 and 0.5 at 0.
    """
    random = np.random.default_rng(seed)
    pcos = random.random(rows) < PREVALENCE
    traits = {name: random.standard_normal(rows) for name in _TRAITS}

    def score(shift: float = 0.0, trait: str = "age", loading: float = 0.0) -> Floats:
        own = np.sqrt(1 - loading**2) * random.standard_normal(rows)
        return np.asarray(
            loading * traits[trait] + own + signal * _STRENGTH * shift * (pcos - PREVALENCE)
        )

    def normal(mean: float, sd: float, scores: Floats, digits: int = 0) -> Floats:
        return np.round(mean + sd * np.clip(scores, -3, 4), digits) + 0.0

    def skewed(median: float, sigma: float, scores: Floats, digits: int = 2) -> Floats:
        return np.asarray(np.round(median * np.exp(sigma * scores), digits))

    def above(threshold: float, scores: Floats) -> Floats:
        return (scores > threshold).astype(float)

    def hcg() -> Floats:
        return np.maximum(skewed(15, 2.5, score(0, "pregnancy", 0.8)), 1.99)

    height = normal(157, 6, score(0.1))
    weight = np.round(skewed(24, 0.16, score(0.4, "size", 0.9)) * (height / 100) ** 2, 1)
    hip = normal(38, 3.5, score(0.35, "size", 0.7))
    waist = np.round(hip * normal(0.89, 0.045, score(), 3))
    fsh = skewed(5, 0.5, score(-0.15, "pituitary", 0.5))
    lh = skewed(2.3, 0.8, score(0.2, "pituitary", 0.5))
    columns = {
        "Patient File No.": np.arange(1, rows + 1),
        TARGET: pcos.astype(np.int64),
        "Age (yrs)": np.maximum(normal(31, 5, score(-0.3, "age", 0.9)), 19),
        "Weight (Kg)": weight,
        "Height(Cm)": height,
        "BMI": np.round(weight / (height / 100) ** 2, 1),
        "Blood Group": random.choice(
            np.arange(11, 19), rows, p=[0.22, 0.02, 0.25, 0.03, 0.36, 0.03, 0.08, 0.01]
        ),
        "Pulse rate(bpm)": normal(73, 3, score(0.15, "pressure", 0.3)),
        "RR (breaths/min)": 2 * normal(9.6, 0.8, score()),
        "Hb(g/dl)": normal(11.2, 0.9, score(0.1), 1),
        "Cycle(R/I)": 2 + 2 * above(0.65, score(1.1, "androgen", 0.25)),
        "Cycle length(days)": np.maximum(normal(5, 1.4, score(-0.3)), 2),
        "Marraige Status (Yrs)": skewed(6.5, 0.55, score(-0.25, "age", 0.7), 0),
        "Pregnant(Y/N)": above(0.3, score(0, "pregnancy", 0.9)),
        "No. of aborptions": np.floor(skewed(0.45, 0.9, score(0, "age", 0.25))).clip(max=6),
        "I beta-HCG(mIU/mL)": hcg(),
        "II beta-HCG(mIU/mL)": hcg(),
        "FSH(mIU/mL)": fsh,
        "LH(mIU/mL)": lh,
        "FSH/LH": np.round(fsh / lh, 2),
        "Hip(inch)": hip,
        "Waist(inch)": waist,
        "Waist:Hip Ratio": np.round(waist / hip, 2),
        "TSH (mIU/L)": skewed(2.3, 0.65, score()),
        "AMH(ng/mL)": skewed(3.8, 0.85, score(0.6, "ovary", 0.4)),
        "PRL(ng/mL)": skewed(21, 0.5, score()),
        "Vit D3 (ng/mL)": skewed(26, 0.4, score(), 1),
        "PRG(ng/mL)": skewed(0.35, 0.45, score(0, "pregnancy", 0.2)),
        "RBS(mg/dl)": skewed(99, 0.14, score(0.1, "size", 0.2), 0),
        "Weight gain(Y/N)": above(0.35, score(1.1, "size", 0.55)),
        "hair growth(Y/N)": above(0.7, score(1.2, "androgen", 0.5)),
        "Skin darkening (Y/N)": above(0.6, score(1.2, "androgen", 0.45)),
        "Hair loss(Y/N)": above(0.1, score(0.4, "androgen", 0.35)),
        "Pimples(Y/N)": above(0, score(0.65, "androgen", 0.4)),
        "Fast food (Y/N)": above(0, score(0.8, "size", 0.3)),
        "Reg.Exercise(Y/N)": above(0.7, score(0.1)),
        "BP _Systolic (mmHg)": 10 * normal(11.5, 0.6, score(0, "pressure", 0.7)),
        "BP _Diastolic (mmHg)": 10 * normal(7.7, 0.5, score(0, "pressure", 0.7)),
        "Follicle No. (L)": skewed(5.2, 0.5, score(1.45, "ovary", 0.8), 0),
        "Follicle No. (R)": skewed(5.6, 0.5, score(1.6, "ovary", 0.8), 0),
        "Avg. F size (L) (mm)": normal(15, 3.3, score(0.25, "follicle size", 0.7)),
        "Avg. F size (R) (mm)": normal(15.5, 3.3, score(0.2, "follicle size", 0.7)),
        "Endometrium (mm)": normal(8.5, 2, score(0.2, "follicle size", 0.2), 1),
    }
    frame = pd.DataFrame(columns)
    for name in _SOMETIMES_MISSING:
        frame.loc[random.random(rows) < 0.006, name] = np.nan
    return frame


def demo_dataset(rows: int = 540, seed: int = 0, signal: float = 1.0) -> Dataset:
    """The generated cohort, read as any table is, and marked synthetic."""
    dataset, _ = dataset_from_table(frame_table(demo_frame(rows, seed, signal), "demo"))
    return replace(dataset, synthetic=True)
