"""Names the usual ways in which a file stops being a profile."""

from tb_timeline_plugin.encoding.framing import Buffer
from tb_timeline_plugin.errors import ProfileError

HEAD_BYTES = 1 << 12

_REWRITE_HEAD_BYTES = 1 << 16
_REPLACEMENT_CHARACTER = "\ufffd".encode()
_SIGNATURES = {
    b"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    b"PK\x03\x04": "it is a zip archive; unpack it first",
    b"\xff\xfe": "it was saved as UTF-16 text; save it as UTF-8, or copy the original as binary",
    b"\xfe\xff": "it was saved as UTF-16 text; save it as UTF-8, or copy the original as binary",
    b"planes {": "it is an XSpace in protobuf's text format; Timeline reads the binary original",
    b"<": "it is an HTML or XML page, perhaps from a failed download",
}


def wrong_file_cause(head: bytes) -> str | None:
    """Why a file that begins like this is no profile of any format."""
    if not head:
        return "the file is empty"
    if not head.strip(b"\0"):
        return "the file holds only zero bytes"
    return next((cause for start, cause in _SIGNATURES.items() if head.startswith(start)), None)


def refuse_text_rewrite(data: Buffer) -> None:
    """A text conversion leaves valid UTF-8, with U+FFFD for most bytes above 127."""
    head = data[:_REWRITE_HEAD_BYTES]
    replaced = head.count(_REPLACEMENT_CHARACTER)
    if replaced and head.decode(errors="replace").count("\ufffd") <= replaced + 1:
        raise ProfileError(
            "it was rewritten as UTF-8 text, which destroys binary data; "
            "copy the original again in binary mode"
        )
