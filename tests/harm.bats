#!/usr/bin/env bats
# gclife's shortcuts and extra collections do not change a program, and ordinary endings give a whole
# trace. No daemon runs here but those of gclife record.
# shellcheck disable=SC2016 # for inner shells
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

harm=$cases/harm

setup_file() { export LTTNG_HOME=$BATS_FILE_TMPDIR; }
teardown_file() { true; }

# as_untraced 'OPTIONS' ARGUMENT... records ./traced, which must print and end as ./untraced does.
as_untraced() {
	local expected
	expected=$({ (exec ./untraced "${@:2}" 2>&1); } 2>/dev/null; echo "status $?")
	record "$1" ./traced "${@:2}"
	equal "$* $(cat stdout stderr; echo "status $exit_status")" "$* $expected"
}

@test "a setting of libgc's that changes after its start takes effect, recorded or not" {
	build "$programs/late_settings.c"
	for way in on off variable manual; do
		equal "$way $(./traced "$way")" "$way $(./untraced "$way")"
		as_untraced '' "$way"
		equal "$(query '[.complete, .total.born]')" '[true,1200000]'
	done
}

@test "LTTng's page in /dev/shm may be truncated, and gclife does not let others write to it" {
	unshare --map-root-user --mount true || skip 'this user cannot have a /dev/shm of its own'
	cat >cut.c <<-'END'
		#include <gc.h>
		#include <stdlib.h>
		#include <unistd.h>
		int main(void) {
			GC_INIT();
			int status = system("stat -c %a /dev/shm/lttng-ust-wait-* && truncate -s 0 /dev/shm/lttng-ust-wait-*");
			for (int i = 0; i < 50; i++) usleep(1000), status |= !GC_MALLOC(8);
			return status;
		}
	END
	build cut.c
	run -0 unshare --map-root-user --mount sh -ec 'mount -t tmpfs tmpfs /dev/shm; exec ./traced'
	equal "$output" 644
}

@test "--hidden-pointers leaves data, debug headers and untouched memory alone" {
	build "$harm/debug_atomic.c"
	as_untraced --hidden-pointers
	equal "$(cat stdout)" "'hello'"
	build "$harm/hidden_costs.c"
	record_whole --hidden-pointers ./traced
	between "$(cut -d ' ' -f 1 stdout)" 0 20
	sed 's/aligned_alloc(4096, /GC_MALLOC_ATOMIC(/' "$harm/hidden_costs.c" >atomic.c
	build atomic.c
	record_whole --hidden-pointers ./traced
	between "$(cut -d ' ' -f 1 stdout)" 0 $(($(./untraced | cut -d ' ' -f 1) + 20))
}

@test "--hidden-pointers runs a program that is built with a sanitizer" {
	for sanitizer in address undefined leak; do
		gcc -g -fsanitize="$sanitizer" "$cases/collector/hidden_pointer.c" -o untraced -lgc
		cp untraced traced
		LSAN_OPTIONS=detect_leaks=0 as_untraced --hidden-pointers
		equal "$(query '[.complete, any(.findings[]; .kind == "hidden_pointer")]')" '[true,true]'
	done
}

@test "gclife forces no collection where the program is not ready for one" {
	for mode in --heap '--collect-every 64k'; do
		build "$harm/heap_fork.c"
		as_untraced "$mode"
		contains "$(query .problems)" 'is the child of a fork that libgc was not told of'
		build "$programs/unready.c"
		for way in fiber thread manual; do
			as_untraced "$mode" "$way"
			equal "$(cat stdout) $(query '[.complete, .total.born]')" '0 collections [true,40000]'
		done
	done
}

@test "a child that libgc need not be told of has its last collection" {
	sed '/pthread_create/d' "$harm/heap_fork.c" >alone.c
	build alone.c
	as_untraced --heap
	equal "$(query '[.complete, .total.born, .total.alive < 10]')" '[true,20001,true]'
}

@test "PR_SET_NO_NEW_PRIVS is no sandbox, and a filter is one however it is installed" {
	build "$programs/hard_endings.c" -lseccomp
	for pair in signal:1000 refused_filter:1000 fork:2000 filter:1000 libseccomp:1000; do
		as_untraced '' "${pair%:*}"
		equal "$pair $(query .problems) $(row 'struct item' .born)" "$pair [] ${pair#*:}"
	done
	[ "$(uname -m)" = x86_64 ] || return 0
	build "$programs/hard_endings.c" -lseccomp -DBY_INSTRUCTION
	as_untraced '' filter
	equal "$exit_status $(query .problems)" '2 []'
}

@test "threads that hog libgc's lock neither keep the process from ending nor cost it the last collection" {
	ulimit -c 0
	build "$programs/lock_hogs.c"
	for way in collect allocate; do
		for pair in return:0 abort:134 signal:143 signal_in_libgc:142; do
			record '' timeout -s KILL 20 ./traced $way "${pair%:*}"
			equal "$way $pair $exit_status $(query .problems)" "$way $pair ${pair#*:} []"
			objects 'struct item' 1000 0 1000
		done
		record '--sample 512k' timeout -s KILL 20 ./traced $way abort
		equal "$way $exit_status $(query .problems)" "$way 134 []"
	done
}

@test "a crash ends the process even if the last collection would never end" {
	ulimit -c 0
	build "$programs/endless_marking.c"
	record '' timeout -s KILL 20 ./traced
	equal "$exit_status $(query '[.complete, .total.born]')" '139 [false,1]'
}

@test "a stack overflow loses nothing, and what the stack holds is alive" {
	ulimit -c 0
	build "$programs/hard_endings.c" -lseccomp
	for way in main thread own_stack own_handler handler_without_stack on_stack; do
		expected=$(./untraced "$way"; echo "status $?")
		record --heap ./traced "$way"
		equal "$way $(cat stdout; echo "status $exit_status") $(query .problems)" "$way $expected []"
		objects 'struct item' 1000 0 100
		equal "$(gclife why --json --snapshot exit trace 'struct item' | jq -r '.paths[0].root_kind')" stack
	done
}

@test "Crystal ends from a fiber, a trap or a signal with a whole trace" {
	needs crystal
	gclife crystal --trace build "$harm/exit_from_fiber.cr" -o traced
	for pair in trap:0 fiber:0 wait:130; do
		record --heap ./traced "${pair%:*}"
		equal "$pair $exit_status $(query .problems)" "$pair ${pair#*:} []"
		objects Session 200000 0 2000
		contains "$(gclife why --snapshot exit trace Session)" KEPT
	done
	gclife record --quiet -o switching -- sh -c 'echo $$ >pid; exec ./traced switch' &
	wait_for test -e ready
	kill -TERM "$(cat pid)"
	wait $! || equal $? 143
	equal "$(gclife report --json switching | jq -c .problems)" '[]'
}

@test "a report without a last collection gives the one cause that there was" {
	build "$programs/endings.c"
	while IFS=: read -r way cause; do
		record '' ./traced "$way" </dev/null
		equal "$(query '.problems | length')" 1
		contains "$(query '.problems[0]')" "(traced) $cause. So it had no last collection"
	done <<-'END'
		other_stack:ended on a stack that libgc does not know
		in_collection:ended within a call to libgc
		locked:ended within a call to libgc
		freed_roots:ended with roots that libgc could not read
		deaf_thread:had a thread that libgc could not stop
	END
	build "$programs/hard_endings.c" -lseccomp
	for pair in 'killed:killed outright, as by SIGKILL' 'killed_filter:killed in a seccomp sandbox'; do
		as_untraced '' "${pair%:*}"
		equal "$(query '[(.problems | length), .total.born]')" '[1,1000]'
		contains "$(query '.problems[0]')" "ended without its last records: it was ${pair#*:}"
	done
}

# bats test_tags=long
@test "--hidden-pointers counts every object, however many sites make them" {
	{
		echo '#include <gc.h>'
		echo '#include <stdlib.h>'
		echo 'struct lost { long words[4]; } **table;'
		echo '__attribute__((noinline)) void fill(void) {'
		seq 0 599 | sed 's/.*/table[&] = GC_NEW(struct lost);/'
		echo '} int main(void) { GC_INIT(); table = malloc(600 * sizeof *table); fill(); GC_gcollect(); }'
	} >sites.c
	build sites.c
	record_whole --hidden-pointers ./traced
	between "$(query '[.findings[] | select(.kind == "hidden_pointer").evidence.objects] | add')" 590 600
}
