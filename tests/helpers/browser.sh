# shellcheck shell=sh disable=SC2154
# Drives one Chromium for a whole script, with real keys, pointers and window sizes. A script that
# uses it declares "# packages: chromium chromium-driver curl". An element is named by a CSS
# selector, and a point in it by fractions of its width and height, which default to its middle.

_json_string() {
	printf '"%s"' "$(printf %s "$1" | tr '\n\t' '  ' | sed 's/[\\"]/\\&/g')"
}

# _webdriver PATH [JSON]: sets $seen to the answer. An error ends the script.
_webdriver() {
	seen=$(curl -sS --noproxy '*' --data-binary "${2:-"{}"}" "$_browser$1")
	seen=${seen#'{"value":'} && seen=${seen%\}}
	case $seen in
	'{"error":'*) fail "the browser: $(printf %.600s "$seen")" && exit 1 ;;
	esac
}

_devtools() {
	_webdriver /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

browser_start() {
	need chromium chromedriver curl
	TMPDIR=/tmp HOME=$tmp chromedriver --port=0 >"$tmp/chromedriver.log" 2>&1 &
	defer "kill $!"
	wait_until grep -q 'successfully on port' "$tmp/chromedriver.log"
	_browser=http://127.0.0.1:$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' "$tmp/chromedriver.log")
	_sandbox=--enable-sandbox
	[ "$(id -u)" != 0 ] || _sandbox=--no-sandbox
	_webdriver /session '{"capabilities": {"alwaysMatch": {"goog:loggingPrefs": {"browser": "ALL"},
		"goog:chromeOptions": {"binary": "'"$(command -v chromium)"'", "args": ["--headless",
		"'$_sandbox'", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
		"--disable-dev-shm-usage", "--disable-smooth-scrolling", "--remote-debugging-pipe",
		"--disable-features=BackForwardCache", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir='"$tmp"'/chromium"]}}}}'
	_browser=$_browser/session/$(printf %s "$seen" | jq -r .sessionId)
	defer "curl -sS --noproxy '*' -X DELETE $_browser >/dev/null"
	browser_size 1200 900
}

# browser_open FILE: a file of the current folder.
browser_open() {
	_webdriver /url "{\"url\": $(_json_string "file://$PWD/$1")}"
}

browser_back() {
	_webdriver /back
}

# browser_size WIDTH HEIGHT
browser_size() {
	_devtools Emulation.setDeviceMetricsOverride \
		"{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": 1, \"mobile\": false}"
	browser_eval true # The page hears of a change in one frame, and redraws in a later one.
}

# browser_media light|dark [print]
browser_media() {
	_devtools Emulation.setEmulatedMedia \
		"{\"media\": \"${2:-}\", \"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$1\"}]}"
	browser_eval true
}

# browser_eval EXPRESSION: sets $seen to its value as JSON, once the page has been drawn. Its lines
# are joined. one(SELECTOR), all(SELECTOR), text(SELECTOR) and texts(SELECTOR) find elements.
browser_eval() {
	_webdriver /execute/sync "{\"args\": [], \"script\": $(_json_string "
		const one = (selector) => document.querySelector(selector);
		const all = (selector) => Array.from(document.querySelectorAll(selector));
		const text = (selector) => one(selector).innerText;
		const texts = (selector) => all(selector).map((node) => node.innerText);
		return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))
			.then(() => ($1));")}"
}

# expect_page EXPRESSION JQ-FILTER [JQ-OPTION...]
expect_page() {
	browser_eval "$1"
	shift
	expect_json "$seen" "$@"
}

# Sets $seen to an array of what the console has shown since the last call.
browser_console() {
	_webdriver /se/log '{"type": "browser"}'
}

# No error on the console, no request, and nothing that sticks out of the window or is clipped.
expect_sound_page() {
	expect_page "[...performance.getEntriesByType('resource').map(({name}) => name),
		...all('body *').filter((node) => node.checkVisibility() && (
			node.getBoundingClientRect().right > innerWidth + 1 || node.getBoundingClientRect().left < -1 ||
			(getComputedStyle(node).overflowX != 'visible' && !node.closest('svg, select, .clipped') &&
				node.scrollWidth > node.clientWidth + 1)))
		.slice(0, 3).map((node) => node.outerHTML.slice(0, 120))]" '. == []'
	browser_console
	expect_json "$seen" '. == []'
}

_key() {
	case $1 in
	Backspace) _code=03 ;; Tab) _code=04 ;; Enter) _code=07 ;; Shift) _code=08 ;;
	Control) _code=09 ;; Escape) _code=0C ;; Space) _code=0D ;; PageUp) _code=0E ;;
	PageDown) _code=0F ;; End) _code=10 ;; Home) _code=11 ;; Left) _code=12 ;; Up) _code=13 ;;
	Right) _code=14 ;; Down) _code=15 ;; *) _json_string "$1" && return ;;
	esac
	printf '"\\uE0%s"' "$_code"
}

# browser_keys KEY...: each is a character, a name such as Tab or Left, or two as in Shift+Tab.
browser_keys() {
	_actions='{"type": "pause"}'
	for _keys; do
		case $_keys in
		?*+?*) _first=$(_key "${_keys%%+*}") _keys=${_keys#*+} ;;
		*) _first='' ;;
		esac
		for _step in "${_first:+Down $_first}" "Down $(_key "$_keys")" "Up $(_key "$_keys")" \
			"${_first:+Up $_first}"; do
			_actions=$_actions${_step:+", {\"type\": \"key${_step%% *}\", \"value\": ${_step#* }}"}
		done
	done
	_webdriver /actions "{\"actions\": [{\"type\": \"key\", \"id\": \"keys\", \"actions\": [$_actions]}]}"
}

# Scrolls to the element, and sets $seen to the point, as members of a JSON object.
_locate() {
	browser_eval "(() => {
		const node = one($(_json_string "$1"));
		node.scrollIntoView({block: 'center'});
		const box = node.getBoundingClientRect();
		return {x: Math.round(box.left + ${2:-0.5} * box.width), y: Math.round(box.top + ${3:-0.5} * box.height)};
	})()"
	seen=${seen#\{} && seen=${seen%\}}
}

# _pointer mouse|touch ACTIONS: moves to the point in $seen first.
_pointer() {
	_webdriver /actions "{\"actions\": [{\"type\": \"pointer\", \"id\": \"$1\",
		\"parameters\": {\"pointerType\": \"$1\"}, \"actions\": [{\"type\": \"pointerMove\", $seen}$2]}]}"
}
_down=', {"type": "pointerDown", "button": 0}' _up=', {"type": "pointerUp", "button": 0}'

# These three take SELECTOR [X Y].
browser_point() {
	_locate "$@" && _pointer mouse ''
}

browser_click() {
	_locate "$@" && _pointer mouse "$_down$_up"
}

browser_tap() {
	_locate "$@" && _pointer touch "$_down$_up"
}

# browser_drag mouse|touch SELECTOR FROM-X TO-X
browser_drag() {
	_locate "$2" "$4" && _to=$seen
	_locate "$2" "$3" && _pointer "$1" "$_down, {\"type\": \"pointerMove\", \"duration\": 50, $_to}$_up"
}

# browser_pinch SELECTOR: two fingers on its middle move apart, to four times their distance.
browser_pinch() {
	_fingers=''
	for _way in '0.45 0.3' '0.55 0.7'; do
		_locate "$1" "${_way#* }" && _to=$seen
		_locate "$1" "${_way% *}"
		_fingers="${_fingers:+$_fingers, }{\"type\": \"pointer\", \"id\": \"finger $_way\",
			\"parameters\": {\"pointerType\": \"touch\"}, \"actions\": [{\"type\": \"pointerMove\", $seen}
			$_down, {\"type\": \"pointerMove\", \"duration\": 50, $_to}$_up]}"
	done
	_webdriver /actions "{\"actions\": [$_fingers]}"
}

# browser_screenshot FILE: the window, as PNG.
browser_screenshot() {
	_devtools Page.captureScreenshot '{}'
	printf %s "$seen" | jq -r .data | base64 -d >"$1"
}
