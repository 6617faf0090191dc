"""Starts TensorBoard on the bundled example runs."""

from pathlib import Path
from typing import Annotated

import typer

from tb_timeline_plugin.errors import UsageError

DEMO_LOGDIR = Path(__file__).parent.parent / "demo"


def demo(
    context: typer.Context,
    logdir: Annotated[str, typer.Option(help="Show this folder instead.")] = "",
) -> None:
    """Start TensorBoard on example runs. Other options, such as --port, go to TensorBoard."""
    from tensorboard import default, main_lib, program
    from tensorboard.plugins.base_plugin import FlagsError

    from tb_timeline_plugin.server.loader import TimelineLoader

    main_lib.global_init()
    # TensorBoard opens on the first tab that has data.
    others = [each for each in default.get_plugins() if each is not TimelineLoader]
    board = program.TensorBoard(plugins=[TimelineLoader, *others])
    flags = ["--logdir", logdir or str(DEMO_LOGDIR), "--host", "127.0.0.1"]
    try:
        board.configure(["tensorboard", *flags, *context.args])
    except FlagsError as error:
        raise UsageError(str(error)) from None
    raise typer.Exit(board.main())
