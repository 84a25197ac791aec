"""The review page's addresses, and who may ask for them."""

import hmac
import threading
from collections import defaultdict
from collections.abc import Callable
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

from autograder.errors import Problem
from autograder.marks.given import Given, parse_points
from autograder.reports import pages
from autograder.reports.likeness import wrong_code
from autograder.reports.review import tasks
from autograder.reports.review.desk import Desk, given_in
from autograder.reports.review.tasks import Answer, Kind, Pile, Task

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create(desk: Desk, token: str, notices: Callable[[], list[str]]) -> Flask:
    """The token is in each address. A cookie would go to every other port of this machine too."""
    app, one_at_a_time = Flask(__name__, static_folder=None), threading.Lock()
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=2**20)

    @app.before_request
    def refuse_strangers() -> None:
        own = f"http://{request.host}"
        origin = request.headers.get("Origin", own if request.method == "GET" else "")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if origin != own or site not in ("none", "same-origin"):
            abort(403, "This page takes no request from another site.")
        if not hmac.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the address that `neuronlab review` printed. Each start has its own.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(Problem)
    @app.errorhandler(OSError)
    def show_problem(problem: Exception) -> ResponseReturnValue:
        return pages.render("review/problem.html", problem=problem, typed=request.form), 409

    @app.get(f"/{token}/keys.js")
    def keys() -> ResponseReturnValue:
        return Response(
            (pages.TEMPLATES / "review/keys.js").read_bytes(), mimetype="text/javascript"
        )

    @app.get(f"/{token}/")
    def home() -> ResponseReturnValue:
        with one_at_a_time:
            desk.refresh()
            return pages.render("review/home.html", desk=desk, notices=notices())

    @app.get(f"/{token}/task")
    def show() -> ResponseReturnValue:
        with one_at_a_time:
            desk.refresh()
            found = desk.find(request.args["key"])
            return _page(desk, *found) if found else redirect("./", 303)

    @app.post(f"/{token}/task")
    def save() -> ResponseReturnValue:
        with one_at_a_time, desk.steady():
            if not (found := desk.find(request.args["key"])):
                raise Problem("This work is no longer in the results, so nothing was saved.")
            task, pile = found
            if request.form.get("seal") != desk.seal(task):
                changed = "This work, or its mark, changed after the page was shown."
                return _page(desk, task, pile, f"{changed} Nothing was saved: look again."), 409
            try:
                given = _typed(desk, task)
            except Problem as problem:
                return _page(desk, task, pile, str(problem)), 422
            desk.give(given)
            if task.kind is Kind.SUBMISSION:
                desk.note_looked_at(task.answers[0].folder)
            key = request.args.get("back") or _next_key(desk, task, pile)
            return redirect(f"task?{urlencode({'key': key}, safe='/')}" if key else "./", 303)

    return app


def _typed(desk: Desk, task: Task) -> dict[Answer, Given]:
    answers = task.answers
    if task.kind is Kind.GROUP:
        ticked = set(request.form.getlist("for"))
        answers = [answer for answer in answers if answer.folder in ticked]
    given = {}
    for answer in answers:
        question = desk.mark(answer).question
        points, comment = (request.form[f"{name}-{question.id}"] for name in ("points", "comment"))
        try:
            number = parse_points(points, question.points)
        except Problem as problem:
            raise Problem(f"{question.id}: {problem}") from None
        given[answer] = Given(number, comment.replace("\r\n", "\n").strip())
    return given


def _next_key(desk: Desk, task: Task, pile: Pile | None) -> str:
    """The next one that is left in its pile. The end of a pile leads back to the list."""
    later = pile.tasks[pile.tasks.index(task) + 1 :] if pile else []
    return next((one.key for one in later if not desk.is_done(one)), "")


def _page(desk: Desk, task: Task, pile: Pile | None, problem: str = "") -> str:
    same_code = defaultdict(list)
    for answer in task.answers if task.kind is Kind.GROUP else ():
        if judged := desk.mark(answer).judged:
            same_code[wrong_code(judged)].append(answer)
    position = pile.tasks.index(task) if pile else 0
    return pages.render(
        f"review/{task.kind.value}.html",
        desk=desk,
        task=task,
        pile=pile,
        final=desk.finals[task.answers[0].folder],
        mark=desk.mark(task.answers[0]),
        versions=sorted(same_code.values(), key=len, reverse=True),
        previous=pile.tasks[position - 1].key if pile and position else "",
        next=request.args.get("back") or _next_key(desk, task, pile),
        problem=problem,
        typed=request.form,
        given_in=given_in,
        single=tasks.single,
    )
