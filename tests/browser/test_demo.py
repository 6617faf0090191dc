from tests.support import COMMAND
from tests.tensorboard_server import run_server


def test_the_demo_opens_on_the_timeline_although_other_tabs_have_data(new_tab, cache):
    with run_server([*COMMAND, "demo"], cache) as server:
        timeline = new_tab()
        timeline.page.goto(server.url)
        timeline.wait_for_state("ready")
        assert timeline.linked("profile") in {each["id"] for each in server.profiles()}
        timeline.page.goto("about:blank")
