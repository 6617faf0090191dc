"""What stands between TensorBoard and the browser: a proxy, or JupyterLab. All on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from tests.tensorboard_server import TIMEOUT_S

_JUPYTER_CONFIG = {
    "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True},
    "IdentityProvider": {"token": "test"},
    "LabApp": {
        "open_browser": False,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
_LAB_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False}
}


@contextmanager
def stripping_proxy(target, prefix):
    """Gives its URL. Nothing answers outside the prefix."""
    route = {prefix: {"target": target, "remove_prefix": True}}
    server = make_server("127.0.0.1", 0, ProxyMiddleware(NotFound(), route), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}{prefix}"
    finally:
        server.shutdown()


def write_notebook(path, source):
    cell = {"cell_type": "code", "id": "a", "source": source, "metadata": {}, "outputs": []}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell | {"execution_count": None}], "metadata": {"kernelspec": kernel}}
    path.write_text(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}))


@contextmanager
def jupyter_lab(folder):
    """Gives its URL. It serves `folder`, and keeps all its state there."""
    config = folder / "config"
    config.mkdir()
    (config / "jupyter_server_config.json").write_text(json.dumps(_JUPYTER_CONFIG))
    for plugin, settings in _LAB_SETTINGS.items():
        path = config / "lab" / "user-settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    env = os.environ | dict.fromkeys(("TMPDIR", "IPYTHONDIR", "JUPYTER_DATA_DIR"), str(folder))
    env["JUPYTER_CONFIG_DIR"] = str(config)
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    log = folder / "log"
    with log.open("wb") as out:
        command = [sys.executable, "-m", "jupyterlab"]
        process = subprocess.Popen(command, stdout=out, stderr=out, env=env, cwd=folder)
    try:
        deadline = time.monotonic() + TIMEOUT_S
        while not (found := re.search(r"(http://127\.0\.0\.1:[1-9]\d*/)lab", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield found[1]
    finally:
        # `%tensorboard` leaves its server running when the kernel ends.
        started = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
        for each in started:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()
