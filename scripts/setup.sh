#!/usr/bin/env bash
# Usage: scripts/setup.sh [NEED...]
#
# Checks for Go and for each NEED (make, cgo, gui, postgres, test, lint, dist, windows),
# says what is missing, and installs it. It prints nothing when all is there.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly lint_version=2.15.0
readonly tools=$PWD/.tools
PATH=$tools/bin:$PATH

packages=() # to install from Debian
prometheus=false
linter=false

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

have() { command -v "$1" >/dev/null; }

# want PROGRAM PACKAGE...
want() { have "$1" || packages+=("${@:2}"); }

check() {
	case $1 in
	make) want make make ;;
	cgo) want "$(go env CC | cut -d' ' -f1)" gcc libc6-dev ;;
	gui)
		check cgo
		if [[ $(uname) == Linux ]] && ! pkg-config --exists gl x11 xcursor xi xinerama xrandr xxf86vm xkbcommon wayland-client 2>/dev/null; then
			packages+=(pkg-config libgl1-mesa-dev libgl1-mesa-dri xorg-dev libxkbcommon-dev libwayland-dev)
		fi
		;;
	postgres) have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql) ;;
	test)
		check postgres
		want git git
		if [[ $(uname) == Linux ]]; then
			want Xvfb xvfb libgl1-mesa-dri
			want xdotool xdotool
		fi
		have prometheus && have promtool || prometheus=true
		;;
	lint) [[ $(golangci-lint version --short 2>/dev/null) == "$lint_version" ]] || linter=true ;;
	dist) want zip zip ;;
	windows) want x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64 ;;
	*) fail "setup.sh: unknown need '$1'" ;;
	esac
}

apt_get() {
	local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
	if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# Installing the package would start Prometheus now and at every boot. The
# tests need only its two programs.
unpack_prometheus() {
	local dir=$tools/prometheus names=(prometheus) deb
	if apt-cache depends prometheus | grep 'Depends: promtool' >/dev/null; then
		names+=(promtool)
	fi
	rm -rf "$dir"
	mkdir -p "$dir" "$tools/bin"
	(cd "$dir" && apt-get -qq download "${names[@]}")
	for deb in "$dir"/*.deb; do
		dpkg-deb --extract "$deb" "$dir"
		rm "$deb"
	done
	ln -sf ../prometheus/usr/bin/prometheus ../prometheus/usr/bin/promtool "$tools/bin"
}

install_from_debian() {
	local missing=${packages[*]-}
	if $prometheus; then missing+="${missing:+ }prometheus"; fi
	have apt-get || fail "Lifeguard needs what Debian calls: $missing" \
		"This system has no apt-get. Install the same with its own package manager, then try again."
	((EUID == 0)) || have sudo || fail "Lifeguard needs these Debian packages: $missing" \
		"There is no sudo here. As root, run: apt-get install $missing"

	echo "Missing: $missing"
	echo "Getting them with apt-get$( ((EUID == 0)) || echo ', through sudo')."
	# One unreachable source fails the update, though the others may have all that we need.
	apt_get update || echo "apt-get update failed; going on with the package lists at hand." >&2
	if ((${#packages[@]})); then
		apt_get install -y --no-install-recommends "${packages[@]}"
	fi
	if $prometheus; then
		echo "Unpacking Prometheus into .tools/, so that no service starts."
		unpack_prometheus
	fi
}

have go || fail "Lifeguard needs Go $(sed -n 's/^go //p' go.mod) or later, and there is no go on PATH. See https://go.dev/doc/install"
for need in "$@"; do check "$need"; done

if ((${#packages[@]})) || $prometheus; then install_from_debian; fi
if $linter; then
	echo "Missing: golangci-lint $lint_version. Building it into .tools/bin, which takes a few minutes."
	GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
fi
