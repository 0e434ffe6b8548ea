#!/usr/bin/env bats
# A few seeds of the differential test. make stress runs thousands.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/stress.bash
. "$BATS_TEST_DIRNAME/stress.bash"

@test "seeded programs agree with their own tally, in each mode of libgc and each way of recording" {
	stress_build "$programs"
	for seed in {1..20}; do
		equal "$(stress_run "$seed")" ''
	done
}

# with_fault FILE SED-SCRIPT puts an installation first in PATH whose runtime has that change.
with_fault() {
	local source object objects=()
	cp -r "$prefix" faulty
	sed "$2" "$root/$1" >faulty.c
	run -1 cmp -s faulty.c "$root/$1"
	for source in $(cd "$root" && find clib common -name '*.c' ! -path "$1"); do
		object=$GCLIFE_BUILD/${source%/*}/.libs/libgclife_la-$(basename "$source" .c).o
		[ ! -e "$object" ] || objects+=("$object")
	done
	cc -O2 -w -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -I"$root"/{clib,clib/include,common,"${1%/*}"} faulty.c "${objects[@]}" \
		-Wl,--version-script="$root/clib/libgclife.map",-soname,libgclife.so.0 -lm -o "$(realpath faulty/lib/libgclife.so.0)"
	PATH=$PWD/faulty/bin:$PATH
	stress_build "$programs"
}

@test "it fails if what finalizer cycles pin is taken for dead" {
	with_fault clib/lifecycle/last_collection.c '/cycles_mark(/d'
	contains "$(stress_run 20)" 'seed 20, GC_MARKERS=1 : born, freed, bytes and alive are'
}

@test "it fails if dlsym leads past the hooks" {
	with_fault clib/hooks/lookup.c 's/? hook->own :/? found :/'
	contains "$(stress_run 20)" 'seed 20, GC_MARKERS=1 : born, freed, bytes and alive are'
}
