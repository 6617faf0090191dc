"""Timeline for TensorBoard.

TensorBoard imports this package as it starts, and exits if that fails. So the public names load on
first use, and not through `__lazy_modules__`, which Python 3.14 ignores.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tb_timeline_plugin.errors import ProfileError, UsageError

if TYPE_CHECKING:
    from tb_timeline_plugin.api.comparing import Comparison, compare, compare_runs
    from tb_timeline_plugin.api.profile import Profile, open_profile
    from tb_timeline_plugin.api.ranks import rank_report
    from tb_timeline_plugin.api.step_stats import generate_chrome_trace

_MODULES = {
    **dict.fromkeys(("Comparison", "compare", "compare_runs"), "comparing"),
    **dict.fromkeys(("Profile", "open_profile"), "profile"),
    "rank_report": "ranks",
    "generate_chrome_trace": "step_stats",
}

__all__ = [
    "Comparison",
    "Profile",
    "ProfileError",
    "UsageError",
    "compare",
    "compare_runs",
    "generate_chrome_trace",
    "open_profile",
    "rank_report",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_MODULES[name]}"), name)
