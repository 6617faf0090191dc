"""What a debug dump says about its tensors. Throughout, -1 means unknown or none."""

from enum import IntEnum

from msgspec import Struct

from tb_timeline_plugin.model.columns import Column

COUNTS = ("neg_inf", "pos_inf", "nan")
SIGNS = ("negative", "zero", "positive")


class Health(IntEnum):
    UNKNOWN = 0
    NOT_FLOAT = 1  # Of a type that has no Inf or NaN.
    FINITE = 2
    BY_DESIGN = 3  # Holds infinities that are meant, such as a mask's.
    FAULT = 4


class SourceFile(Struct):
    path: str
    is_user: bool
    # Where the text lies in `Trace.arguments`.
    start: int
    length: int


class Frame(Struct):
    file: int
    line: int
    function: str


class Graph(Struct):
    name: str
    outer: int


class Input(Struct):
    """Comes from a site, or is an argument of the function, or is not recorded."""

    name: str
    site: int = -1
    argument: int = -1
    is_not_float: bool = False


class Site(Struct):
    """One output of an op in a graph, or of an eager op at one place in the code, on one host."""

    host: int
    name: str  # An eager op has none, and goes by its type.
    op_type: str
    slot: int
    graph: int
    stack: int
    is_eager: bool
    # None for an eager op, whose inputs differ from call to call, and for an op with no record.
    inputs: list[Input] | None = None


class Calls(Struct):
    """Eager ops and calls of functions."""

    graph: Column
    input_offsets: Column
    inputs: Column  # Tensors.


class Tensors(Struct):
    """In order of time. A tensor's id is its row."""

    site: Column
    call: Column  # That returned it, or within which it was computed.
    step: Column
    index: Column  # The number of its record in its file.
    device: Column
    slice: Column
    health: Column
    dtype: Column  # A key of `DTYPES`.
    shape: Column
    size: Column
    neg_inf: Column
    pos_inf: Column
    nan: Column
    negative: Column
    zero: Column
    positive: Column
    # Where the values lie in `Trace.arguments`, and their checksum.
    values_start: Column
    values_length: Column
    digest: Column

    def __len__(self) -> int:
        return len(self.site)


class Numerics(Struct):
    modes: list[str]
    hosts: list[str]
    devices: list[str]
    files: list[SourceFile]
    frames: list[Frame]
    stacks: list[list[int]]  # Frames, outermost first.
    graphs: list[Graph]
    sites: list[Site]
    shapes: list[tuple[int, ...]]
    calls: Calls
    tensors: Tensors
    # Each reason why an Inf or NaN may have gone unrecorded.
    blind_spots: list[str]

    def graph_path(self, graph: int) -> list[int]:
        """The named graphs around this one and itself, outermost first."""
        path: list[int] = []
        while graph >= 0 and graph not in path:
            path.append(graph)
            graph = self.graphs[graph].outer
        return [each for each in reversed(path) if self.graphs[each].name]

    def shape_text(self, shape: int) -> str:
        if shape < 0:
            return ""
        return f"[{', '.join(str(each) if each >= 0 else '?' for each in self.shapes[shape])}]"

    def user_frame(self, stack: int) -> Frame | None:
        """The innermost frame of the user's own code."""
        frames = [self.frames[each] for each in self.stacks[stack]] if stack >= 0 else []
        return next((f for f in frames[::-1] if f.file >= 0 and self.files[f.file].is_user), None)
