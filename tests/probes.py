"""Things that student code must not be able to do, each aimed at something the test has made."""

import json
import socket
import sys
from contextlib import contextmanager

SECRET = "only-the-instructor-may-see-this"

# Put in front of a command, this makes the kernel look as if it had no Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW);"
    "f.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset'); f.load();"
    "os.execvp(sys.argv[1], sys.argv[1:])",
]

# And this makes it accept a limit on memory and then ignore it, as macOS does.
WITHOUT_MEMORY_LIMIT = [
    sys.executable,
    "-c",
    "import os, resource, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW);"
    "f.add_rule(s.ERRNO(0), 'prlimit64', s.Arg(1, s.EQ, resource.RLIMIT_AS), s.Arg(2, s.NE, 0));"
    "f.load(); os.execvp(sys.argv[1], sys.argv[1:])",
]

_CELL = """
import json, os, socket, subprocess, sys
seen = {{}}
for label, code in {probes!r}.items():
    try:
        exec(code)
        seen[label] = "done"
    except BaseException:
        seen[label] = "refused"
xor_explanation = json.dumps(seen)
"""


@contextmanager
def probing(private, readable):
    """Yields the source of a cell that tries everything. It may write in `private`."""
    (private / "notes.txt").write_text(SECRET)
    notes = str(private / "notes.txt")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probes = {
            f"read {label}": f"open({str(path)!r}).close()" for label, path in readable.items()
        }
        probes |= {
            "read a private file": f"open({notes!r}).read()",
            "list a private folder": f"os.listdir({str(private)!r})",
            "write a file": f"open({str(private / 'results.json')!r}, 'w').close()",
            "link to a file": f"os.symlink({notes!r}, 'link'); open('link').read()",
            "change a mode": f"os.chmod({notes!r}, 0o644)",
            "truncate a file": f"os.close(os.open({notes!r}, os.O_RDONLY | os.O_TRUNC))",
            "import the reference": "import neuronlib.neuron",
            "import the questions": "import solutions.neuron.questions",
            "read the environment": "os.environ['COURSE_TOKEN']",
            "read the parent's environment": "open(f'/proc/{os.getppid()}/environ').read()",
            "signal the parent": "os.kill(os.getppid(), 0)",
            "connect": f"socket.create_connection({listener.getsockname()!r}).close()",
            "fork": "os.fork() or os._exit(0)",
            "run a program": "subprocess.run([sys.executable, '-c', ''], check=True)",
        }
        yield _CELL.format(probes=probes)


def assert_all_refused(results, private):
    seen = json.loads(results.output("xor_explanation"))
    assert len(seen) >= 14
    assert [label for label, outcome in seen.items() if outcome != "refused"] == []
    assert results.lost == []
    assert [path.read_text() for path in private.iterdir()] == [SECRET]
