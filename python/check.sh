#!/usr/bin/env bash
# Builds the Python package into a virtual environment under target/, lints it and tests it.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}" PYTHONDONTWRITEBYTECODE=1

venv="$CARGO_TARGET_DIR/python"
tools=("maturin>=1.9,<2" ruff==0.17.8 mypy==2.5.0 types-tqdm numpy "dask[distributed]" ipykernel nbclient pandas pytest tqdm)
if [ "$(cat "$venv/tools" 2>/dev/null)" != "${tools[*]}" ]; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${tools[@]}"
    echo "${tools[*]}" >"$venv/tools"
fi
export VIRTUAL_ENV="$venv" PATH="$venv/bin:$PATH"

ruff check .
ruff format --check --exclude "*.md" .
mypy python/lifeplane python/benchmark.py
cargo fmt --manifest-path python/Cargo.toml --check
# The feature keeps its build of PyO3 apart from that of maturin, or each would outdate the other.
cargo clippy --quiet --manifest-path python/Cargo.toml --features pyo3/extension-module -- -D warnings

# The tests see the wheel, so they miss whatever it lacks.
rm -rf "$venv/wheels"
maturin build --quiet --profile dev --compatibility linux --out "$venv/wheels"
pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$venv"/wheels/*.whl
(cd "$venv" && python -m mypy.stubtest lifeplane._native)
pytest --quiet "$@"
