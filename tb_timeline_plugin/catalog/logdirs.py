"""The places to look, from TensorBoard's `--logdir` or `--logdir_spec`."""

import os
import re
from typing import NamedTuple

from tb_timeline_plugin.catalog.files import is_url

_BEGINS_AS_PATH = re.compile(r"[/~.\\]|[a-zA-Z]:[\\/]")


class Logdir(NamedTuple):
    location: str
    name: str = ""  # Goes before the names of its runs.


def logdir_at(location: str | os.PathLike[str], name: str = "") -> Logdir:
    text = os.fspath(location)
    # Not pathlib, which would fail on an unknown user and keep "..".
    return Logdir(text if is_url(text) else os.path.abspath(os.path.expanduser(text)), name)  # noqa: PTH100, PTH111


def parse_logdir_spec(spec: str) -> list[Logdir]:
    logdirs = []
    for item in filter(None, spec.split(",")):
        is_named = ":" in item and not is_url(item) and not _BEGINS_AS_PATH.match(item)
        name, _, location = item.partition(":") if is_named else ("", "", item)
        logdirs.append(logdir_at(location, name))
    return logdirs
