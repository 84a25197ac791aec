"""Runs the review page on the loopback address until it is stopped."""

import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from werkzeug.serving import make_server

from autograder.disk import locked
from autograder.errors import Problem
from autograder.marks.folder import LAB, LOCK, ResultsFolder, require_results
from autograder.reports.review import site
from autograder.reports.review.desk import Desk
from autograder.reports.review.republishing import Republisher

HOST = "127.0.0.1"


def serve(
    path: Path, port: int, on_ready: Callable[[str], None], say: Callable[[str], None]
) -> None:
    require_results(path)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise Problem(f"Cannot listen on port {port}: {error}. Choose another --port.") from None
    if not (path / LAB).exists():  # it is from 0.1.0, and a mark needs a record to belong to
        with locked(path / LOCK):
            if folder := ResultsFolder.read(path):
                folder.save()
    desk, republisher, token = Desk(path), Republisher(path, say), secrets.token_urlsafe(24)
    with suppress(Problem):  # the page shows it, until it is put right
        desk.refresh()
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # each line would hold the token
    app = site.create(desk, token, republisher.notices)
    server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
    republisher.start()
    with listener, suppress(KeyboardInterrupt):
        on_ready(f"http://{HOST}:{listener.getsockname()[1]}/{token}/")
        server.serve_forever()
    republisher.finish()
    if republisher.failure:
        raise Problem(republisher.failure)
