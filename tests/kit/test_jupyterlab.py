"""JupyterLab, in a real browser."""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from support import unzip, write


@pytest.fixture
def notebook_url(dist, tmp_path):
    """JupyterLab, serving an unpacked student.zip."""
    # With every cell in the page, and no news from the internet.
    overrides = {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    home = tmp_path / "home"
    for name, values in overrides.items():
        write(
            home, {f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings": json.dumps(values)}
        )
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(home))
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=unzip(dist / "neuron" / "student.zip", tmp_path / "kit"),
        env=os.environ | folders | {"JUPYTER_TOKEN": secrets.token_hex()},
    ) as server:
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(next(home.glob("jpserver-*.json")).read_text())
            yield f"{info['url']}lab/tree/neuron.ipynb?token={info['token']}"
        finally:
            server.terminate()


def cell_with(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first


def run_cell(page, text, typed=None):
    cell = cell_with(page, text)
    prompt = cell.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    cell.locator(".cm-line").first.click(position={"x": 5, "y": 5})
    expect(cell.locator(".cm-content")).to_be_focused()
    if typed:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(typed)
    page.keyboard.press("Shift+Enter")
    expect(prompt).not_to_have_text(before)
    expect(prompt).not_to_contain_text("*")
    return cell


def test_a_student_mends_an_answer_and_moves_a_slider(page, notebook_url):
    page.goto(notebook_url)
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    run_cell(page, "open_lab")
    answer = "def model(X, W, b):\n    return 1 / (1 + np.exp(-(X * W + b)))"
    run_cell(page, "def model", answer)
    message = run_cell(page, 'grader.check("model")').locator(".neuronlab-message")
    expect(message).to_contain_text("you wrote * between X and W")

    run_cell(page, "def model", answer.replace("*", "@"))
    run_cell(page, 'grader.check("model")')
    expect(message).to_contain_text("The public check passed")

    explorer = run_cell(page, "plots.explore_gates()")
    picture = explorer.locator(".jp-RenderedImage img")
    before = picture.get_attribute("src")
    w0 = explorer.locator(".widget-slider", has_text="w0")
    w0.locator(".noUi-base").click(position={"x": 25, "y": 2})
    expect(w0.locator(".widget-readout")).not_to_have_text("0.30")
    expect(picture).not_to_have_attribute("src", before)
