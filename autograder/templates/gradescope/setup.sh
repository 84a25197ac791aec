#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
venv=$(dirname "$source")/venv

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-venv libseccomp2
fi
python3 -m venv "$venv"
"$venv/bin/python" -m pip install --no-cache-dir --only-binary :all: -r "$source/requirements.txt"
"$venv/bin/python" -m compileall -q "$source"

# Grade the solution, so that a broken image fails now and not on deadline night.
trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT
mkdir "$trial/submission"
cp -r "$source" "$trial/source"
cp "$source/run_autograder" "$trial"
cp "$source/solution.ipynb" "$trial/submission"
ln -s "$venv" "$trial/venv"
bash "$trial/run_autograder"
"$venv/bin/python" - "$trial/results/results.json" <<'PYTHON'
import json, sys

with open(sys.argv[1]) as file:
    results = json.load(file)
marked = [test for test in results["tests"] if "max_score" in test]
if not marked or any(test["status"] != "passed" for test in marked):
    sys.exit("The solution does not get full marks:\n" + json.dumps(results, indent=2))
print("The solution gets full marks. The autograder is ready.")
PYTHON
