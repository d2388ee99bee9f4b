#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. The system's python3 stays as it is,
# because Gradescope's own harness runs on it.
set -euo pipefail
umask 022 # student code may run as another user, who must be able to read Python

root=${AUTOGRADER_ROOT:-/autograder}
home=${FAIRMARK_HOME:-/opt/fairmark}
mkdir -p "$home"

suitable='
import ensurepip, pathlib, sys
prefix = pathlib.Path(sys.base_prefix).resolve()
open_to_all = all(folder.stat().st_mode & 1 for folder in (prefix, *prefix.parents))
sys.exit(sys.version_info < (3, 11) or not open_to_all)
'
python=python3
if ! python3 -c "$suitable" 2>/dev/null; then
  echo "The image's Python is too old, has no venv or is closed to other users. Fetching another."
  if ! command -v uv >/dev/null; then
    if ! python3 -m pip --version >/dev/null 2>&1; then
      apt-get update
      DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
    fi
    python3 -m pip install --target "$home/uv" "uv>=0.8"
    PATH="$home/uv/bin:$PATH"
  fi
  export UV_PYTHON_INSTALL_DIR="$home/python"
  uv python install --no-bin 3.13
  python=$(uv python find --managed-python --system 3.13)
fi

"$python" -m venv "$home/venv"
"$home/venv/bin/python" -m pip install --no-cache-dir "$root/source/fairmark"
chmod -R a+rX "$home"
chmod -R go-rwx "$root/source"
"$home/venv/bin/grade" --version
