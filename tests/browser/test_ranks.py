from playwright.sync_api import expect

from tests.support import DEMO
from tests.tensorboard_server import serve


def test_the_straggler_is_named_compared_and_shown_beside_the_others(new_tab, cache):
    with serve(DEMO / "pytorch/straggler", cache=cache) as server:
        timeline = new_tab().open(server.url)
        expect(timeline.frame.get_by_text("2 profiles in 1 run")).to_be_visible()
        timeline.button("Ranks").click()
        expect(timeline.frame.get_by_role("heading")).to_have_text("The others wait for rank 1.")
        expect(timeline.frame.get_by_role("row").filter(has_text="straggler")).to_contain_text(
            "rank 1"
        )

        timeline.button("Compare rank 1 with rank 0").click()
        expect(timeline.button("Compare").first).to_have_attribute("aria-current", "page")
        expect(timeline.frame.get_by_text("load_batch").first).to_be_visible()

        timeline.button("Ranks").click()
        timeline.button("Show all on one timeline").click()
        timeline.wait_for_state("ready")
        for rank in range(2):
            expect(timeline.frame.get_by_text(f"rank {rank}: python")).to_be_attached()
        assert timeline.coloured_pixels() > 1000
        timeline.page.goto("about:blank")
