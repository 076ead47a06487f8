#!/usr/bin/env bash
# Hold the gallery against its baselines on an emulated aarch64 CPU.
#
#     tools/check_aarch64.sh [WORK_FOLDER [PYTEST_ARGUMENT...]]
#
# Needs Debian 12 with qemu-user, and python3 with pip. It needs no root and installs nothing on the host.
# Downloads and compiled kernels stay in the work folder for the next run.
set -euo pipefail

work=$(realpath -m "${1:-${XDG_CACHE_HOME:-$HOME/.cache}/render3d/aarch64}")
cd "$(dirname "$0")/.."
python_version=3.11
cpu=neoverse-n1 # as in AWS Graviton2 and Ampere Altra

# Debian's arm64 Python, through an apt that keeps its lists and downloads to itself.
unpack_python() {
    local apt="$work/apt" source package
    rm -rf "$apt" "$work/root.new"
    mkdir -p "$apt"/{lists/partial,archives/partial,sources}
    touch "$apt/status"
    for source in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
        [[ ! -f $source ]] || cp "$source" "$apt/sources/"
    done
    cat >"$apt/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
Dir::Cache "$apt";
Dir::State "$apt";
Dir::State::status "$apt/status";
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "$apt/sources";
Debug::NoLocking "true";
END
    apt-get -qq -c "$apt/apt.conf" update
    apt-get -qq -c "$apt/apt.conf" install --download-only --no-install-recommends \
        "python$python_version" libstdc++6
    for package in "$apt"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root.new"
    done
    mv "$work/root.new" "$work/root"
    rm -r "$apt"
}

# pip tests markers against the host, so the host's name stands in for aarch64.
requirements() {
    python3 -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], "pytest", "pytest-xdist", sep="\n")' |
        sed "s/'aarch64'/'$(uname -m)'/"
}

install_wheels() {
    rm -rf "$work/wheels"
    python3 -m pip install --quiet --no-warn-conflicts --target "$work/wheels" --only-binary :all: \
        --python-version "$python_version" --platform=manylinux{2014,_2_{17..36}}_aarch64 \
        --requirement <(requirements)
    requirements >"$work/wheels/requirements.txt"
}

# The kernel compiler is started as sys.executable, so that must be something the host can run.
write_python() {
    cat >"$work/python" <<END
#!/usr/bin/env bash
export PYTHONHOME=${work@Q}/root/usr PYTHONPATH=${work@Q}/wheels:\${PYTHONPATH:-.} PYTHONNOUSERSITE=1
export RENDER3D_CACHE_DIR=${work@Q}/cache NUMBA_CPU_NAME=$cpu
exec qemu-aarch64 -cpu $cpu -L ${work@Q}/root -0 "\$0" ${work@Q}/root/usr/bin/python$python_version "\$@"
END
    chmod +x "$work/python"
}

if ! command -v qemu-aarch64 >/dev/null; then
    echo "qemu-aarch64 is missing: install Debian's qemu-user" >&2
    exit 2
fi
[[ -d $work/root ]] || unpack_python
cmp -s - "$work/wheels/requirements.txt" <<<"$(requirements)" || install_wheels
write_python

"$work/python" -c 'import platform, numpy, PIL
assert platform.machine() == "aarch64"
print("aarch64, Python", platform.python_version(), "numpy", numpy.__version__, "Pillow", PIL.__version__)'
arguments=("${@:2}")
exec "$work/python" -m pytest -p render3d.golden.pytest_plugin -v "${arguments[@]:-tests/test_gallery.py}"
