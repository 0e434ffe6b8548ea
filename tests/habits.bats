#!/usr/bin/env bats
# What servers do with their process, their threads and their descriptors.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build "$programs/habits.c"
	start_daemon "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/*traced .
}

# as_untraced 'OPTIONS' HABIT
as_untraced() {
	record_whole "$1" ./traced "$2"
	equal "$(cat stdout)" "$(./untraced "$2")"
}

@test "a program that becomes a daemon, or leaves by quick_exit" {
	for habit in daemon fork_twice quick_exit; do
		record_whole '' ./traced "$habit"
		objects 'struct before' 300 0 10
		objects 'struct after' 50000 0 0
	done
}

@test "a server that gives up root, and then forks" {
	[ "$(id -u)" = 0 ] || skip 'only root can become another user'
	record_whole '' timeout -s KILL 60 ./traced stranger
	objects 'struct after' 50000 0 0
}

@test "a program that has LTTng's own wrappers of fork and close, before or after gclife" {
	wrappers=liblttng-ust-fork.so.1:liblttng-ust-fd.so.1
	for preload in "$wrappers:\$LD_PRELOAD" "\$LD_PRELOAD:$wrappers"; do
		record_whole '' sh -ec "for habit in daemon close; do LD_PRELOAD=$preload ./traced \$habit; done"
		objects 'struct after' 100000 50000 0
	done
}

@test "a program that shuts libgc down is not collected after that" {
	record '' ./traced deinit
	equal "$exit_status $(query '[.total.born, (.problems[] | test("no last collection"))]')" '0 [300,true]'
}

@test "libraries that are loaded, unloaded and deleted keep their names" {
	cc "$programs/plugins.c" -o plugins
	for name in first second; do
		gclife cc --trace -shared -fPIC "-Dtheirs=$name" "$programs/library.c" -o "$name.so" -lgc
	done
	for mode in --stacks --plain; do
		mkdir gone
		cp first.so second.so gone
		record_whole "$mode" ./plugins gone/{first,second,first,second,first}.so
		rm -r gone report.json
		equal "$(row 'struct first' .born) $(row 'struct second' .born)" '300 200'
		equal "$(query '[.rows[].name | test("library.c:[0-9]+$")] | unique' site)" '[true]'
	done
}

@test "exec loses nothing, and alive is what was reachable" {
	for mode in '' '--deaths finalizer'; do
		as_untraced "$mode" exec
		objects 'struct before' 300 0 10
		objects 'struct after' 50000 0 1
	done
}

@test "after an exec that fails, the program and the recording go on" {
	for mode in '' '--deaths finalizer'; do
		as_untraced "$mode" failed_exec
		objects 'struct after' 50000 0 1
		objects 'struct farewell' 100 0 0
	done
	record '' ./traced failed_exec_killed
	equal "$exit_status $(query '[.problems[] | test("without its last records")]')" '137 [true]'
}

@test "descendants with a cleared environment are traced, and find it clear" {
	record_whole '' ./traced spawn
	equal "$(query '[.rows[].born]' process)" '[50300,50300,300]'
	record_whole --stacks env -i A=1 sh -c './untraced go_on; env -i B=2 LD_PRELOAD=libm.so.6 /usr/bin/env'
	equal "$(paste -sd ' ' stdout) $(query .total.born)" 'B=2 LD_PRELOAD=libm.so.6 50300'
	record_whole '' env LD_PRELOAD=libm.so.6 ./untraced go_on
	equal "$(query .total.born)" 50300
}

@test "children of _Fork, clone and the raw system call are processes of their own" {
	for mode in '' '--deaths finalizer'; do
		record "$mode" ./traced clone
		equal "$exit_status $(query '[.rows[].born]' process)" '0 [50000,50000,50000,300]'
		equal "$(query '[.problems[] | test("like 2 more.*no last collection")]')" '[true]'
	done
}

@test "such a child lacks LTTng's counters, so with those its objects are only counted" {
	record '--context perf:thread:page-fault' ./traced clone
	equal "$exit_status $(query '[.complete, .total.born]')" '0 [false,300]'
	contains "$(query .problems)" 'lacks 150,000 of 150,300 births'
}

@test "threads that exit or are cancelled, and allocate in key destructors" {
	for mode in '' '--deaths finalizer' '--plain --deaths marks'; do
		record_whole "$mode" ./traced threads
		objects 'struct after' 50000 0 0
		objects 'struct farewell' $((20 * $(getconf PTHREAD_DESTRUCTOR_ITERATIONS))) 0 0
		equal "$(query '[.rows[].born] | [length, unique]' thread)" '[21,[300,2504]]'
	done
}

@test "closing every descriptor, or taking their numbers, harms neither side" {
	for habit in close closefrom close_range dup2; do
		as_untraced --plain "$habit"
		objects 'struct after' 50000 50000 0
		[ ! -s victim ]
	done
}

@test "a program that takes LTTng's very descriptors has its way, and the report is whole or says that it is not" {
	for habit in dup2_all raw_close; do
		record --plain ./traced "$habit"
		equal "$exit_status $(cat stdout)" "0 $(./untraced "$habit")"
		equal "$(query .complete)" "$(query '.total.born == 50300')"
	done
}
