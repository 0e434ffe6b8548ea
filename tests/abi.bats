#!/usr/bin/env bats
# The installed libraries and headers against the dumps in abi/, which `make abi-dump` renews.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() { :; }
teardown_file() { :; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[ "$(uname -m)" = x86_64 ] || skip 'the dumps are of x86-64'
	readelf -S "$prefix/lib/libgclife.so" | grep -q debug_info || skip 'this build has no -g'
	[[ $(abidw --abixml-version) == 'abidw: 2.'* ]] || skip "the dumps are in the format of Debian 12's libabigail"
}

compare() {
	"$root/tests/abi/dump" "$1" .
	# The types of the functions that gclife interposes are the C library's and libgc's.
	printf '%s\n' '[suppress_function]' 'name_not_regexp = ^gclife_' 'change_kind = function-subtype-change' >others
	local dump status=0
	for dump in headers.abi libgclife.abi libgclife-emit.abi; do
		abidiff --suppressions others "$root/tests/abi/$dump" "$dump" || status=1
	done
	return "$status"
}

@test "the ABI is that of the stored dumps" {
	compare "$prefix" || fail 'if this only adds to the ABI, run make abi-dump'
}

@test "a field that has moved, or a function that is gone, is noticed" {
	mkdir -p changed/lib
	cp -r "$prefix/include" changed
	sed -i 's/^struct gclife_call {/& int first;/' changed/include/gclife-trace.h
	cp "$prefix/lib/libgclife.so" changed/lib
	echo 'int gclife_emit_new;' | cc -g -shared -x c - -o changed/lib/libgclife-emit.so
	run -1 compare changed
	contains "$output" "'int first'"
	contains "$output" gclife_emit_free
}
