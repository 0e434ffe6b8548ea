#!/usr/bin/env bats
# LTTng's own commands, and stock babeltrace.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

teardown() { lttng destroy gclife 2>/dev/null || true; }

# Every birth and death of cases/cycles.c, as text from babeltrace.
check_events() {
	equal "$(grep -c 'gclife:object_instance:.*object_class = "struct pet", object_id = [0-9]*, size = 8, site = "program.c:12"' "$1")" 50000
	between "$(grep -c 'gclife:object_destroy:.*object_class = "struct pet"' "$1")" 49890 49900
	equal "$(grep object_instance "$1" | grep -o 'object_id = [0-9]*' | sort -u | wc -l)" 100000
}

use_template() {
	lttng load -i "$prefix/share/gclife/gclife.lttng" "--override-url=file://$PWD/trace"
	lttng start gclife
}

finish() {
	lttng stop gclife
	lttng destroy gclife
}

@test "the manual's commands, with the template" {
	[ ! -e /tmp/gclife-trace ] || skip '/tmp/gclife-trace, where the template writes, is in use'
	cp "$cases/cycles.c" program.c
	commands_in_manual gclife.1 'With the template' | sed "s|/usr/local|$prefix|" | run_commands >events
	mv /tmp/gclife-trace trace
	check_events events
	equal "$(query '[.complete, .processes[0].deaths]')" '[true,"finalizer"]'
	objects 'struct owner' 50000 0 100
}

@test "the manual's commands, without the template" {
	cp "$cases/cycles.c" program.c
	commands_in_manual gclife.1 'Without the template' | run_commands >events
	check_events events
	equal "$(query .complete)" true
}

@test "the template blocks while the consumer is stopped, and loses nothing" {
	[ -n "$daemon_pid" ] || skip 'the session daemon is not ours to pause'
	build "$cases/trees.c"
	use_template
	./traced 2 1
	consumer=$(pgrep -P "$daemon_pid" lttng-consumerd)
	kill -STOP "$consumer"
	GCLIFE_DEATHS=marks ./traced 12 1 >made 3>&- &
	# LTTng-UST waits for room by calling poll() with no descriptors.
	is_blocked() { grep -qs poll "/proc/$1"/task/*/wchan; }
	blocked=0
	wait_for is_blocked $! || blocked=$?
	kill -CONT "$consumer"
	wait $!
	equal "$blocked" 0
	made=$(cat made)
	finish
	equal "$(query '[.complete, .lost_events, .processes[1].deaths]') $(query '.rows[0].born' process)" "[true,0,\"marks\"] $made"
}

@test "events that a channel discards are stated at the top" {
	build "$cases/trees.c"
	lttng create gclife "--output=$PWD/trace"
	lttng enable-channel -u --subbuf-size=4k --num-subbuf=2 --read-timer=1s small
	lttng enable-event -u -c small 'gclife:object_*,gclife:process_*'
	lttng start
	./traced 10 1
	finish
	equal "$(query '[.complete, .lost_events > 1000]')" '[false,true]'
	contains "$(gclife report trace | head -n 1)" "INCOMPLETE: $(query .lost_events) events were lost"
}

@test "a session with both kinds of event counts each object once" {
	build "$cases/cycles.c"
	lttng create gclife "--output=$PWD/trace"
	lttng enable-channel -u --blocking-timeout=inf all
	lttng enable-event -u -c all 'gclife:*'
	lttng start
	./traced
	finish
	equal "$(query .complete) $(babeltrace2 trace | grep -c object_instance)" 'true 100000'
	objects 'struct pet' 50000 0 100
}

@test "a session that starts and stops while the program runs" {
	build "$programs/steps.c"
	coproc ./traced 3>&-
	step() { echo >&"${COPROC[1]}" && read -r <&"${COPROC[0]}"; }
	step
	use_template
	step && step
	lttng stop gclife
	step
	lttng start gclife
	step
	input=${COPROC[1]}
	exec {input}>&-
	wait $!
	finish
	equal "$(query '[.total.born, .complete, [.processes[].ended]]')" '[300,false,[false,true]]'
	contains "$(query '.notes[]')" 'Objects born earlier are not counted'
}
