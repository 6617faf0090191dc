import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.summary.writer.record_writer import RecordWriter

from tb_timeline_plugin.encoding.records import RecordFile, begins_with_record
from tb_timeline_plugin.model.notices import Notices

PAYLOADS = st.lists(st.binary(max_size=80), min_size=1, max_size=8)
SIZES = st.sampled_from([1, 40, 200, 1 << 20])


def framed(payloads):
    """By TensorBoard's own writer."""
    out = io.BytesIO()
    for payload in payloads:
        RecordWriter(out).write(payload)
    return out.getvalue()


def read(data, size):
    """({number: payload}, {notice: count}), which both ways of reading must agree on."""
    notices, walk_notices = Notices(), Notices()
    batches = RecordFile(io.BytesIO(data), "f", notices).batches(size)
    records = [record for batch in batches for record in zip(*batch, strict=True)]
    file = RecordFile(io.BytesIO(data), "f", walk_notices)
    walked = [(file.payload(span), span.number, span.start) for span in file.spans()]
    assert records == [record for record in walked if record[0] is not None]
    assert notices.as_list() == walk_notices.as_list()
    assert all(data.startswith(payload, start) for payload, _, start in records)
    return {n: payload for payload, n, _ in records}, {n.kind: n.count for n in notices.as_list()}


@given(PAYLOADS, SIZES)
def test_reads_what_tensorboard_writes(payloads, size):
    assert begins_with_record(framed(payloads))
    assert read(framed(payloads), size) == (dict(enumerate(payloads)), {})


@given(PAYLOADS, SIZES, st.data())
def test_a_cut_keeps_the_whole_records(payloads, size, data):
    ends = [len(framed(payloads[:count])) for count in range(len(payloads) + 1)]
    cut = data.draw(st.integers(0, ends[-1]))
    whole = {n: payload for n, payload in enumerate(payloads) if ends[n + 1] <= cut}
    assert read(framed(payloads)[:cut], size) == (whole, {} if cut in ends else {"truncated": 1})


@given(PAYLOADS, SIZES, st.data())
def test_a_changed_byte_loses_only_its_record(payloads, size, data):
    victim = data.draw(st.integers(0, len(payloads) - 1))
    within = data.draw(st.integers(0, len(payloads[victim]) + 15))
    damaged = bytearray(framed(payloads))
    damaged[len(framed(payloads[:victim])) + within] ^= 0x41
    rest = {n: payload for n, payload in enumerate(payloads) if n != victim}
    kind = "damaged_record" if within < 12 else "bad_checksum"
    assert read(bytes(damaged), size) == (rest, {kind: 1})


@pytest.mark.parametrize("length", [65_530, 65_537, 200_000])
def test_reading_goes_on_after_a_stretch_of_zeros(length):
    data = framed([b"a"]) + bytes(length) + framed([b"b"])
    assert read(data, 1 << 20) == ({0: b"a", 2: b"b"}, {"damaged_record": 1})


def test_spans_read_only_the_headers():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += size
            return super().read(size)

    file = Counting(framed([bytes(5_000)] * 3))
    assert [span.length for span in RecordFile(file, "f", Notices()).spans()] == [5_000] * 3
    assert file.total == 36


def test_other_files_do_not_begin_with_a_record():
    assert not any(map(begins_with_record, [b"", bytes(64), b'{"traceEvents": []}']))
