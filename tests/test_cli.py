import csv
import io
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from tb_timeline_plugin import open_profile
from tests.support import COMMAND, DEMO, run, run_json, span, step, write_trace
from tests.tensorboard_server import run_server

RUN = DEMO / "pytorch/baseline"


def test_commands_print_what_python_returns():
    profile = open_profile(RUN)
    assert run_json("info", RUN) == profile.info()
    assert run_json("steps", RUN) == profile.steps()
    assert run_json("ops", RUN, "--step", 4) == profile.ops(step=4)


def test_list_gives_paths_that_open():
    (row,) = run_json("list", RUN)
    assert row.keys() == {"id", "run", "name", "format", "path"}
    assert run_json("info", row["path"])["format"] == row["format"] == "chrome"


def test_tables_have_units(tmp_path):
    path = write_trace(tmp_path / "t.json", [step(7, 0, 1500), span("op", 1, 0.25)])
    assert run("steps", path).stdout.splitlines()[1].split()[:5] == ["7", "0", "ns", "1.50", "ms"]
    assert "250 ns" in run("ops", path).stdout
    assert "1.50 ms" in run("info", path).stdout


def test_names_stay_text_in_the_terminal_and_in_csv(tmp_path):
    names = ["=1+1", "[red]x", "\x1b[2Jwiped", 'a,"b"\nc']
    path = write_trace(tmp_path / "t.json", [span(n, 10 * i, 9 - i) for i, n in enumerate(names)])
    table = run("ops", path).stdout
    assert ("[red]x" in table, r"\x1b[2Jwiped" in table, "\x1b" in table) == (True, True, False)
    rows = list(csv.DictReader(io.StringIO(run("ops", path, "--csv").stdout)))
    assert [row["name"] for row in rows] == ["'=1+1", "[red]x", r"\x1b[2Jwiped", r'a,"b"\nc']
    assert [row["name"] for row in run_json("ops", path)] == names


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("info", "missing.json"), "missing.json: No such file"),
        (("list", "nowhere"), "nowhere: No such file"),
        (("info", "."), ".: it holds no profile"),
        (("steps", DEMO / "pytorch"), "slow-loader"),
        (("ops", RUN, "--step", 999), "no step 999"),
        (("ops", RUN, "--json", "--csv"), "choose one"),
        (("ops", RUN, "--bogus"), "--bogus"),
        (("compare", RUN), "Missing argument"),
    ],
)
def test_errors_are_one_line_and_exit_with_2(arguments, cause, tmp_path):
    result = run(*arguments, status=2, cwd=tmp_path)
    assert (cause in result.stderr, result.stderr.count("\n"), result.stdout) == (True, 1, "")


def test_help_and_the_loader_import_nothing_heavy():
    code = (
        "import sys, tb_timeline_plugin.cli.main, tb_timeline_plugin.server.loader;"
        "print({'numpy', 'msgspec', 'google.protobuf', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_demo_is_small_anonymous_and_opens(cache):
    files = [path for path in DEMO.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 2_000_000
    assert not [
        p for p in files for folder in (b"/tmp/", b"/home/", b"/root/") if folder in p.read_bytes()
    ]
    with run_server([*COMMAND, "demo"], cache) as server:
        profiles = server.profiles()
        assert {"pytorch/baseline", "pytorch/slow-loader"} <= {each["run"] for each in profiles}
        assert all(server.get("overview", profile=each["id"])["slices"] for each in profiles)


def test_the_other_tables_are_methods_too():
    dump = DEMO / "nan-hunt/broken"
    assert run_json("memory", RUN) == open_profile(RUN).memory()
    assert run_json("numerics", dump) == open_profile(dump).numerics()
    assert {row["idle_us"] for row in open_profile(dump).steps(detail=True)} == {None}


def test_a_closed_pipe_keeps_the_gates_status_and_a_full_disk_is_an_error():
    command = [*COMMAND, "compare", RUN, RUN, "--fail-over", "5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)


def assert_one_line_error(result, cause):
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert cause in result.stderr


def run_with_setup(setup, *arguments, **options):
    """Run `tb-timeline` after the statements in `setup`."""
    command = [*COMMAND[:-1], f"{setup}\n{COMMAND[-1]}", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)


@pytest.mark.parametrize("variables", [{}, {"TB_TIMELINE_CACHE": "~/cache"}])
def test_missing_home_is_one_line_error(variables, tmp_path):
    removed = ("HOME", "XDG_CACHE_HOME", "TB_TIMELINE_CACHE")
    env = {name: value for name, value in os.environ.items() if name not in removed} | variables
    # As in a container whose user id has no entry in /etc/passwd.
    setup = "import pwd; pwd.getpwuid = lambda uid: {}[uid]"
    assert_one_line_error(run_with_setup(setup, "info", RUN, env=env, cwd=tmp_path), "set HOME")
    assert list(tmp_path.iterdir()) == []


def test_ascii_terminal_is_one_line_error():
    open_profile(RUN)
    controller, terminal = pty.openpty()
    with os.fdopen(controller), os.fdopen(terminal):
        env = os.environ | {"PYTHONIOENCODING": "ascii"}
        result = run_with_setup("", "steps", RUN, stdout=terminal, env=env)
    assert_one_line_error(result, "ascii encoding")


def test_closed_stdout_is_one_line_error():
    result = run_with_setup("", "info", RUN, preexec_fn=lambda: os.close(1))
    assert_one_line_error(result, "standard output is closed")


@pytest.mark.parametrize(
    "break_stderr",
    [lambda: os.close(2), lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 2)],
    ids=["closed", "full"],
)
def test_unwritable_stderr_changes_neither_output_nor_status(break_stderr, tmp_path):
    path = write_trace(tmp_path / "t.json", [span("op", 0, 1)])  # It has no steps, so it warns.
    assert run_json("ops", path, preexec_fn=break_stderr) == open_profile(path).ops()
    assert run("ops", "missing.json", status=2, preexec_fn=break_stderr).stdout == ""


def test_internal_error_is_one_line_error():
    setup = "from tb_timeline_plugin import Profile; Profile.info = lambda _: 1 / 0"
    assert_one_line_error(run_with_setup(setup, "info", RUN), "internal error ZeroDivisionError")


def test_first_conversion_prints_no_warning(tmp_path):
    env = os.environ | {"TB_TIMELINE_CACHE": str(tmp_path), "PYTHONWARNINGS": "default"}
    assert run("steps", RUN, env=env).stderr == ""
