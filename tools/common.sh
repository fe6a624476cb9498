# shellcheck shell=bash
# Installing and building, for ./dev and the scripts behind it. They all run at the top of the tree.

shopt -s nullglob

case $(uname -m) in
x86_64) host_arch=amd64 ;;
aarch64) host_arch=arm64 ;;
*) host_arch=$(uname -m) ;;
esac

die() {
	echo "dev: $*" >&2
	exit 1
}

# packages_of JOB...: the packages that these jobs need. NAME:ARCH is for that kind of machine only.
packages_of() {
	local job
	for job; do
		case $job in
		test) cat tests/packages ;;
		bench) cat bench/packages ;;
		*) sed -n "s/^$job://p" tools/packages ;;
		esac
	done | sed 's/#.*//'
}

# packages_of_scripts SCRIPT...: those of their "# packages:" lines, where @JOB stands for a job's.
packages_of_scripts() {
	local word
	(($#)) || return 0
	sed -n 's/^# packages://p' "$@" | xargs -rn 1 | while read -r word; do
		if [[ $word == @* ]]; then packages_of "${word#@}"; else echo "$word"; fi
	done
}

# lab_jobs [PROFILE...]: the jobs that install what these guests need, or all guests.
lab_jobs() {
	echo lab
	awk -v wanted=" $* " '/^[^#]/ && (wanted == "  " || index(wanted, " " $1 " ")) {
		print "lab-" $2 }' tests/lab/profiles | sort -u
}

optional_packages() {
	packages_of optional | xargs -rn 1
}

# offered PACKAGE...: those that apt's sources have.
offered() {
	local package
	for package; do
		[[ ! $(apt-cache show "$package" 2>/dev/null) ]] || echo "$package"
	done
}

# install_packages PACKAGE...: installs those that the machine lacks.
install_packages() {
	local wanted missing optional sudo=()
	mapfile -t wanted < <(printf '%s\n' "$@" | sed "s/:$host_arch\$//; /:/d" | sort -u)

	if ! command -v apt-get >/dev/null; then
		echo "dev: this needs the following, by Debian's names: ${wanted[*]}" >&2
		return
	fi
	mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxFf <(
		dpkg-query -Wf '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
			sed -n 's/^installed //p'
	))
	mapfile -t optional < <(printf '%s\n' "${missing[@]}" | grep -xFf <(optional_packages))
	mapfile -t missing < <(printf '%s\n' "${missing[@]}" | grep -vxFf <(optional_packages) | grep .)
	((${#missing[@]})) || [[ $(offered "${optional[@]}") ]] || return 0

	if ((EUID)); then
		((${#missing[@]})) || return 0 # An optional package is not worth a password.
		command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
		sudo=(sudo)
	fi
	# One unreachable source fails the update, though the others may have all that we need.
	"${sudo[@]}" apt-get -qq update >&2 || true
	mapfile -t -O ${#missing[@]} missing < <(offered "${optional[@]}")
	echo "dev: installing ${missing[*]}" >&2
	"${sudo[@]}" tools/install-quietly "${missing[@]}" ||
		die "could not install the following, by Debian 12's names: ${missing[*]}"
}

install_for() {
	# shellcheck disable=SC2046
	install_packages $(packages_of "$@")
}

# All that Meson finds by itself, and so cannot tell has changed.
configure_inputs() {
	find examples bench man tests \
		\( -name '*.c' -o -name '*.cpp' -o -name '*.scd' -o -name meson.build -o \
		-path 'tests/host/*.sh' \) 2>/dev/null | sort
	grep -rs --include='*.c' --include='*.cpp' '^/\* build:' examples bench tests | sort
	ls /usr/lib/*/pkgconfig /usr/bin/{c++,gfortran,jq,scdoc} 2>/dev/null
	cat tests/lab/packages
}

# configure FOLDER: the folder's name says what kind of build it holds.
configure() {
	local folder=$1 options=(-Dwerror=true) inputs
	inputs=$(configure_inputs || true)
	# Ninja sees a changed meson.build by itself. If that fails, Meson says why below.
	[[ $inputs == "$(cat "$folder/.inputs" 2>/dev/null)" ]] &&
		ninja -C "$folder" build.ninja >/dev/null 2>&1 && return

	install_for build
	case $folder in
	build | "build-$host_arch") ;;
	build-asan | build-fuzz)
		# The first serves the sanitized unit tests and brief runs of the fuzzers, which need clang.
		# Optimising triples the time to compile, which only the second's long runs win back.
		install_for fuzz
		local -x CC=clang
		! command -v ccache >/dev/null || CC="ccache clang"
		options+=('-Db_sanitize=address,undefined' -Db_lundef=false
			'-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all')
		if [[ $folder == build-fuzz ]]; then options+=(-Doptimization=1); else options+=(-Doptimization=0); fi
		;;
	build-windows)
		install_for "$folder"
		local cross_file
		cross_file=$(tools/windows-libraries) || die "could not build the libraries for Windows"
		# The tests run the very files that go into the zip.
		options+=("--cross-file=$cross_file" -Doptimization=2 -Ddebug=false)
		;;
	build-tsan) options+=(-Db_sanitize=thread -Doptimization=0) ;;
	*)
		install_for "$folder"
		options+=("--cross-file=$(tests/lab/debian cross-file "${folder#build-}")")
		;;
	esac
	# The programs that are measured must keep their known number of instructions.
	[[ ! ${COVERAGE:-} ]] ||
		options+=(-Db_coverage=true '-Dc_args=-fprofile-exclude-files=^../tests/;^../examples/;^../bench/')
	[[ -f $folder/build.ninja ]] && options+=(--reconfigure)
	mkdir -p "$folder"
	if ! meson setup "${options[@]}" "$folder" >"$folder/configure.log" 2>&1; then
		cat "$folder/configure.log" >&2
		die "could not configure $folder"
	fi
	echo "$inputs" >"$folder/.inputs"
}

# linked_files FOLDER: the programs and libraries that a configured folder can build.
linked_files() {
	sed -En 's/^build ([^ :]+)[^:]*: (c|cpp|STATIC)_LINKER .*/\1/p' "$1/build.ninja"
}

# compile FOLDER TARGET...
compile() {
	(($# > 1)) || return 0
	if [[ -t 2 ]]; then
		ninja -j "$(nproc)" -C "$@" >&2
	else
		ninja --quiet -j "$(nproc)" -C "$@" | sed "/^ninja: no work to do/d" >&2
	fi
}

# build_product FOLDER [PREFIX...]: the product, and the programs whose paths start with a PREFIX.
build_product() {
	local folder=$1 pattern='^[^/]*$' prefix targets
	for prefix in "${@:2}"; do pattern+="|^$prefix"; done
	configure "$folder"
	mapfile -t targets < <(linked_files "$folder" | grep -E "$pattern" | grep -v ^tests/unit/)
	compile "$folder" "${targets[@]}"
}

# counter_files FOLDER: where a gcov build's programs write. They are made beforehand and open to
# all, because many tests run as another user.
counter_files() {
	find "$PWD/$1" -name '*.gcno' | sed 's/gcno$/gcda/'
}

# with_helpers SCRIPT...: the scripts, and the files under $TESTS that they name, at any depth.
with_helpers() {
	local -A seen=()
	local queue=("$@") file
	while ((${#queue[@]})); do
		file=${queue[0]} queue=("${queue[@]:1}")
		[[ -f $file && ! ${seen[$file]:-} ]] || continue
		seen[$file]=1
		echo "$file"
		mapfile -t -O ${#queue[@]} queue < <(
			grep -oIE '[$]TESTS"?/[[:alnum:]_./-]+' "$file" | sed 's,^[^/]*,tests,'
		)
	done
}

# programs_for FOLDER SCRIPT...: the product, and every other program that the scripts name. The
# exporter has to be named too, because its libraries are a third of a guest's image.
programs_for() {
	local folder=$1 files
	mapfile -t files < <(with_helpers "${@:2}")
	linked_files "$folder" | awk -F/ '
		NR == FNR { named[$0]; next }
		(NF == 1 && !/exporter/) || $2 == "model" || ($2 != "unit" && $NF in named)
	' <(grep -ohIE '[[:alnum:]_-]+' "${files[@]}") -
}

# directive KEY SCRIPT...: the words of the "# KEY:" lines in the scripts and their helpers.
directive() {
	with_helpers "${@:2}" | xargs sed -n "s/^# $1://p" | xargs -rn 1 | sort -u
}

enter_test_environment() {
	export SOURCE=$PWD TESTS=$PWD/tests BUILD=$PWD/build
	export SHARED_DATA=${SHARED_DATA:-$(dirname "$PWD")/shared/data}
	PATH=$BUILD:$BUILD/tests/programs:$BUILD/tests/model:$TESTS/model:$BUILD/examples:$BUILD/bench:$PATH
}
