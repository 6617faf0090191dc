"""Message classes for the schemas in protos/.

They live in private pools, because TensorFlow and XProf claim the default one.
"""

from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto


@cache
def _build_pool(shallow: bool) -> Any:
    descriptors = files("tb_timeline_plugin.encoding").joinpath("protos.binpb").read_bytes()
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors).file:
        for message in file.message_type if shallow else ():
            for field in message.field:
                if field.type in (_Field.TYPE_MESSAGE, _Field.TYPE_STRING):
                    field.type = _Field.TYPE_BYTES
                    field.ClearField("type_name")
        pool.AddSerializedFile(file.SerializeToString())
    return pool


@cache
def message_class(name: str, shallow: bool = False) -> Any:
    """A shallow class leaves its strings and inner messages as bytes, for the column decoder."""
    descriptor = _build_pool(shallow).FindMessageTypeByName(f"tb_timeline.{name}")
    return message_factory.GetMessageClass(descriptor)
