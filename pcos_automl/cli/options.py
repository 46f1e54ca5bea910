"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyName = Annotated[
    str | None, typer.Argument(metavar="[STUDY]", help="A study's name. Default: the latest.")
]
Storage = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="An SQLite file or a PostgreSQL URL. Default: studies/studies.db."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder made by `export`.")]
NewFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a model that is already there.")]
AllowScaleShift = Annotated[
    bool,
    typer.Option("--allow-scale-shift", help="Go on although a column seems to be in other units."),
]
Subgroups = Annotated[
    list[str] | None,
    typer.Option(
        "--subgroup", metavar="COLUMN", help="Give performance in each of its groups. Repeatable."
    ),
]
Baseline = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="An existing score or marker to compare with.")
]
Trials = Annotated[
    int | None, typer.Option(metavar="N", help="The total to reach. Default: 200, unless --time.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option(
        "--time", metavar="SECONDS", help="A limit on the whole command, estimate included."
    ),
]
Choose = Annotated[
    str | None,
    typer.Option(
        metavar="stable|score|small|readable",
        help="Which trial to take; readable is the best additive model. Default: stable.",
    ),
]
EstimateMethod = Annotated[
    str | None,
    typer.Option(
        metavar="full|nested|none",
        help="Give each outer search all trials (the default) or, as a preview, fewer; or skip.",
    ),
]
Jobs = Annotated[int, typer.Option(metavar="N", help="Worker processes; -1 for one a core.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to work on.")
]
TaskTimeout = Annotated[
    float, typer.Option(metavar="SECONDS", help="When a silent worker counts as hung.")
]
ResultFolder = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="DIR", help="The folder to write. Default: a new one in studies/."
    ),
]
ReplaceResults = Annotated[
    bool, typer.Option("--force", help="Replace earlier results in the folder; never another file.")
]
