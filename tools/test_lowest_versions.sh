#!/usr/bin/env bash
# Runs the tests in a new environment that has the lowest version of each dependency in pyproject.toml.
# Arguments go to pytest. Use the oldest Python that is supported: old libraries have no wheels for a new one.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RENDER3D_CACHE_DIR="$scratch/cache"

python3 -m venv "$scratch/venv"
source "$scratch/venv/bin/activate"
pip install --quiet uv
uv pip install --resolution lowest-direct --editable ".[test]"
pytest "$@"
