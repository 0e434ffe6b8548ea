#!/usr/bin/env bats
# Signals: the program's own handlers, and its death.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ulimit -Sc 0
}

ending() { echo "$exit_status $(query .complete)"; }

# record_and_send SIGNAL 'OPTIONS' WAY sends it twice, as timeout(1) does.
record_and_send() {
	rm -f stderr
	(
		wait_for test -s stderr
		pid=$(cat stderr)
		kill -s "$1" "$pid"
		kill -s "$1" "$pid" 2>/dev/null || true
	) 3>&- &
	record "$2" env --default-signal ./traced "$3"
	wait $!
}

@test "a fatal signal that can be caught loses nothing" {
	build "$cases/crashes.c"
	for pair in 11: 6: 15: '11:--deaths finalizer' 6:--plain '15:--stacks'; do
		record "${pair#*:}" ./traced "${pair%%:*}"
		equal "$(ending)" "$((128 + ${pair%%:*})) true"
		objects 'struct item' 100000 0 1
	done
	contains "$(query '.notes[]')" 'was ended by a signal'
}

@test "however the program brings that about, its status and output stay" {
	build "$programs/deaths.c"
	for way in fault divide abort pipe real_time raise_again one_shot abort_handler fault_in_thread; do
		run env --default-signal ./untraced "$way"
		between "$status" 129 192
		record '' env --default-signal ./traced "$way"
		equal "$way $(ending) $(cat stdout)" "$way $status true $output"
		objects 'struct item' 20000 0 10
	done
}

@test "where no last collection is safe, every birth is still there, and the report says so" {
	build "$programs/deaths.c"
	for pair in in_collector:139 census_hangs:143; do
		record '' ./traced "${pair%:*}"
		equal "$(ending) $(row 'struct item' .born)" "${pair#*:} false 20000"
		equal "$(query '[.problems[] | test("no last collection")]')" '[true]'
	done
}

@test "Ctrl-C or SIGTERM, while the program sleeps, allocates or waits for its threads" {
	build "$programs/deaths.c"
	for way in sleep work threads; do
		for choice in INT:130: TERM:143: 'TERM:143:--deaths finalizer'; do
			IFS=: read -r signal code mode <<<"$choice"
			record_and_send "$signal" "$mode" "$way"
			equal "$way $(ending) $(cat stdout)" "$way $code true "
			objects 'struct item' 20000 0 10
		done
	done
}

@test "a handler that exits never finds the runtime at work" {
	build "$programs/deaths.c"
	for _ in 1 2 3; do
		record_and_send TERM --plain own_exit
		equal "$exit_status $(query '[.problems[] | select(test("no last collection") | not)]')" '15 []'
	done
}

@test "the core dump shows the fault, and a heap that gclife has not collected" {
	[[ $(cat /proc/sys/kernel/core_pattern) == core* ]] || skip 'this machine sends core dumps elsewhere'
	ulimit -Sc unlimited || skip 'core dumps are forbidden here'
	build "$programs/deaths.c"
	examine() {
		# shellcheck disable=SC2016 # for gdb
		gdb -nx -batch -ex 'echo facts\n' -ex 'info symbol $pc' -ex 'p $_siginfo.si_signo' -ex 'p $_siginfo.si_code' \
			-ex 'p $_siginfo._sifields._sigfault.si_addr' -ex 'p (long)GC_gc_no' "$1" core* 2>&1 | sed -n '/^facts/,$ { s/ + .*//; s/ in section.*//; p }'
		rm core*
	}
	export GC_INITIAL_HEAP_SIZE=4M GC_MARKERS=1
	run -139 ./untraced fault
	expected=$(examine untraced)
	contains "$expected" $'fault\n$1 = 11\n$2 = 1\n'
	record '' ./traced fault
	equal "$(examine traced)" "$expected"
	equal "$(ending)" '139 true'
	objects 'struct item' 20000 0 10
	record '--deaths finalizer' ./traced abort
	equal "$(ending)" '134 true'
	objects 'struct item' 20000 0 10
	record '' ./traced fault_in_thread
	equal "$(ending) $(row 'struct item' .born)" '139 false 20000'
}

@test "sigaction() and its kin answer as if untraced" {
	build "$programs/handlers.c"
	./untraced dispositions >expected
	contains "$(cat expected)" 'detailed 10 -1 42 0 0 1'
	record_whole '' ./traced dispositions
	diff expected stdout
}

@test "the first process of a namespace still ignores what it has no handler for" {
	unshare --pid --fork true || skip 'this user cannot make a namespace'
	build "$cases/crashes.c"
	record_whole '' unshare --pid --fork ./traced 15
}

@test "objects that a handler makes and frees are counted" {
	build "$programs/handlers.c"
	for mode in '' '--deaths finalizer' '--plain --deaths marks'; do
		record_whole "$mode" ./traced
		objects 'struct sudden' 400 200 0
		objects 'struct steady' "$(cat stdout)" 0 1
	done
}

@test "a handler may jump out of an allocation" {
	build "$programs/handlers.c"
	for mode in '' '--plain --deaths marks'; do
		record "$mode" timeout -s KILL 60 ./traced jump
		equal "$exit_status $(query .lost_events)" '0 0'
		between "$(row 'struct steady' .born)" "$(cat stdout)" $(($(cat stdout) + 400))
	done
}
