"""JupyterLab, in a real browser."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from support import edited, write


@contextmanager
def opened(page, folder, home):
    """The folder's neuron.ipynb, on a server of its own."""
    # With every cell in the page, and no news from the internet.
    overrides = {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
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
        cwd=folder,
        env=os.environ | folders | {"JUPYTER_TOKEN": secrets.token_hex()},
    ) as server:
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(next(home.glob("jpserver-*.json")).read_text())
            page.goto(f"{info['url']}lab/tree/neuron.ipynb?reset&token={info['token']}")
            expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()
            expect(page.locator("#jupyterlab-splash")).to_have_count(0)
            yield
        finally:
            server.terminate()


@pytest.fixture
def untouched(page, dist, tmp_path):
    files = {"neuron.ipynb": (dist / "neuron" / "neuron.ipynb").read_bytes()}
    with opened(page, write(tmp_path / "work", files), tmp_path / "home"):
        yield


def run_all_above(page, text):
    cell_with(page, text).locator(".jp-InputPrompt").click()
    page.get_by_role("menuitem", name="Run").click()
    page.get_by_text("Run All Above Selected Cell", exact=True).click()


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


def test_a_student_mends_an_answer_and_moves_a_slider(page, untouched):
    expect(page.locator(".jp-CodeCell").first.locator(".jp-InputPlaceholder")).to_be_visible()
    run_all_above(page, "def initialization")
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


def test_a_student_saves_comes_back_and_carries_on(page, solution, tmp_path):
    unanswered = edited(solution, "def predict(X, W, b):\n    ...")
    folder, check = (
        write(tmp_path / "work", {"neuron.ipynb": unanswered}),
        'grader.check("predict")',
    )
    answer = "def predict(X, W, b):\n    return model(X, W, b) >= 0.5  # mine"
    with opened(page, folder, tmp_path / "first day"):
        run_cell(page, "def predict", answer)
        with page.expect_response(lambda r: r.request.method == "PUT" and "contents" in r.url):
            page.keyboard.press("ControlOrMeta+s")
        page.goto("about:blank")
    with opened(page, folder, tmp_path / "second day"):
        expect(cell_with(page, "def predict")).to_contain_text("# mine")
        output = run_cell(page, check).locator(".jp-OutputArea")
        expect(output).to_contain_text("NameError? Run the cells above first")
        page.locator(".jp-CodeCell").first.locator(
            ".jp-InputPlaceholder .jp-Placeholder-prompt"
        ).click()
        page.keyboard.press("Shift+Enter")
        run_cell(page, "def predict")
        run_cell(page, check)
        expect(output).to_contain_text("model has not been run since the kernel started")
        run_all_above(page, check)
        run_cell(page, check)
        expect(output).to_contain_text("The public check passed")
