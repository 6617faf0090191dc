"""Starts TensorBoard so that it takes any URL that fsspec does."""

__lazy_modules__ = ["tb_timeline_plugin.catalog.files", "tb_timeline_plugin.catalog.logdirs"]

import sys
from typing import Annotated

import typer

from tb_timeline_plugin.catalog.files import file_at
from tb_timeline_plugin.catalog.logdirs import logdir_at
from tb_timeline_plugin.cli.output import warn
from tb_timeline_plugin.errors import format_error


def serve(
    logdir: Annotated[str, typer.Argument(metavar="LOGDIR", help="A folder or URL.")],
    flags: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FLAGS]", help="For TensorBoard.")
    ] = None,
    port: Annotated[int, typer.Option(help="0 picks a free one.")] = 6006,
) -> None:
    """Start TensorBoard on a bucket: without TensorFlow, and without polling."""
    try:
        file_at(logdir_at(logdir).location)
    except OSError as error:  # The logdir may appear later, so TensorBoard starts anyway.
        warn(f"note: cannot read {logdir}: {format_error(error)}")
    # With TensorFlow, TensorBoard exits on any scheme that TensorFlow lacks, s3:// among them.
    sys.modules["tensorflow"] = None  # type: ignore[assignment]
    from tensorboard.main import run_main

    own = ["--logdir", logdir, "--port", str(port), "--reload_interval", "0"]
    sys.argv = ["tensorboard", *own, *(flags or ())]
    run_main()
