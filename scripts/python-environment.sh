#!/usr/bin/env bash
# Makes the virtual environment that the Python package is built and tested in. It sees what is
# installed already, so PyTorch, CuPy and JAX are tested where they are found.
# Usage: python-environment.sh FOLDER
set -euo pipefail
[[ ! -e $1/ready ]] || exit 0
"$(dirname "$0")/install-packages.sh" python
if python3 -m venv --clear --system-site-packages "$1" &&
  "$1/bin/pip" install --quiet 'nanobind>=3,<4' numpy pytest 'scikit-learn>=1.6' pandas faiss-cpu; then
  touch "$1/ready"
else
  echo "No Python environment could be made in $1, so the Python package is left out." >&2
  exit 1
fi
