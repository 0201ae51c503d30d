#!/bin/sh
# Usage: ./install.sh [--remove] [PREFIX]
#
# Copies Lifeguard's commands, launcher, icon and shell completions under
# PREFIX: by default ~/.local, or /usr/local for root.
set -eu

remove=false
if [ "${1-}" = --remove ]; then
	remove=true
	shift
fi
if [ "$(id -u)" = 0 ]; then prefix=/usr/local; else prefix=$HOME/.local; fi
case ${1-} in
-*)
	echo "Usage: $0 [--remove] [PREFIX]" >&2
	exit 2
	;;
?*) prefix=$(realpath -m "$1") ;;
esac
cd "$(dirname "$0")"
if [ "$prefix" = "$(pwd -P)" ]; then
	echo "$prefix is the unpacked archive itself; give another PREFIX." >&2
	exit 2
fi

if $remove; then
	find bin share -type f | while read -r file; do rm -f "$prefix/$file"; done
	echo "Removed Lifeguard from $prefix."
	exit
fi

for file in bin/*; do install -D -m 755 "$file" "$prefix/$file"; done
find share -type f | while read -r file; do install -D -m 644 "$file" "$prefix/$file"; done

# A desktop session's PATH may lack PREFIX/bin, so the launcher gets the whole path.
for launcher in share/applications/*.desktop; do
	{
		grep -v '^Exec=' "$launcher"
		printf 'Exec="%s/bin/lifeguard" %%f\n' "$prefix"
	} >"$prefix/$launcher"
done
echo "Installed Lifeguard in $prefix. Try: $prefix/bin/lifeguard --demo"
