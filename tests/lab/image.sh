# shellcheck shell=bash disable=SC2154 # Part of ./guest, which sets the variables.
# The guest's root file system: an initramfs that has the source tree's layout under /hwtally.

# needs_of KIND: what follows "KIND:" in the needs.
needs_of() {
	printf '%s\n' "${needs[@]}" |
		sed -En "s/^perf$/debian:linux-perf/; s/^msr-tools$/debian:&/; s/^$1://p" | sort -u
}

check_needs() {
	local need
	for need in "${needs[@]}"; do
		[[ $need =~ ^(perf|msr-tools|clouds|own-boot|(debian|module|shared|source):.+)$ ]] ||
			die "a guest cannot provide '$need'; see tests/lab/README.md"
	done
}

# The kernel builds a module beside its source, so it gets a copy of the tree for each release.
build_module() {
	local headers copy=$PWD/$build/modules/$release compiler=gcc-12
	headers=$(tests/lab/debian headers "$arch" "$series")
	command -v ccache >/dev/null && compiler="ccache $compiler"
	mkdir -p "$copy"
	find "$1" include lib kmod* -type f \( -name '*.[ch]' -o -name '*.def' -o -name '*.inc' -o \
		-name Kbuild -o -name Makefile \) ! -name '*.mod.c' | sort -u |
		xargs cp -pu --parents -t "$copy"
	make -s -j "$(nproc)" -C "$headers" M="$copy/$1" CC="$compiler" KCFLAGS=-Werror \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules >&2
}

build_contents() {
	local targets item
	check_needs
	configure "$build"
	mapfile -t targets < <(programs_for "$build" "${scripts[@]}")
	compile "$build" "${targets[@]}"
	for item in $(needs_of module); do build_module "$item"; done
	for item in $(needs_of debian); do tests/lab/debian root "$arch" "$item" >/dev/null; done
}

add_library() {
	local folder folders=("$root"{,/usr}"/lib/$triplet")
	[[ -e $tree/lib/$1 || $1 == libhwtally.* ]] && return
	[[ $arch != "$host_arch" ]] || folders=({,/usr}"/lib/$triplet" "${folders[@]}")
	for folder in "${folders[@]}"; do
		[[ -e $folder/$1 ]] || continue
		cp -L "$folder/$1" "$tree/lib/"
		add_libraries_of "$folder/$1"
		return
	done
	die "no $1 for $arch: add its package to tests/lab/packages"
}

add_libraries_of() {
	local library
	for library in $(readelf -d "$@" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)]/\1/p' | sort -u); do
		add_library "$library"
	done
}

# add_programs FOLDER FILE...
add_programs() {
	(($# > 1)) || return 0
	cp -RL -t "$tree$1" "${@:2}"
	add_libraries_of "${@:2}"
}

add_system() {
	mkdir -p "$tree"/{bin,dev,etc,lib,opt/debian,proc,root,run,shared/data,sys,tmp,usr}
	ln -s lib "$tree/lib64"
	ln -s ../bin "$tree/usr/bin"
	add_programs /bin "$root"/{bin/busybox,usr/bin/jq,sbin/setcap,sbin/getcap}
	# These two are loaded on demand, so no program lists them.
	add_library libgcc_s.so.1
	add_library libpfm.so.4
	if grep -qs "hwtally watch" "${scripts[@]}"; then
		add_library libncursesw.so.6
		install -D {,"$tree"}/lib/terminfo/l/linux
	fi
	! grep -qs "hwtally profile" "${scripts[@]}" || add_library libdw.so.1
	cp tests/lab/init "$tree/"
	cp tests/lab/lab-pmu "$tree/bin/"
	printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/tmp:/bin/sh \
		nobody:x:65534:65534::/tmp:/bin/sh >"$tree/etc/passwd"
	printf '%s\n' root:x:0: user:x:1000: nogroup:x:65534: >"$tree/etc/group"
}

# Without their debugging information, which a guest would take long to unpack. Only a profile needs it.
add_built_programs() {
	local file
	for file in $(programs_for "$build" "${scripts[@]}" | grep -v -e '\.a$' -e ^tests/model/); do
		mkdir -p "$(dirname "$tree/hwtally/build/$file")"
		"$triplet-strip" --strip-debug -o "$tree/hwtally/build/$file" "$build/$file"
		[[ $file != */profile-work ]] || cp "$build/$file" "$tree/hwtally/build/$file"
		add_libraries_of "$build/$file"
	done
	find "$build" -maxdepth 1 -type l -exec cp -P -t "$tree/hwtally/build" {} +
}

add_modules() {
	local folder=$tree/lib/modules/$release module
	mkdir -p "$folder"
	for module in "$root"{,/usr}/lib/modules/"$release"/kernel/arch/x86/{kernel/{msr,cpuid},events/{rapl,intel/intel-uncore}}.ko*; do
		xz -dcf "$module" >"$folder/$(basename "$module" .xz)"
	done
	for module in $(needs_of module); do
		cp "$build/modules/$release/$module"/*.ko "$folder/"
	done
	for module in "$folder"/*.ko; do echo "${module##*/}:"; done >"$folder/modules.dep"
}

add_needs() {
	local item files
	for item in $(needs_of debian); do
		mapfile -t files < <(tests/lab/debian programs "$arch" "$item")
		add_programs /opt/debian "${files[@]}"
	done
	for item in $(needs_of shared); do
		[[ ! -e $SHARED_DATA/$item ]] || (cd "$SHARED_DATA" &&
			cp -RL --no-preserve=mode --parents "$item" "$tree/shared/data")
	done
	for item in $(needs_of source); do cp -RL --parents "$item" "$tree/hwtally"; done
	add_programs /opt "${extra_files[@]}"
}

add_clouds() {
	local file
	[[ " ${needs[*]} " == *' clouds '* && -d $SHARED_DATA/perfmon ]] || return 0
	for file in "$SHARED_DATA"/cloud/*.csv; do
		mkdir -p "$tree/opt/clouds"
		tests/lab/cloud-settings "$file" >"$tree/opt/clouds/$(basename "$file" .csv)"
	done
}

add_scripts() {
	mkdir "$tree/scripts"
	cp "${scripts[@]}" "$tree/scripts/"
	with_helpers "${scripts[@]}" | sed -n '/^tests/p' |
		xargs cp --parents -t "$tree/hwtally" tests/run-script
	printf 'export PROFILE=%q VERBOSE=%q SEED=%q ROUNDS=%q\nmode=%s\n' \
		"$profile" "${VERBOSE:-}" "${SEED:-}" "${ROUNDS:-}" "$mode" >"$tree/etc/lab"
}

# For ./dev coverage. The programs write their counts where they were built.
add_counter_files() {
	local file
	counter_files "$build" | while read -r file; do
		[[ -d $tree${file%/*} ]] || mkdir -p "$tree${file%/*}"
		: >"$tree$file"
	done
	find "$tree$PWD/$build" -name '*.gcda' -exec chmod 666 {} +
	printf 'export GCOV_ERROR_FILE=/dev/null\ncounts=%q\n' "$PWD/$build" >>"$tree/etc/lab"
}

pack_image() {
	tree=$work/root
	add_system
	add_built_programs
	add_modules
	add_needs
	add_clouds
	add_scripts
	[[ ! ${COVERAGE:-} ]] || add_counter_files
	chmod -R a+rX "$tree"
	(cd "$tree" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$work/initrd"
}
