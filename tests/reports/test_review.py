"""The review page: the real command on a loopback port, and a real browser."""

import csv
import fcntl
import html
import http.client
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from support import (
    COMMAND,
    ROOT,
    edited,
    grade_class,
    neuronlab,
    once,
    text_cell,
    with_explanation,
    write,
)

SUMMED = "def gradients(A, X, y):\n    error = A - y\n    return X.T @ error, np.sum(error)"
ANN, BOB, CY, DEE = (
    f"{name}_{n}_5{n}_neuron.ipynb" for n, name in enumerate(["ann", "bob", "cy", "dee"], 101)
)
HOSTILE = "<img src=x onerror=alert(1)> no line will do https://example.com/" + "a" * 300


def explaining(notebook, text):
    return with_explanation(notebook, text_cell(f"**Your answer (xor_explanation):**\n\n{text}"))


@pytest.fixture
def course(shared, solution, tmp_path):
    files = {
        ANN: explaining(edited(solution, SUMMED), HOSTILE),
        BOB: explaining(edited(solution, SUMMED), "It needs more steps."),
        CY: edited(solution, SUMMED.replace("error", "e")),
        DEE: solution[:99],
    }
    files[CY] = explaining(files[CY], "")
    settings = "[points.neuron]\nxor_explanation = 2\n"
    graded = once(shared / "to-review", lambda f: grade_class(f, files, settings=settings))
    return shutil.copytree(graded, tmp_path / "course")


@contextmanager
def reviewing(course, *options, exit_code=0, env=None):
    command, output = [COMMAND, "review", "out", *options], subprocess.PIPE
    with subprocess.Popen(command, cwd=course, env=env, stdout=output, text=True) as server:
        try:
            yield Client(server.stdout.readline().split()[-1], server.pid)
        finally:
            server.terminate()
            server.communicate()  # until all that it started has ended too
    assert server.returncode == exit_code


class Client:
    def __init__(self, address, pid):
        self.address, self.url, self.pid = address, urlsplit(address), pid

    def ask(self, path, form=None, headers=()):
        connection = http.client.HTTPConnection(self.url.netloc)
        sent = {"Origin": f"http://{self.url.netloc}"} if form else {}
        sent |= {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        path = path if path.startswith("/") else self.url.path + path
        sent = {name: value for name, value in sent.items() if value}
        connection.request("POST" if form else "GET", path, form and urlencode(form), sent)
        response = connection.getresponse()
        response.text = html.unescape(response.read().decode())
        connection.close()
        return response

    def form(self, points):
        """The first written answer's address, and its form filled in."""
        path = re.search(r'href="(task\?key=answer[^"]*)"', self.ask("").text)[1]
        seal = re.search(r'name="seal" value="(\w+)"', self.ask(path).text)[1]
        return path, {"seal": seal, "points-xor_explanation": points, "comment-xor_explanation": ""}


def rows(course, sheet, key):
    with (course / "out" / sheet).open(encoding="utf-8-sig") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def folder_of(course, id):
    return course / "out" / rows(course, "gradebook.csv", "id")[id]["submission"]


def regrade(course):
    neuronlab("grade", "neuron", "class", "--out", "out", cwd=course)


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def test_marks_typed_by_keyboard_outlast_a_restart_and_a_regrade(page, course):
    def enter(keys=""):
        page.wait_for_function("document.activeElement !== document.body")
        for number, field in enumerate(keys.split("\t")):
            if number:
                page.keyboard.press("Tab")
            page.keyboard.type(field)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    with reviewing(course) as site:
        page.goto(site.address)
        expect(page.locator("#left")).to_contain_text("3 left")
        enter()
        expect(page.locator("blockquote")).to_have_text(HOSTILE)
        expect(page.locator("aside")).to_contain_text("Half for the cause")
        expect(page.locator("img")).to_have_count(0)
        assert fits_a_phone(page)
        enter("3\tName a <remedy>.")
        expect(page.get_by_role("alert")).to_contain_text("too many points")
        enter("1,5")
        expect(page.locator("#left")).to_contain_text("1 of 2 left")
        enter("0")
        enter()
        expect(page.locator(".problem")).to_contain_text("cut off")
        assert fits_a_phone(page)
        enter()
        expect(page.locator("#left")).to_contain_text("Nothing is left")
        enter()
        expect(page.locator("h1")).to_contain_text("3 × grad-no-mean")
        expect(page.locator("mark").first).to_contain_text("error")
        assert fits_a_phone(page)
        group = page.url
        page.get_by_role("link", name="cy").press("Enter")
        expect(page.locator("h1")).not_to_contain_text("×")
        page.wait_for_load_state()
        enter("1")
        assert page.url == group
        enter("2.5\tDivide by m.")
    assert rows(course, "gradebook.csv", "id")["101"]["gradients"] == "2.5"

    with reviewing(course) as site:
        regrade(course)
        page.goto(site.address)
        expect(page.locator("#left")).to_contain_text("Nothing is left")
    book, canvas = rows(course, "gradebook.csv", "id"), rows(course, "canvas.csv", "ID")
    ids = ["101", "102", "103"]
    assert [book[id]["gradients"] for id in ids] == ["2.5", "2.5", "1"]
    assert [book[id]["xor_explanation"] for id in ids[:2]] == ["1.5", "0"]
    assert [canvas[id]["neuron"] for id in ids] == ["30", "28.5", "27"]
    page.goto((folder_of(course, "101") / "feedback.html").as_uri())
    expect(page.locator("#gradients")).to_contain_text("Divide by m.")
    expect(page.locator("#xor_explanation")).to_contain_text("Name a <remedy>.")
    expect(page.locator("#xor_explanation")).to_contain_text("1.5 / 2")
    assert fits_a_phone(page)


@pytest.mark.skipif(sys.platform != "linux", reason="its browser is started by xdg-open")
@pytest.mark.parametrize("options", [["--open"], ["--no-open"], []])
def test_off_a_terminal_a_browser_opens_only_if_asked(course, options):
    opener = write(course / "bin", {"xdg-open": '#!/bin/sh\necho "$1" > opened\n'}) / "xdg-open"
    opener.chmod(0o755)
    with reviewing(course, *options, env=os.environ | {"PATH": str(opener.parent)}) as site:
        assert site.ask("").status == 200
    opened = [path.read_text().strip() for path in course.glob("opened")]
    assert opened == ([site.address] if "--open" in options else [])


def test_only_its_own_pages_are_answered(course):
    with reviewing(course) as site:
        sockets = psutil.Process(site.pid).net_connections()
        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
        path, form = site.form("2")
        refused = [
            site.ask("/"),
            site.ask("/%C3%A9/"),
            site.ask(f"{site.url.path[:-2]}/{path}", form),
            site.ask("", headers={"Host": f"other.example:{site.url.port}"}),
            site.ask("", headers={"Sec-Fetch-Site": "cross-site"}),
            site.ask("", headers={"Sec-Fetch-Site": "same-site"}),
            *(
                site.ask(path, form, {"Origin": origin})
                for origin in ["", "null", "http://other.example", "http://127.0.0.1:1"]
            ),
        ]
        assert {one.status for one in refused} <= {400, 403}
        assert not any("ann" in one.text or site.url.path in one.text for one in refused)
        assert not (course / "out" / "marks.csv").exists()
        saved = site.ask(path, form)
        assert saved.status == 303 and not saved.getheader("Set-Cookie")
        assert "frame-ancestors 'none'" in site.ask("").getheader("Content-Security-Policy")


@pytest.mark.slow
def test_a_mark_is_never_given_to_work_that_nobody_saw(course, solution):
    def replace_answer(text):
        (course / "class" / ANN).write_bytes(explaining(solution, text))
        regrade(course)

    with reviewing(course) as site:
        path, form = site.form("2")
        replace_answer("A second thought.")
        stale = site.ask(path, form)
        assert stale.status == 409 and "A second thought." in stale.text
        with (course / "out" / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            assert "Another run is writing" in site.ask(*site.form("2")).text
        assert not (course / "out" / "marks.csv").exists()
        assert site.ask(*site.form("2")).status == 303
        replace_answer("A third thought.")
        assert "Marks to give again" in site.ask("").text
        assert "An earlier answer was given 2" in site.ask(path).text
        assert site.ask(*site.form("2")).status == 303
        assert "Marks to give again" not in site.ask("").text
    assert rows(course, "gradebook.csv", "id")["101"]["total"] == "32"


def test_a_spreadsheets_edits_are_picked_up_and_a_bad_row_is_named(course):
    marks, ann = course / "out" / "marks.csv", folder_of(course, "101").name
    with reviewing(course) as site:
        path, form = site.form("2")
        marks.write_text(bad := f"submission;question;points\n{ann};xor_explanation;9\n")
        assert "line 2: 9 is too many" in site.ask("").text
        assert site.ask(path, form).status == 409 and marks.read_text() == bad
        marks.write_text(bad.replace(";9", ";0,5"))
        assert "2 left" in site.ask("").text
        assert site.ask(path, form).status == 409
        for _ in range(900):  # the sheets follow while it is still running
            if mark := rows(course, "gradebook.csv", "id")["101"]["xor_explanation"]:
                break
            time.sleep(0.1)
        assert mark == "0.5"
    with reviewing(course, exit_code=1):
        marks.write_text(bad)


def test_a_folder_from_the_first_release_shows_its_feedback_and_takes_marks(tmp_path):
    shutil.copytree(ROOT / "tests/released/0.1.0/results/canvas", tmp_path / "out")
    with reviewing(tmp_path) as site:
        paths = re.findall(r'href="(task\?[^"]*)"', site.ask("").text)
        assert {site.ask(path).status for path in paths} == {200}
        path = next(path for path in paths if "key=group" in path)
        group = site.ask(path).text
        assert "No code is stored" in group
        fields = dict(re.findall(r'name="(seal|for)" value="([^"]*)"', group))
        question = re.search(r'name="points-(\w+)"', group)[1]
        form = fields | {f"points-{question}": "0.75", f"comment-{question}": ""}
        assert site.ask(path, form).status == 303
    assert rows(tmp_path, "gradebook.csv", "submission")[fields["for"]][question] == "0.75"
