#!/usr/bin/env bash
# Usage: make dist [ARGS='TARGET...']
#
# Builds archives into dist/, and lists them all in dist/SHA256SUMS. A TARGET is
# OS/ARCH for lifeguardctl, `desktop` for the Linux monitor on this machine's
# architecture, or `windows-desktop`. The default is all but the last.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${VERSION:?run this as make dist}"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# compile OUTPUT_DIR COMMAND [LINKER_FLAG]
compile() {
	go build -trimpath -ldflags "-s -w $LIFEGUARD_LDFLAGS ${3-}" -o "$1/" "./cmd/$2"
}

# pack NAME OS
pack() {
	cp -R README.md docs assets "$stage/$1"
	find "$stage/$1/assets" -name '*.go' -delete
	if [[ $2 == windows ]]; then
		(cd "$stage" && zip -qr "$1.zip" "$1")
		mv "$stage/$1.zip" dist
	else
		tar -C "$stage" -czf "dist/$1.tar.gz" "$1"
	fi
	echo "Packed $1"
}

terminal() {
	local name=lifeguardctl_${VERSION}_$1_$2
	CGO_ENABLED=0 GOOS=$1 GOARCH=$2 compile "$stage/$name" lifeguardctl
	pack "$name" "$1"
}

linux_desktop() {
	if [[ $(go env GOHOSTOS) != linux ]]; then
		echo "The Linux desktop package is built on Linux. Here, name other targets, as in: make dist ARGS=darwin/arm64" >&2
		exit 1
	fi
	scripts/setup.sh gui
	local name dir id=io.github.lifeguard_pools.lifeguard
	name=lifeguard_${VERSION}_linux_$(go env GOHOSTARCH)
	dir=$stage/$name
	compile "$dir/bin" lifeguard
	CGO_ENABLED=0 compile "$dir/bin" lifeguardctl
	CGO_ENABLED=0 compile "$dir/bin" lifeguard-demo
	install -m 755 scripts/linux/install.sh "$dir"
	install -D -m 644 scripts/linux/lifeguard.desktop "$dir/share/applications/$id.desktop"
	install -D -m 644 assets/icon.svg "$dir/share/icons/hicolor/scalable/apps/$id.svg"
	install -D -m 644 assets/icon.png "$dir/share/icons/hicolor/512x512/apps/$id.png"
	mkdir -p "$dir"/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
	"$dir/bin/lifeguardctl" completion bash >"$dir/share/bash-completion/completions/lifeguardctl"
	"$dir/bin/lifeguardctl" completion zsh >"$dir/share/zsh/site-functions/_lifeguardctl"
	"$dir/bin/lifeguardctl" completion fish >"$dir/share/fish/vendor_completions.d/lifeguardctl.fish"
	pack "$name" linux
}

windows_desktop() {
	scripts/setup.sh windows
	local name=lifeguard_${VERSION}_windows_amd64
	CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc GOOS=windows GOARCH=amd64 compile "$stage/$name" lifeguard -H=windowsgui
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 compile "$stage/$name" lifeguardctl
	pack "$name" windows
}

if (($# == 0)); then
	rm -rf dist
	set -- desktop {linux,darwin,windows}/{amd64,arm64}
fi
scripts/setup.sh dist
mkdir -p dist
for target in "$@"; do
	case $target in
	desktop) linux_desktop ;;
	windows-desktop) windows_desktop ;;
	*/*) terminal "${target%/*}" "${target#*/}" ;;
	*)
		echo "Unknown target '$target'. Give OS/ARCH, desktop or windows-desktop." >&2
		exit 2
		;;
	esac
done

cd dist
if [[ $(uname) == Darwin ]]; then shasum -a 256 lifeguard*; else sha256sum lifeguard*; fi >SHA256SUMS
