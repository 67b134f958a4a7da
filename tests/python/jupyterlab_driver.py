"""Starts JupyterLab on loopback, and drives a notebook in it with Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

SECONDS = 120
# Chromium and JupyterLab each look for updates unless they are told not to.
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAB_FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def running(folder):
    """Yields a browser and the server's description. Every file of the server is under `folder`."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install chromium, or name it in the variable CHROMIUM"
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(folder / name) for name in homes}
    command = [sys.executable, "-m", "jupyterlab", *LAB_FLAGS, f"--ServerApp.root_dir={folder}"]
    with subprocess.Popen(command, env=environment) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
            expect.set_options(timeout=SECONDS * 1000)
            yield browser, description_of(server, folder / "JUPYTER_RUNTIME_DIR")
        finally:
            server.terminate()


def description_of(server, runtime):
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline and server.poll() is None:
        for file in runtime.glob("jpserver-*.json"):
            if (text := file.read_text()).rstrip().endswith("}"):
                return json.loads(text)
        time.sleep(0.1)
    raise AssertionError("JupyterLab did not start")


class Notebook:
    """An open notebook. It records every request that leaves the server, and every error in the page."""

    def __init__(self, browser, server):
        self.path = os.path.join(server["root_dir"], "trial.ipynb")
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), self.path
        )
        self.page = browser.new_page(viewport={"width": 1200, "height": 1000})
        self.page.set_default_timeout(SECONDS * 1000)
        self.foreign_requests = []
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.route(lambda url: not url.startswith(server["url"]), self.refuse)
        self.page.goto(f"{server['url']}doc/tree/trial.ipynb?token={server['token']}")
        self.page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel")

    def refuse(self, route):
        self.foreign_requests.append(route.request.url)
        route.abort()

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, a]) => { await jupyterapp.commands.execute(name, a) }", [name, arguments]
        )

    def run(self, code):
        """Runs `code` in the notebook's one cell, in place of what that showed before."""
        self.page.evaluate(
            "code => jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel.setSource(code)", code
        )
        self.command("notebook:run-cell")

    def ask(self, expression):
        """The `repr` of an expression, which the kernel evaluates outside any cell."""
        reply = self.page.evaluate(
            """async expression => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const request = kernel.requestExecute({ code: "", silent: true, user_expressions: { expression } });
                return (await request.done).content.user_expressions.expression;
            }""",
            expression,
        )
        assert reply["status"] == "ok", reply
        return reply["data"]["text/plain"]
