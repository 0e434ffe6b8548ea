#!/usr/bin/env bats
# The C programs with known answers, under both detectors and both kinds of event.
# shellcheck disable=SC2317 # each check() is called by name
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# in_every_mode CHECK COMMAND...
in_every_mode() {
	./untraced "${@:2}" >expected
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./traced "${@:2}"
		equal "$(cat stdout)" "$(cat expected)"
		"$1"
	done
}

@test "trees: every node is born once, in one thread or three" {
	check() { equal "$(query '[.rows[] | [.name, .born, .bytes / 16]]')" "[[\"struct node\",$(cat stdout),$(cat stdout)]]"; }
	build "$cases/trees.c"
	in_every_mode check 8 1
	in_every_mode check 8 3
	record_whole '' ./traced 16 1
	equal "$(row 'struct node' .born)" 8449775
}

@test "cycles die" {
	check() { objects 'struct owner' 50000 0 100 && objects 'struct pet' 50000 0 100; }
	build "$cases/cycles.c"
	in_every_mode check
}

@test "the program's own finalizers and hook work" {
	check() { objects 'struct handle' 10000 0 0 && equal "$(cat stdout)" 'ok ok ok'; }
	build "$cases/own_finalizers.c"
	in_every_mode check
}

@test "a freed address that is used again is another object" {
	check() { objects 'struct scratch' 200000 200000 0 && objects 'struct record' 5000 0 5000; }
	build "$cases/explicit_free.c"
	in_every_mode check
}

@test "threads that end early lose nothing" {
	check() {
		objects 'struct message' 10000 0 400
		equal "$(query '[(.rows | length), ([.rows[].born] | unique)]' thread)" '[400,[25]]'
	}
	build "$cases/short_threads.c"
	in_every_mode check
}

@test "odd source keeps its meaning, its file name and its lines" {
	check() { equal "$(query '[.rows[] | [.name, .born, .alive]]')" '[["struct cell",3001,3001]]'; }
	build "$cases/odd_source.c"
	in_every_mode check
}

@test "each object of a forking program is born once" {
	check() {
		equal "$(row 'struct before' .born) $(row 'struct in_child' .born)" '300 200000'
		equal "$(query '[.rows[].born]' process)" '[50000,50000,50000,50000,300]'
	}
	build "$cases/forks.c"
	in_every_mode check
}

@test "a killed program's trace is marked incomplete" {
	build "$cases/crashes.c"
	record '' ./traced 9
	equal "$exit_status $(query .complete)" '137 false'
	between "$(row 'struct item' .born)" 90000 100000
	contains "$(gclife report trace | head -n 1)" INCOMPLETE
}
