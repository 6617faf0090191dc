"""Installs the package as users do, in new environments outside the checkout, and opens the tab."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tb_timeline_plugin import open_profile
from tests.support import DEMO, span, write_trace
from tests.tensorboard_server import run_server

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
# Warnings from pip, the build tools and TensorFlow are not this project's.
CLEAN_OVERRIDES = {"PYTHONPATH": "", "PYTHONWARNINGS": ""}
CLEAN_ENV = os.environ | CLEAN_OVERRIDES
# TensorFlow 2.22 has no build for Python 3.15, and fails to import with NumPy 2.6.
TENSORFLOW_PYTHON, TENSORFLOW_PACKAGES = "python3.14", ["tensorflow-cpu==2.22.*", "numpy<2.6"]


def call(*command, **options):
    options.setdefault("env", CLEAN_ENV)
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, without anything built."""
    copy = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        call("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from a source archive, so that is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def path_without_node(folder):
    folder.mkdir()
    for tool in ("git", "git-upload-pack", "sh", "env", "uname"):
        if found := shutil.which(tool):
            (folder / tool).symlink_to(found)
    return str(folder)


def test_the_wheel_is_pure_and_carries_only_the_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert wheel.name.endswith("py3-none-any.whl")
    assert "tb_timeline_plugin/static/index.js" in names
    assert all(name.startswith("tb_timeline_plugin") for name in names)


def install_packages(environment, *packages):
    """Install with uv, which takes seconds, at the pinned versions of all but NumPy."""
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    constraints = environment / "constraints.txt"
    constraints.write_text("\n".join(line for line in lines if not line.startswith("numpy==")))
    options = ["--python", environment / "bin/python", "--constraint", constraints]
    call(sys.executable, "-m", "uv", "pip", "install", *options, *packages)


def test_install_from_git_url_without_node_works(repository, tmp_path, new_tab):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    pip = [tmp_path / "env/bin/python", "-m", "pip", "install", "--no-compile"]
    pip += [f"--{kind}={ROOT / 'constraints.txt'}" for kind in ("constraint", "build-constraint")]
    env = CLEAN_ENV | {"PATH": path_without_node(tmp_path / "path")}
    call(*pip, f"git+{repository.as_uri()}", env=env)
    assert not list(tmp_path.glob("env/lib/*/site-packages/tensorflow*"))
    check_installed_plugin(tmp_path, new_tab)


def test_install_of_wheel_beside_tensorflow_works(wheel, tmp_path, new_tab):
    if not shutil.which(TENSORFLOW_PYTHON):
        pytest.skip(f"{TENSORFLOW_PYTHON} is not on the PATH")
    environment = tmp_path / "env"
    call(TENSORFLOW_PYTHON, "-m", "venv", "--without-pip", environment)
    install_packages(environment, *TENSORFLOW_PACKAGES)
    install_packages(environment, wheel)
    # TensorBoard starts even if TensorFlow fails to import, so that is checked here.
    script = "import sys, tensorflow; from tb_timeline_plugin import open_profile\n"
    script += "print(len(open_profile(sys.argv[1]).steps()))"
    run = DEMO / "tensorflow/baseline"
    env = CLEAN_ENV | {"TB_TIMELINE_CACHE": str(tmp_path / "cache")}
    step_count = call(environment / "bin/python", "-c", script, run, cwd=tmp_path, env=env)
    assert int(step_count) == len(open_profile(run).steps())
    check_installed_plugin(tmp_path, new_tab)
    shutil.rmtree(environment)


def check_installed_plugin(tmp_path, new_tab):
    tools = tmp_path / "env/bin"
    logdir = tmp_path / "logs"
    (demo,) = tmp_path.glob("env/lib/*/site-packages/tb_timeline_plugin/demo")
    shutil.copytree(demo, logdir)
    events = [span("forward", 0, 400, batch="sixteen"), span("backward", 400, 600)]
    write_trace(logdir / "newest.json", events)
    command = [tools / "tensorboard", "--logdir", logdir, "--host", "127.0.0.1"]
    with run_server(command, tmp_path / "cache", CLEAN_OVERRIDES) as server:
        timeline = new_tab().open(server.url)
        assert timeline.coloured_pixels() > 1000
        timeline.hover("Thread 1", 200)
        timeline.wheel(0, -120, holding="Control")
        timeline.wait_until(lambda: timeline.span() < 950)
        timeline.click("Thread 1", 200)
        expect(timeline.fact("batch")).to_have_text("sixteen")
        timeline.page.goto("about:blank")
        for profile in server.profiles():
            assert server.get("slices", profile=profile["id"])["slices"]["id"]
            assert server.get("slice", profile=profile["id"], id=0)["name"]
