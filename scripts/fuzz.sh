#!/usr/bin/env bash
# Usage: scripts/fuzz.sh TIME
#
# Runs every fuzz test for TIME; `go test` takes only one at a time. An input
# that fails is saved under the package's testdata/, where it becomes a test.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rE --include='*_test.go' --exclude-dir=bench -o '^func Fuzz[[:alnum:]_]*' . | sort |
	while IFS=: read -r file declaration; do
		name=${declaration#func }
		echo "== $name in $(dirname "$file")"
		# Left unbounded, shrinking each new input takes nearly all of TIME.
		go test -run '^$' -fuzz "^$name\$" -fuzztime "$1" -fuzzminimizetime 20x "$(dirname "$file")"
	done
