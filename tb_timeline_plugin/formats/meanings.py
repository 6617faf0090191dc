"""What the frameworks mean by their names, in whichever format they write them."""

import re
from collections.abc import Iterable

import numpy as np

from tb_timeline_plugin.model.assembly.draft import Draft, DraftTrack
from tb_timeline_plugin.model.trace import Kind, Names, Process, Role, Side

STEPS_LINE = "Steps"
# A timestamp from here on counts from the epoch, and not from a boot or a profile's start.
YEAR_2000_NS = 946_684_800 * 10**9

_DERIVED_LINE = re.compile(
    r"(Sparse Core )?(Steps|Modules)|(TensorFlow|Framework) (Ops|Name Scope)|Source( code)?"
    r"|XLA (Modules|TraceMe)|Async XLA Ops|Launch Stats.*|[ST]C Overlay"
)
_LINE_ORDER = (STEPS_LINE, "XLA Modules", "XLA Ops")
_PRODUCERS = re.compile(
    r"(?P<JAX>PjitFunction|jit_)|(?P<TensorFlow>ExecutorState::|EagerExecute|SessionRun|TFE_)"
)
_KINDS = re.compile(
    r"(?P<COLLECTIVE>[nr]ccl|gloo:|c10d::|horovod|record_param_comms|reduce[-_]?scatter"
    r"|(?<![a-z])all[-_]?(?:reduce|gather|to[-_]?all)"
    r"|collective[-_]?(?:permute|reduce|bcast|broadcast|gather))"
    r"|(?P<COPY>memcpy|memset|copybuffer|copy(?:device|host)to|transfer(?:to|from)"
    r"|^(?:async-)?copy(?:$|[-.]))"
    r"|(?P<INPUT>data_?load|iterator::|iteratorgetnext|infeed|(?:load|get|next)_?batch|load_?data)"
)
_CLASSIFIED_LENGTH = 100  # The rest of a long kernel name is template arguments.
_STEP_NAME = re.compile(r"(?:ProfilerStep#|Profiled batch )(\d{1,18})")
_LAST_NUMBER = re.compile(r"\d{1,18}$")
_STEP_STATS_STREAM = re.compile(r"/(stream:|memcpy)")
_NUMBERED_STREAM = re.compile(r"(.*)/stream:\d")


def plane_side(plane: str) -> Side:
    return "device" if "/device:" in plane and "/device:CPU" not in plane else "host"


def line_role(line: str, plane_lines: Iterable[str]) -> Role:
    """For a line of an XSpace plane, or its copy in JSON."""
    repeats_streams = line == "XLA Ops" and any(name.startswith("Stream") for name in plane_lines)
    return "derived" if repeats_streams or _DERIVED_LINE.fullmatch(line) else "work"


def line_track(plane: Process, line: str, role: Role) -> DraftTrack:
    """Rows that sum up a device come above the rows that they sum up."""
    order = _LINE_ORDER.index(line) - len(_LINE_ORDER) if line in _LINE_ORDER else role != "work"
    return DraftTrack(plane, line, role, nests=line != "Async XLA Ops", order=order)


def producer_of(names: Iterable[str]) -> str:
    """A guess from names that only one framework's runtime writes."""
    signs = {found.lastgroup for name in names if (found := _PRODUCERS.match(name))}
    return next((producer for producer in ("JAX", "TensorFlow") if producer in signs), "")


def note_missing_device_data(draft: Draft, planes: Iterable[str]) -> None:
    devices = [name for name in planes if plane_side(name) == "device"]
    if devices and not any(track.process.side == "device" for track in draft.tracks):
        kind = "TPU" if "TPU" in devices[0] else "GPU"
        message = f"No {kind} data: the profiler saw a device but recorded nothing on it."
        draft.notices.add("no_device_data", message)


def is_stream_device(device: str) -> bool:
    """Whether a StepStats device lists what ran on a GPU. `/job:…/gpu:0` lists only launches."""
    return bool(_STEP_STATS_STREAM.search(device))


def find_stream_gpus(devices: Iterable[str]) -> set[str]:
    """Return the GPUs that have a numbered stream among the StepStats `devices`."""
    return {match[1] for device in devices if (match := _NUMBERED_STREAM.match(device))}


def stream_device_role(device: str, stream_gpus: set[str]) -> Role:
    """`stream:all` and `memcpy` repeat the numbered streams of their GPU, if it has any."""
    gpu, _, stream = device.rpartition("/")
    repeats = stream in ("stream:all", "memcpy") and gpu in stream_gpus
    return "derived" if repeats or stream == "sync" else "work"


def device_step_number(step_name: str, event_name: str, position: int) -> int:
    """A `Steps` event is named by its group, and its `step_name` is like `train 509`."""
    number = _LAST_NUMBER.search(step_name) or _LAST_NUMBER.search(event_name)
    return int(number[0]) if number else position


def interpret_names(draft: Draft) -> Names:
    """Gives each name its kind, and marks the steps that are known by name alone."""
    names = list(draft.names)
    texts = [name.text for name in names]
    kinds = [_kind(name.short or name.text) if name.kind is None else name.kind for name in names]

    numbers = [int(found[1]) if (found := _STEP_NAME.fullmatch(text)) else -1 for text in texts]
    if max(numbers, default=-1) >= 0:
        number = np.array(numbers)[draft.events["name"]]
        rows = np.flatnonzero(number >= 0)
        draft.markers.add(row=rows, number=number[rows])
    return Names.of(
        text=texts,
        short=[name.short for name in names],
        category=[name.category for name in names],
        kind=np.array(kinds, np.uint8),
        doubled=np.array([text.startswith("PjitFunction(") for text in texts], bool),
    )


def _kind(label: str) -> Kind:
    found = _KINDS.search(label[:_CLASSIFIED_LENGTH].lower())
    return Kind[str(found.lastgroup)] if found else Kind.WORK
