"""XSpace, the `*.xplane.pb` that TensorFlow, JAX and torch-xla write."""

from collections.abc import Iterator

from tb_timeline_plugin.formats.interface import Folder, Format, Found, without_suffix


def host_of(file_name: str) -> str | None:
    return without_suffix(file_name, ".xplane.pb")


def _find(folder: Folder) -> Iterator[Found]:
    for name, file in folder.files.items():
        if (host := host_of(name)) is not None:
            yield Found(host or name, (file,))


def _may_begin_with(head: bytes) -> bool:
    return head.startswith(b"\n") and (b"/host:" in head[:64] or b"/device:" in head[:64])


FORMAT = Format("xspace", _find, _may_begin_with, f"{__name__}.reader")
