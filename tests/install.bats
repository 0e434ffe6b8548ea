#!/usr/bin/env bats
# The installed files.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "an installation works from anywhere, a folder with spaces included" {
	cp -a "$prefix" 'my tools'
	needs nim
	NIM=$(command -v nim)
	export NIM
	PATH=$PWD/'my tools/bin':/usr/bin:/bin
	gclife cc --trace "$cases/cycles.c" -o program -lgc
	contains "$(ldd program)" "$PWD/my tools/lib/gclife/libgclife.so"
	record_whole '' ./program
	objects 'struct pet' 50000 0 100
	cp "$cases/kinds.nim" .
	gclife nim --trace c --hints:off kinds.nim
	record_whole '' ./kinds
	objects Node 1000 0 1000
}

@test "nothing installed looks for a library in the build folder" {
	run -1 grep -F "$root" <<<"$(readelf -d "$prefix/bin/gclife" "$prefix"/lib/*.so "$prefix"/lib/gclife/*.so | grep PATH)"
}

@test "configure names the package of each part that is missing" {
	[ ! -e "$root/config.status" ] || skip 'the sources are configured in place, which forbids a second folder'
	PKG_CONFIG_LIBDIR=$PWD PKG_CONFIG_PATH='' run -1 "$root/configure"
	contains "$output" 'apt-get install libgc-dev liblttng-ust-dev liblttng-ctl-dev libbabeltrace2-dev libglib2.0-dev libjansson-dev libdw-dev'
}
