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
	for seed in {1..4}; do
		equal "$(stress_compare "$seed" 3>&-)" ''
	done
}

# with_fault FILE SED-SCRIPT puts an installation first in PATH whose runtime has that change.
with_fault() {
	local source object objects=()
	cp -r "$prefix" faulty
	sed "$2" "$root/$1" >faulty.c
	run -1 cmp -s faulty.c "$root/$1"
	for source in $(cd "$root" && find clib common format -name '*.c' ! -path "$1"); do
		object=$GCLIFE_BUILD/${source%/*}/.libs/libgclife_la-$(basename "$source" .c).o
		[ ! -e "$object" ] || objects+=("$object")
	done
	cc -O2 -w -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -I"$root"/{.,clib,clib/include,common,"${1%/*}"} faulty.c "${objects[@]}" \
		-Wl,--version-script="$root/clib/libgclife.map",-soname,libgclife.so.0 -lm -o "$(realpath faulty/lib/libgclife.so.0)"
	PATH=$PWD/faulty/bin:$PATH
	stress_build "$programs"
}

@test "it fails if what finalizer cycles pin is taken for dead" {
	with_fault clib/lifecycle/last_collection.c '/finalizer_cycles_mark(/d'
	contains "$(stress_run 20)" 'seed 20, GC_MARKERS=1 : born, freed, bytes and alive are'
}

@test "it fails if dlsym leads past the hooks" {
	with_fault clib/hooks/lookup.c 's/? hook->own :/? found :/'
	contains "$(stress_run 20)" 'seed 20, GC_MARKERS=1 : born, freed, bytes and alive are'
}

# first_failure SEED... prints what differs for the first of them that fails.
first_failure() {
	local seed
	for seed in "$@"; do
		! stress_run "$seed" 2>/dev/null | grep . || return 0
	done
}

# bats test_tags=long
@test "it fails if a frame of variable size is trusted to end where it did last time" {
	with_fault clib/stacks/last_stack.c 's/if (outer->pointer && save != POINTER_KEPT)/if (false)/'
	contains "$(first_failure 15 35 50 70)" 'stacks differ'
}

# bats test_tags=long
@test "it fails if the dummy at the end of a coroutine is read as code" {
	with_fault clib/base/readable.c 's/return was_read;/return true;/'
	contains "$(first_failure 15 35 50 70)" 'no tally'
}

# bats test_tags=long
@test "it fails if addresses are forgotten only once dlclose has returned" {
	with_fault clib/lifecycle/birth.c '/unloads_catch_up(/d'
	contains "$(first_failure 5 10 20 25 30 40 45 55 60 65 75 80)" 'sites differ'
}
