"""What TensorBoard asks of a plugin."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from tensorboard.plugins import base_plugin

from tb_timeline_plugin.catalog.catalog import Catalog
from tb_timeline_plugin.catalog.files import is_url
from tb_timeline_plugin.catalog.logdirs import logdir_at, parse_logdir_spec
from tb_timeline_plugin.server.responses import application
from tb_timeline_plugin.server.routes import ROUTES
from tb_timeline_plugin.store.background import BackgroundStore


class TimelinePlugin(base_plugin.TBPlugin):  # type: ignore[misc]
    plugin_name = "timeline"

    def __init__(self, context: Any) -> None:
        spec = getattr(context.flags, "logdir_spec", "") or ""
        logdirs = [logdir_at(context.logdir)] if context.logdir else parse_logdir_spec(spec)
        import_module("numpy.ma")  # Or the first request to take a median would wait for it.
        self._store = BackgroundStore()
        self._catalog = Catalog(logdirs, on_first_find=self._store.warm_up)
        self._catalog.refresh()

    def frontend_metadata(self) -> Any:
        return base_plugin.FrontendMetadata(es_module_path="/index.js", tab_name="Timeline")

    def is_active(self) -> bool:
        """TensorBoard's tab bar waits for this. A scan's finds show at the next reload."""
        if self._catalog.has_entries():
            return True
        self._catalog.refresh()
        # The tab is where a missing driver or a refused listing is explained.
        return any(is_url(problem.path) for problem in self._catalog.problems)

    def get_plugin_apps(self) -> dict[str, Callable[..., Any]]:
        return {
            f"/{name}": application(route, self._catalog, self._store)
            for name, route in ROUTES.items()
        }
