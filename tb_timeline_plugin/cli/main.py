"""The list of commands, and how errors end."""

__lazy_modules__ = ["traceback"]

import io
import os
import sys
import traceback
from typing import Any, TextIO

import typer

from tb_timeline_plugin.cli import (
    comparing,
    convert,
    demo,
    index,
    memory,
    numerics,
    profiles,
    ranks,
    serve,
)
from tb_timeline_plugin.errors import ProfileError, UsageError, format_error, is_transient
from tb_timeline_plugin.spreadsheet import without_controls

# Click's UsageError, which Typer does not export.
_ParserError: Any = typer.BadParameter.__base__
_STDERR_DESCRIPTOR = 2

app = typer.Typer(
    help="Inspect and compare TensorFlow, JAX and PyTorch profiles.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(demo.demo)
app.command("list")(profiles.list_logdir)
for command in (
    *(profiles.info, profiles.steps, profiles.ops, comparing.compare, comparing.runs),
    *(memory.memory, ranks.ranks, numerics.numerics, convert.convert, index.index, serve.serve),
):
    app.command()(command)


class _Output(io.FileIO):
    """A reader that stops early, as `head` does, must not change a gate's exit status."""

    is_gone = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.is_gone else super().write(data)
        except OSError as error:
            self.is_gone = True
            if isinstance(error, BrokenPipeError) or self.fileno() == _STDERR_DESCRIPTOR:
                return len(data)
            raise UsageError(f"the output cannot be written: {error.strerror}") from None


def _wrap_stream(stream: TextIO, line_buffering: bool) -> TextIO:
    if stream.isatty():
        return stream
    output = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(output, stream.encoding, "backslashreplace", None, line_buffering)


def _format_failure(error: Exception) -> str:
    if isinstance(error, _ParserError):
        return error.format_message()
    if isinstance(error, UnicodeEncodeError) and error.encoding != "utf-8":
        return f"the {error.encoding} encoding cannot represent the output; set PYTHONUTF8=1"
    if isinstance(error, ProfileError | UsageError | OSError) or is_transient(error):
        return format_error(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"internal error {error!r} at {frame.filename}:{frame.lineno}; please report this"


def main() -> None:
    """Exit with status 2 and one line for every error, since 1 means that a gate failed."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting its threads slows every command.
    # Python sets a closed stream to None, and `print(file=None)` writes to standard output.
    sys.stderr = _wrap_stream(sys.stderr, line_buffering=True) if sys.stderr else io.StringIO()
    try:
        if sys.stdout is None:
            raise UsageError("the output cannot be written: standard output is closed")
        sys.stdout = _wrap_stream(sys.stdout, line_buffering=False)
        status = app(sys.argv[1:] or ["--help"], "tb-timeline", standalone_mode=False)
        sys.stdout.flush()
    except Exception as error:
        print(f"tb-timeline: {without_controls(_format_failure(error))}", file=sys.stderr)
        status = 2
    sys.exit(status)
