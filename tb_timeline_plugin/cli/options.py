"""Arguments and options that several commands share."""

from typing import Annotated

import typer

ProfilePath = Annotated[
    str, typer.Argument(metavar="PATH", help="A profile file, or a folder that holds one capture.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
StepMarker = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Take each run of the slice with this name as a step."),
]
