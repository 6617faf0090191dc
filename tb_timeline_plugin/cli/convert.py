"""The command that exports a profile."""

__lazy_modules__ = ["tb_timeline_plugin.model.trace"]

import signal
import sys
from typing import Annotated

import typer

from tb_timeline_plugin.cli.options import ProfilePath
from tb_timeline_plugin.cli.output import open_with_progress, warn
from tb_timeline_plugin.model.trace import FlowKind


def convert(
    path: ProfilePath,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT.json[.gz]", help="The file to write.")
    ],
    step: Annotated[int | None, typer.Option(help="Only this step.")] = None,
    start_us: Annotated[float | None, typer.Option(help="Only what runs after this time.")] = None,
    end_us: Annotated[float | None, typer.Option(help="Only what runs before this time.")] = None,
    dataflow: Annotated[bool, typer.Option("--dataflow", help="Add dataflow arrows.")] = False,
    memory: Annotated[bool, typer.Option("--memory", help="Add tensor lifetimes.")] = False,
    pretty: Annotated[bool, typer.Option("--pretty", help="Indent the JSON.")] = False,
) -> None:
    """Write a profile as Chrome trace JSON, for Perfetto and other tools."""
    profile = open_with_progress(path)
    # An exception lets the partial file be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    profile.export(
        output,
        step=step,
        start_us=start_us,
        end_us=end_us,
        dataflow=dataflow,
        memory=memory,
        pretty=pretty,
    )
    if not dataflow and (profile.trace.flows.kind == FlowKind.DATA).any():
        warn("note: The profile's dataflow arrows are left out; --dataflow adds them.")
    if not memory and any(track.role == "lifetimes" for track in profile.trace.tracks):
        warn("note: The profile's tensor lifetimes are left out; --memory adds them.")
