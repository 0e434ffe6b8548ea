# shellcheck shell=bash
# shellcheck disable=SC2034 # the lists are for ./dev
# What each job needs, and how to get it.

# Debian's and Ubuntu's names, then what to look for elsewhere.
declare -A build_needs=(
	[build-essential]='gcc, g++, make and glibc 2.36' [autoconf]='Autoconf 2.71' [automake]=Automake
	[libtool]=Libtool [pkgconf]=pkg-config [libgc-dev]='libgc (bdwgc) 8.2'
	[liblttng-ust-dev]='LTTng-UST 2.13' [lttng-tools]='LTTng-tools 2.13'
	[liblttng-ctl-dev]=liblttng-ctl [babeltrace2]='babeltrace2 2.0' [libbabeltrace2-dev]=libbabeltrace2
	[libglib2.0-dev]='GLib 2.70' [libjansson-dev]=Jansson [libdw-dev]="elfutils' libdw and libelf"
	[systemtap-sdt-dev]="SystemTap's sys/sdt.h" [zlib1g-dev]=zlib [libiberty-dev]="binutils' libiberty"
	[libzydis-dev]='Zydis 4' [libmicrohttpd-dev]='GNU libmicrohttpd 0.9.71'
	[libjs-chart.js]='Chart.js 3 (name its files in CHART_JS and CHART_JS_LICENCE)'
)
test_packages=(check bats jq babeltrace clang lld llvm binutils-gold nim stalin mandoc util-linux
	bsdutils procps w3m crystal libpcre3-dev libevent-dev ecl nix-bin guile-2.2 guile-3.0 gdb tmux iproute2
	abigail-tools chromium-headless-shell golang-go python3-bt2 mypy cmake ninja-build meson ccache git
	strace time heaptrack musl-tools libc6-dev-i386 dpkg-dev libseccomp-dev nodejs systemd debuginfod)
bench_packages=(curl jq nim crystal libpcre3-dev libevent-dev ecl nix-bin guile-3.0 time uftrace heaptrack valgrind zstd
	asymptote neko parser3-cgi poke stalin w3m)
# Large programs that others wrote, for the suites in tests/real.
real_packages=(maxima-sage nix-bin lilypond curl wrk w3m asymptote goo neko parser3-cgi poke)
lint_packages=(check clang-format clang-tidy shellcheck mandoc)

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") == *'Candidate: '[0-9]* ]]; }

# Of the named packages, it installs those that this release has, and names the others.
install_packages() {
	local missing=() offered=() package
	if ! has_apt; then
		[ $# = 0 ] || echo "This system has no apt. By Debian's names, this job also uses: $*" >&2
		return 0
	fi
	for package in "$@"; do
		is_installed "$package" || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	as_root apt-get update -qq
	for package in "${missing[@]}"; do
		if is_offered "$package"; then offered+=("$package"); else echo "This release has no package $package" >&2; fi
	done
	[ ${#offered[@]} -gt 0 ] || return 0
	echo "Installing ${offered[*]}" >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		"${offered[@]}" >/dev/null
	rm -f build/Makefile # configure must look again
}

# The same, with all that the build needs.
need_packages() {
	if has_apt; then
		install_packages "${!build_needs[@]}" "$@"
		return
	fi
	if [ ! -e build/Makefile ]; then
		echo 'This system has no apt. gclife needs these or later versions, with their headers:'
		printf '  %s\n' "${build_needs[@]}" | sort -f
	fi >&2
	install_packages "$@"
}

# Installing Prometheus would start a service on a public port, and enable it for each boot. The tests
# need only its two programs, so its packages are unpacked into build/.
need_prometheus() {
	local folder=$PWD/build/prometheus package
	if ! has_apt || { command -v prometheus && command -v promtool; } >/dev/null; then return 0; fi
	if [ ! -e "$folder/usr/bin/promtool" ]; then
		is_offered prometheus || as_root apt-get update -qq
		mkdir -p "$folder"
		for package in prometheus promtool; do # Debian 12 has both programs in the first
			is_offered "$package" || continue
			(cd "$folder" && apt-get download -qq "$package" && dpkg-deb -x "$package"_*.deb . && rm "$package"_*.deb)
		done
	fi
	PATH=$PATH:$folder/usr/bin
}

conda_package() {
	[ -e "build/$1/$3" ] || micromamba create -q -y -p "$PWD/build/$1" --override-channels -c conda-forge "$2"
}

# Debian 12 has no Nim 2 and only one libgc, and Debian 13 has no Nim. Without micromamba their
# tests say so and skip.
need_conda_packages() {
	command -v micromamba >/dev/null || return 0
	conda_package conda nim=2.2 bin/nim
	conda_package conda-gc bdw-gc lib/libgc.so.1
	conda_package conda-old-gc bdw-gc=8.0.6 lib/libgc.so.1
	export NIM2=${NIM2:-$PWD/build/conda/bin/nim} NEWER_LIBGC=${NEWER_LIBGC:-$PWD/build/conda-gc/lib} \
		OLDER_LIBGC=${OLDER_LIBGC:-$PWD/build/conda-old-gc/lib}
}

# Two readers of Chrome's heap snapshots. Their packages' scripts are not run, so no browser is fetched.
need_npm_packages() {
	local folder=$PWD/build/heap-readers
	[ -z "${HEAP_READERS-}" ] || return 0
	command -v npm >/dev/null || install_packages npm
	command -v npm >/dev/null || return 0
	if ! cmp -s tests/heap-readers/package-lock.json "$folder/node_modules/installed.json"; then
		mkdir -p "$folder"
		cp tests/heap-readers/package{,-lock}.json "$folder"
		(cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null)
		cp "$folder/package-lock.json" "$folder/node_modules/installed.json"
	fi
	export HEAP_READERS=$folder
}

# need_libgcs [NAME...] adds those builds of scripts/libgcs to LIBGCS, or all of them.
need_libgcs() {
	has_apt || return 0
	LIBGCS=${LIBGCS:+$LIBGCS:}$(scripts/libgcs build/libgcs "$@")
	export LIBGCS
}

need_conda_libgcs() {
	local release
	command -v micromamba >/dev/null || return 0
	for release in 8.2.8 8.2.10 8.2.12; do
		conda_package "conda-gc-$release" "bdw-gc=$release" lib/libgc.so.1
		export LIBGCS=${LIBGCS:+$LIBGCS:}$PWD/build/conda-gc-$release/lib
	done
}
