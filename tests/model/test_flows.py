"""Flow ends against brute force."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tb_timeline_plugin.formats.meanings import interpret_names
from tb_timeline_plugin.model.assembly import flows
from tb_timeline_plugin.model.assembly.assemble import assemble
from tb_timeline_plugin.model.assembly.draft import Draft, DraftTrack, Name
from tb_timeline_plugin.model.trace import Process

KEYS = st.sampled_from([0, 1, 256, 512, 2**63 + 256])
ENDS = st.lists(st.tuples(KEYS, st.integers(0, 6), st.booleans()), min_size=1, max_size=25)


@given(ENDS, st.sampled_from([2, 1000]))
def test_each_receiver_gets_the_latest_sender_before_it_or_else_the_first(ends, at_once):
    draft = Draft()
    track, table = draft.add_track(DraftTrack(Process("p", "host"), "t")), draft.add_flows()
    for row, (key, time, sends) in enumerate(ends):
        place = {"track": track, "start": time, "duration": 1, "args_start": 0, "args_length": 0}
        draft.events.add(name=draft.names[Name(str(row))], **place)
        table.on_events.add(key=key, row=row, sends=sends, receives=not sends)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flows, "_ENDS_AT_ONCE", at_once)
        trace = assemble(draft, "test", interpret_names(draft), lambda _: None)

    expected = []
    for row, (key, time, sends) in enumerate(ends):
        senders = sorted((at, each) for each, (k, at, s) in enumerate(ends) if s and k == key)
        if senders and not sends:
            earlier = [each for at, each in senders if at <= time]
            expected.append((earlier[-1] if earlier else senders[0][1], row))
    row_of = trace.slices.name
    found = zip(row_of[trace.flows.source], row_of[trace.flows.target], strict=True)
    assert sorted(found) == sorted(expected)
