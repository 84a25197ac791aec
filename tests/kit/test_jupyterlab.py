"""JupyterLab and the reports, in a real browser."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from support import edited, grade_class, unavailable, unzip, write

expect.set_options(timeout=90_000)


@pytest.fixture
def page():
    browsers = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    if not (program := next(filter(None, browsers), None)):
        unavailable("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1100, "height": 900})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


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
    picture = explorer.locator("img.widget-image")
    before = picture.get_attribute("src")
    w0 = explorer.locator(".widget-slider", has_text="w0")
    w0.locator(".noUi-base").click(position={"x": 25, "y": 2})
    expect(w0.locator(".widget-readout")).not_to_have_text("0.30")
    expect(picture).not_to_have_attribute("src", before)


def test_the_reports_work_offline_and_keep_text_as_text(page, solution, tmp_path):
    name = '<img src=x> "Ω" #1?'
    summed = "def gradients(A, X, y):\n    return X.T @ (A - y), np.sum(A - y)"
    raising = "def cost(A, y):\n    raise ValueError('<script>document.title = 1</script>')"
    files = {
        f"{name}.ipynb": edited(solution, summed, raising, 'xor_explanation = "<i>because</i>"'),
        "b.ipynb": edited(solution, summed),
        "c.ipynb": solution,
        "d.ipynb": solution[:99],
    }
    grade_class(tmp_path, files)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out" / "index.html").as_uri())
    expect(page.locator("#questions tr", has_text="(gradients)")).to_contain_text("33%")
    expect(page.locator(".histogram > div").last).to_have_text("1 90–100%", use_inner_text=True)
    expect(page.locator("#undiagnosed")).to_contain_text("1 × cost")
    expect(page.locator("#person")).to_contain_text("d.ipynb is cut off")
    expect(page.locator("#everyone")).to_contain_text("<i>because</i>")
    expect(page.locator("img, script, i")).to_have_count(0)

    page.get_by_text("2 × grad-no-mean").click()
    page.locator("#mistakes").get_by_role("link", name=name).click()
    expect(page.locator("#gradients")).to_contain_text("It looks as if you summed")
    expect(page.locator("#cost")).to_contain_text("<script>document.title = 1</script>")
    expect(page.locator("img, script, i")).to_have_count(0)
    assert len(requests) == 2
