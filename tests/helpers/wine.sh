# shellcheck shell=sh disable=SC2154
# Wine, for the tests of the programs for Windows. tests/run builds those for a script that has the
# line "# packages: @wine". A script gets a prefix of its own, whose server ends with the script.
[ "$(uname -m)" = x86_64 ] || skip "the programs for Windows run only on an x86-64 host"
need wine wineserver
WINDOWS_BUILD=$SOURCE/build-windows
[ -f "$WINDOWS_BUILD/build.ninja" ] || skip "there is no build for Windows"

# Without these two libraries Wine does not ask for Mono and Gecko. The third would add menu items.
export WINEDLLOVERRIDES='mscoree=d;mshtml=d;winemenubuilder.exe=d' WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEPREFIX="$tmp/prefix"
unset DISPLAY WAYLAND_DISPLAY

stop_wine() {
	wineserver -k 2>/dev/null || true
	wineserver -w
}

# A new prefix takes a while, so one is kept for each release of Wine.
make_prefix() (
	flock 9
	[ ! -e "$1/done" ] || exit 0
	rm -rf "$1"
	WINEPREFIX=$1 wine wineboot --init >/dev/null 2>&1 9>&-
	WINEPREFIX=$1 wineserver -w 9>&-
	[ -f "$1/system.reg" ] && touch "$1/done"
) 9>"$1.lock"

# Its libraries are large and never change, so they are linked to rather than copied.
copy_prefix() {
	template=${XDG_CACHE_HOME:-$HOME/.cache}/hwtally/wine/$(wine --version 2>/dev/null | cksum | tr ' ' -)
	mkdir -p "${template%/*}" "$WINEPREFIX"
	make_prefix "$template"
	cp -a "$template"/*.reg "$template/.update-timestamp" "$template/dosdevices" "$WINEPREFIX"
	cp -as "$template/drive_c" "$WINEPREFIX"
}

# Otherwise the server and Windows's services start anew for each program, and hold its output open.
start_wine() {
	wineserver -p
	wine cmd /c exit </dev/null >/dev/null 2>&1
}

wine_hwtally() {
	wine "$WINDOWS_BUILD/hwtally.exe" "$@"
}

defer stop_wine
copy_prefix
