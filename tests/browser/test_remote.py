"""What the page says about a logdir at a URL."""

from playwright.sync_api import expect

from tests.hosting.test_remote import without_packages
from tests.tensorboard_server import serve


def test_a_missing_driver_is_named_on_the_page(new_tab, tmp_path, cache):
    env = without_packages(tmp_path / "hidden", "s3fs", "boto3")
    with serve("s3://bucket/logs", cache=cache, env=env) as server:
        tab = new_tab().open(server.url, "empty")
        expect(tab.root).to_contain_text("pip install s3fs")
