#!/usr/bin/env bash
# Makes the virtual environment that the Python package is built and tested in. It sees what is
# installed already, so PyTorch, CuPy and JAX are tested where they are found.
# Usage: python-environment.sh FOLDER
set -euo pipefail
[[ ! -e $1/ready ]] || exit 0
"$(dirname "$0")/install-packages.sh" python
can_build='import os, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
if python3 -c "$can_build" && python3 -m venv --clear --system-site-packages "$1" &&
  "$1/bin/pip" install --quiet 'nanobind>=3,<4' numpy pytest 'scikit-learn>=1.6' pandas faiss-cpu; then
  touch "$1/ready"
else
  echo "The Python package is left out: it needs Python 3.11 or later, its headers, venv and PyPI." >&2
  exit 1
fi
