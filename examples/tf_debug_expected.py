"""Prints what TensorFlow's own reader finds in each dump under a folder, for the tests."""

import json
import sys
from pathlib import Path
from typing import Any

from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader


def read(folder: Path) -> dict[str, Any]:
    with debug_events_reader.DebugDataReader(str(folder)) as reader:
        reader.update()
        traces, executions = reader.graph_execution_traces(), reader.executions()
        # A monitor that is there during update() deadlocks on full tensors.
        monitor = debug_events_monitors.InfNanMonitor(reader)
        for index, trace in enumerate(traces):
            monitor.on_graph_execution_trace(index, trace)
        for index, execution in enumerate(executions):
            monitor.on_execution(index, execution)
        alerts = sorted(monitor.alerts(), key=lambda alert: alert.wall_time)
        return {
            "executions": len(executions),
            "graph_traces": len(traces),
            "tensors": len(traces) + sum(each.num_outputs for each in executions),
            "bad": [describe(reader, traces, executions, alert) for alert in alerts],
        }


def describe(reader: Any, traces: list, executions: list, alert: Any) -> dict[str, Any]:
    if (index := alert.execution_index) is not None:
        name, (_, stack) = None, reader.read_execution_stack_trace(executions[index])
    else:
        index = alert.graph_execution_trace_index
        name = traces[index].op_name
        creation = reader.graph_by_id(traces[index].graph_id).get_op_creation_digest(name)
        _, stack = reader.read_graph_op_creation_stack_trace(creation)
    file, line, _ = [frame for frame in stack if "site-packages" not in frame[0]][-1]
    counts = {key: getattr(alert, f"num_{key}") for key in ("neg_inf", "pos_inf", "nan")}
    place = {"index": index, "slot": alert.output_slot, "file": file, "line": line}
    return {"op_name": name, "op_type": alert.op_type, "size": alert.size} | place | counts


if __name__ == "__main__":
    dumps = {folder.name: read(folder) for folder in sorted(Path(sys.argv[1]).iterdir())}
    print(json.dumps(dumps, default=int))
