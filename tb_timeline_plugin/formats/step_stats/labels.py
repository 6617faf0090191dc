"""What a node's name and label say."""

from functools import cache

from msgspec import Struct
from msgspec.json import encode

UNKNOWN_OP = "unknown"


class Call(Struct, gc=False):
    """Only strings, so that a hundred thousand of them do not wake the garbage collector."""

    name: str
    op: str
    joined_inputs: str = ""

    def inputs(self) -> list[str]:
        return self.joined_inputs.split(", ") if self.joined_inputs else []

    def as_json(self) -> bytes:
        """The arguments of an op in TensorFlow's timelines."""
        inputs = encode(self.joined_inputs)[1:-1].split(b", ") if self.joined_inputs else []
        return _template(len(inputs)) % (encode(self.name), encode(self.op), *inputs)


@cache
def _template(input_count: int) -> bytes:
    inputs = b"".join(b',"input%d":"%%b"' % position for position in range(input_count))
    return b'{"name":%b,"op":%b' + inputs + b"}"


def parse_node(name: str, label: str) -> Call:
    """The label reads `name = Op(input, input:1, ^control)`, perhaps after a note on memory."""
    if name == "RecvTensor":
        return Call(name, name)
    head, _, inputs = label.rpartition(")")[0].rpartition("(")
    _, equals, op = head.rpartition(" = ")
    if not equals:
        return Call(name, UNKNOWN_OP)
    return Call(name, op, inputs)


def parse_kernel(name: str, label: str) -> Call:
    """A GPU lists `node:Op`, as the name or between `@@` and `#` in the label, or a C++ name."""
    start, end = label.find("@@") + 2, label.find("#")
    if 2 <= start < end:
        name = label[start:end]
    node, colon, rest = name.partition(":")
    if not colon or rest.startswith(":"):
        return Call(name, UNKNOWN_OP)
    return Call(node, rest.partition(":")[0])
