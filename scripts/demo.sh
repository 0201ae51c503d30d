#!/usr/bin/env bash
# Shows the sample app's pools: in the monitor if there is a display, else in
# the terminal. Run it as `make demo`; arguments go to the sample app.
set -euo pipefail
cd "$(dirname "$0")/.."

build() { "${MAKE:-make}" --silent --no-print-directory "$1"; }

# Under Wayland the monitor draws through XWayland, which sets DISPLAY too.
if [[ -n ${DISPLAY-} || $(uname) == Darwin ]]; then
	echo "Building the monitor. The first build takes a few minutes."
	build build
	exec bin/lifeguard --demo "$@"
fi

echo "There is no display (DISPLAY is not set), so the pools show in the terminal."
echo "Building lifeguardctl and the sample app."
build headless

log=$(mktemp)
stop() {
	local pid
	for pid in $(jobs -pr); do kill "$pid" 2>/dev/null || true; done
	wait
	rm -f "$log"
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

bin/lifeguard-demo "$@" >"$log" 2>&1 &
app=$! tries=0
until bin/lifeguardctl list --app "$app" >/dev/null 2>&1; do
	if ! kill -0 "$app" 2>/dev/null || ((++tries > 300)); then
		echo "The sample app did not start, or cannot be found. It said:" >&2
		cat "$log" >&2
		exit 1
	fi
	sleep 0.1
done

top=(bin/lifeguardctl top --app "$app")
if [[ ! -t 0 || ! -t 1 ]]; then
	echo "This is not a terminal, so they are printed every 3 seconds for 30 seconds."
	echo "Meanwhile, try: bin/lifeguardctl diagnose orders --apply"
	top+=(--interval 3s --duration 30s)
fi
# A trap waits for a command in the foreground, but interrupts `wait`.
"${top[@]}" <&0 &
wait $!
