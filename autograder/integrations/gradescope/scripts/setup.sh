#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
source "$root/source/settings.sh"

# Student code runs as the user nobody. It needs Python, which therefore lives outside both $root and /root.
home=$root-python
umask 022
export PATH=/usr/local/bin:/usr/bin:/bin UV_PYTHON_INSTALL_DIR=$home/base UV_NO_CACHE=1

# The image's own Python may be too old. uv fetches the version that the course uses, where it is missing.
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target "$home/uv" uv
"$home/uv/bin/uv" venv --python "$python" "$home/venv"
"$home/uv/bin/uv" pip install --python "$home/venv" --compile-bytecode -r "$root/source/requirements.txt"
"$home/venv/bin/python" -c "import matplotlib.font_manager, pyseccomp"

# Gradescope's build leaves a copy of the zip here.
[ ! -e /tmp/autograder.zip ] || chmod go= /tmp/autograder.zip
