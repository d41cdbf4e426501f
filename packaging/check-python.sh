#!/usr/bin/env bash
# Installs the Python package into a fresh environment outside the checkout, and runs all five jobs.
# Usage: check-python.sh sdist|git|wheel [FOLDER]. The sdist or the repaired wheel is kept in FOLDER.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
kept=$(realpath "${2:-$scratch/dist}")
cd "$scratch"

make_sdist() {
  python3 -m venv tools
  tools/bin/pip install --quiet build auditwheel patchelf
  tools/bin/python -m build --sdist --outdir made "$checkout"
}

case ${1:-} in
  git) package=git+file://$checkout ;;
  sdist)
    make_sdist
    package=$(echo made/*.tar.gz)
    ;;
  wheel)
    make_sdist
    tools/bin/pip wheel --no-deps --wheel-dir plain made/*.tar.gz
    PATH=$scratch/tools/bin:$PATH auditwheel repair --strip --wheel-dir made plain/*.whl
    package=$(echo made/*.whl)
    ;;
  *)
    echo "usage: $0 sdist|git|wheel [FOLDER]" >&2
    exit 2
    ;;
esac
[[ $1 == git ]] || install -D -m 644 -t "$kept" "$package"

python3 -m venv fresh
fresh/bin/pip install --quiet "$package" pandas
# The manual's examples, which use all five jobs.
awk '/^```$/ { inside = 0 } inside; /^```python$/ { inside = 1 }' "$checkout/docs/python.md" >examples.py
fresh/bin/python examples.py
fresh/bin/isokern demo
