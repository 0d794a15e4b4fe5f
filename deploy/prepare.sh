# shellcheck shell=bash
# Installs dependencies and builds. Scripts source it from the root of the tree.

venv=$PWD/build/venv
tools=$PWD/build/tools
export PATH=$venv/bin:$PATH:/usr/sbin:$tools/usr/bin:$tools/usr/sbin

say() {
    if [[ -t 1 ]]; then printf '\n\033[1m%s\033[0m\n' "$*"; else printf '\n== %s\n' "$*"; fi
}

die() {
    echo "$0: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    # NEEDRESTART_SUSPEND: Ubuntu would otherwise restart the machine's services.
    quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -y -o DPkg::Lock::Timeout=300 --no-install-recommends "$@" </dev/null
}

# Stops unless we may install packages, and names these for someone who may.
require_root_for() {
    ((EUID == 0)) || sudo true 2>/dev/null ||
        die "packages are missing, and only root can install them. As root, run:
    apt-get update && apt-get install $*"
}

refresh_package_lists() {
    [[ -z ${lists_are_fresh-} ]] || return 0
    # One broken third-party source need not stop us.
    apt_get update || echo "Going on with the package lists that did load." >&2
    lists_are_fresh=1
}

# The lines of dependencies.txt in these groups, less the group.
dependencies() {
    local IFS='|'
    sed -En "s/^($*) +//p" deploy/dependencies.txt
}

first_available() {
    local name
    for name; do
        if [[ $(LC_ALL=C apt-cache policy "$name") =~ Candidate:\ [0-9] ]]; then
            echo "$name"
            return
        fi
    done
    die "apt has no package $1; on Ubuntu, enable the universe component"
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt here: going on as if all of deploy/dependencies.txt were installed." >&2
        return
    fi
    local names name line lines=() missing=()
    while read -ra names; do
        is_installed "${names[0]}" || lines+=("${names[*]}")
    done < <(dependencies "$@")
    ((${#lines[@]})) || return 0
    require_root_for "${lines[@]%% *}"
    refresh_package_lists
    for line in "${lines[@]}"; do
        read -ra names <<<"$line"
        name=$(first_available "${names[@]}")
        is_installed "$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt_get install "${missing[@]}"
}

unpack_tools() {
    command -v apt-get >/dev/null || return 0
    local names name libraries
    while read -ra names; do
        command -v "${names[0]}" >/dev/null && continue
        require_root_for "${names[-1]}"
        refresh_package_lists
        name=$(first_available "${names[@]}")
        say "Unpacking $name into build/tools"
        mkdir -p "$tools"
        (cd "$tools" && quietly apt-get download "$name")
        mapfile -t libraries < <(dpkg-deb -f "$tools/$name"_*.deb Depends |
            sed 's/, /\n/g' | grep '^lib' | grep -v '^libjs')
        ((${#libraries[@]} == 0)) || apt_get satisfy "${libraries[@]}"
        dpkg-deb -x "$tools/$name"_*.deb "$tools"
        rm "$tools/$name"_*.deb
    done < <(dependencies tool)
}

# Installs a requirements file into build/venv, unless that has been done.
install_requirements() {
    local stamp=$venv/${1//\//-} python=/usr/bin/python3
    cmp -s "$1" "$stamp" && return
    say "Installing $1 into build/venv"
    [[ -x $python ]] || python=python3
    [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
    "$venv/bin/pip" install -q --disable-pip-version-check --no-compile -r "$1"
    cp "$1" "$stamp"
}

# configure FOLDER [CMAKE OPTION]...; $RANDD_CMAKE_OPTIONS adds more. Warnings are always shown.
configure() {
    local more progress
    read -ra more <<<"${RANDD_CMAKE_OPTIONS-}"
    progress=$(CMAKE_GENERATOR=Ninja cmake -S . -B "$1" "${more[@]}" "${@:2}") || {
        echo "$progress" >&2
        return 1
    }
}

# compile FOLDER [cmake --build OPTION]...
compile() {
    local command=(cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}")
    say "Building in $1"
    if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}
