"""The command that compares a capture's ranks."""

__lazy_modules__ = ["tb_timeline_plugin.api.ranks"]

from tb_timeline_plugin.api.ranks import rank_report
from tb_timeline_plugin.cli.options import AsCsv, AsJson, ProfilePath
from tb_timeline_plugin.cli.output import print_json, print_rows, progress_bar, warn
from tb_timeline_plugin.spreadsheet import without_controls

_COLUMNS = ("rank", "host", "step_us", "communication_us", "exposed_us", "waiting_us", "last_in")


def ranks(path: ProfilePath, json: AsJson = False, csv: AsCsv = False) -> None:
    """Show each rank's step time and communication, and name the straggler."""
    with progress_bar() as report:
        table = rank_report(path, report)
    for failure in table["failed"]:
        warn(f"note: {failure['rank']} is left out: {failure['error']}")
    if json and not csv:
        print_json(table)
        return
    if not csv:
        print(without_controls(table["verdict"]), end="\n\n")
    print_rows(_COLUMNS, table["ranks"], json, csv)
