#!/bin/sh
# On Linux, pip's default torch brings several GB of CUDA. Where no GPU would use that, install the CPU build first.
# A build that is installed already, such as one for another make of GPU, stays.
# Usage: install_torch.sh PYTHON REQUIREMENTS [INDEX]
set -eu
python=$1
torch=$(grep '^torch==' "$2")

if [ -n "${3:-}" ]; then
  exec "$python" -m pip install --index-url "$3" "$torch"
fi
if [ "$(uname)" != Linux ] || command -v nvidia-smi >/dev/null || "$python" -m pip freeze | grep -Eq "^$torch(\+|$)"; then
  exit 0
fi

# A mirror that pip is set up to use may have that build. If not, uv knows PyTorch's own index.
if ! "$python" -m pip install --no-deps "$torch+cpu" 2>/dev/null; then
  "$python" -m pip install 'uv>=0.8'
  "$python" -m uv pip install --python "$python" --no-deps --no-cache --compile-bytecode --torch-backend cpu "$torch" ||
    echo "The CPU build of torch is out of reach, so pip takes its default. To name an index: make TORCH_INDEX=URL" >&2
  "$python" -m pip uninstall --quiet --yes uv
fi
