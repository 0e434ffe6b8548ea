#!/usr/bin/env bats
# Other builds and releases of libgc, in the folders that LIBGCS lists. scripts/libgcs makes them.
# shellcheck disable=SC2317 # on_each calls the functions by their names
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/stress.bash
. "$BATS_TEST_DIRNAME/stress.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[ -n "${LIBGCS-}" ] || skip 'LIBGCS names no folder; ./dev test needs apt to build some'
}

# on_each FUNCTION calls it with each libgc in place. NO_THREADS is set for one that has none.
on_each() {
	local folders folder
	IFS=: read -ra folders <<<"$LIBGCS"
	for folder in "${folders[@]}"; do
		echo "on $folder" >&2
		[ -e "$folder/libgc.so.1" ]
		unset NO_THREADS
		[[ $(nm -D "$folder/libgc.so.1") == *GC_pthread_create* ]] || export NO_THREADS=1
		GC_LOG_FILE=libgc.log LD_LIBRARY_PATH=$folder "$1" # some builds warn as they start
	done
}

is_unknown() { [[ $LD_LIBRARY_PATH == */unknown-release ]]; }
has_own_malloc() { [[ $LD_LIBRARY_PATH == */own-malloc ]]; }

agrees_with_tally() {
	local seed
	! has_own_malloc || local -x SCANS_EVERYTHING=1
	for seed in $(seq "${LIBGC_SEEDS:-4}"); do
		! has_own_malloc || ((seed % 5 < 2)) || continue # the others need LTTng in the process
		equal "$(stress_run "$seed")" ''
	done
}

# With glibc 2.43, a libgc that replaces malloc hangs in the simplest program with a thread.
fails_without_gclife() {
	has_own_malloc && ! timeout 20 ./one_thread &&
		echo "# left out $LD_LIBRARY_PATH, which cannot run a thread even without gclife" >&3
}

@test "the differential test" {
	stress_build "$programs"
	cc -x c - -o one_thread -lgc -pthread <<-'END'
		#define GC_THREADS
		#include <gc.h>
		static void *run(void *unused) { return GC_MALLOC(8); }
		int main(void) { pthread_t t; GC_INIT(); pthread_create(&t, 0, run, 0); pthread_join(t, 0); GC_gcollect(); }
	END
	tested() { is_unknown || fails_without_gclife || agrees_with_tally; }
	on_each tested
}

@test "objects have the kind and size that libgc would give, recorded or not" {
	build "$cases/harm/wide_free_lists.c"
	check() {
		equal "$(./traced)" '0 of the wrong kind, 0 not cleared, 0 lost'
		record_whole '' ./traced
		equal "$(cat stdout) $(query .total.born)" '0 of the wrong kind, 0 not cleared, 0 lost 261000'
	}
	on_each check
}

@test "the survivors are counted exactly, and a snapshot has their holder" {
	build "$cases/manners/blocksize.c"
	check() {
		record --heap ./traced
		equal "$exit_status $(cat stdout stderr) $(query .problems)" '0 intact 5000 []'
		objects 'struct kept' 5000 0 5000
		between "$(row 'struct junk' .alive)" 1 12
		run gclife why trace 'struct kept'
		if is_unknown; then contains "$output" INCOMPLETE; else contains "$output" 'MB  head'; fi
	}
	on_each check
}

@test "the parts of the heap are true, or are left out with the reason" {
	build "$cases/truth/heap_parts.c"
	check() {
		record_whole '' ./traced
		if is_unknown; then
			equal "$(query .heap_parts)" '[]'
			contains "$(query .notes)" 'libgc 99.0.0 is a release whose private layout gclife does not know'
			return
		fi
		between "$(query '.heap_parts[-1].live')" 2500000 4010000
		between "$(query '.heap_parts[-1].pinned_free')" 0 200000
	}
	on_each check
}

@test "finalizer cycles are found, or the report says why they cannot be" {
	build "$cases/truth/final_cycle.c"
	check() {
		record '' ./traced
		if is_unknown; then
			contains "$(query .problems)" "could not find this libgc's private table of finalizers"
			return
		fi
		equal "$(query .problems) $(row 'struct door' .alive) $(row 'struct lock' .alive)" '[] 5000 5000'
		equal "$(query '.findings[0].kind')" finalizer_cycle
	}
	on_each check
}

@test "the last collection runs at a signal, before an exec, and at an overflow" {
	ulimit -c 0
	build "$programs/hard_endings.c" -lseccomp -Wl,-z,lazy
	check() {
		for pair in signal:130 exec:0 main:139 own_handler:11; do
			record '' ./traced "${pair%:*}"
			equal "$pair $exit_status $(query .problems)" "$pair ${pair#*:} []"
			objects 'struct item' 1000 0 100
		done
	}
	on_each check
}

@test "the collection before an exec runs no finalizer, and is undone if the exec fails" {
	build "$programs/finalized_exec.c"
	cp /bin/true busy
	check() {
		record_whole '' ./traced /bin/true
		between "$(query .total.died)" 900 1000
		record '' ./traced ./busy 7>>busy # a file that is open for writing cannot be run
		equal "$(cat stdout) $(query .total.born)" '0 early, most later 1000'
	}
	on_each check
}

@test "a program whose libgc scans every mapping runs without LTTng, and the trace says so" {
	[[ $LIBGCS == */own-malloc* ]] || skip 'LIBGCS has no build called own-malloc'
	build "$cases/manners/blocksize.c"
	check() {
		has_own_malloc || return 0
		equal "$(./traced)" 'intact 5000'
		record --plain ./traced
		equal "$(cat stdout)" 'intact 5000'
		contains "$(query .problems)" 'its libgc scans all of its memory'
	}
	on_each check
}
