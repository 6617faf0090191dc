"""Columns that are only as wide as their numbers need."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin.model.assembly.table import Natural, Table
from tests.support import arguments_of, notices_of, open_events, ops_of, span

NEAR_A_LIMIT = st.builds(
    lambda bits, by: 2**bits + by, st.sampled_from([1, 8, 16, 32, 62]), st.integers(-2, 1)
)


@given(st.lists(st.lists(NEAR_A_LIMIT, max_size=3), max_size=6))
def test_a_natural_column_keeps_every_number(batches):
    table = Table(number=Natural)
    for batch in batches:
        table.add(number=np.array(batch, np.int64))
    numbers = [number for batch in batches for number in batch]
    assert table["number"].tolist() == numbers
    sizes = [size for size in (1, 2, 4, 8) if max(numbers, default=0) < 256**size]
    assert table["number"].itemsize == sizes[0]


@pytest.mark.parametrize("count", [255, 256, 257])
def test_tracks_names_and_arguments_around_the_limit_of_a_byte(count):
    text = "x" * (count - len('{"note": ""}'))
    events = [span(f"op{index}", index, 1, tid=index, note=text) for index in range(count)]
    profile = open_events([*events, span("op0", 5, -1, tid=0)])
    assert ops_of(profile) == {f"op{index}": (1, 1, 1) for index in range(count)}
    assert arguments_of(profile, f"op{count - 1}") == [{"note": text}]
    assert notices_of(profile) == {"stray_events": 1}
    assert len(profile.trace.tracks) == count + 1
