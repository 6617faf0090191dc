"""The entry point. An error while importing this would stop all of TensorBoard."""

from typing import Any

from tensorboard.plugins import base_plugin


class TimelineLoader(base_plugin.TBLoader):  # type: ignore[misc]
    def load(self, context: Any) -> Any:
        from tb_timeline_plugin.server.plugin import TimelinePlugin

        return TimelinePlugin(context)
