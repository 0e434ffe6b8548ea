#!/usr/bin/env bats
# The recorder as a library, and how it shares a session daemon.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# The recordings start their own daemon.
setup_file() {
	export LTTNG_HOME=$BATS_FILE_TMPDIR
	cd "$BATS_FILE_TMPDIR" && cc -O2 "$programs/supply.c" -o supply -lgc -pthread
}
teardown_file() { true; }

has_daemon() { lttng --no-sessiond list >/dev/null 2>&1; }
needs_no_daemon() { ! has_daemon || skip 'a session daemon that is not ours is running'; }

@test "the recorder's library neither prints nor exits, and includes nothing of cli/" {
	nm -uP "$GCLIFE_BUILD/librecorder.a" >needs
	grep -q '^lttng_start_tracing ' needs
	run -1 grep -E '^(stdout|stderr|(__)?printf(_chk)?|puts|g_print(err)?|exit|say) ' needs
	run -1 grep -r '#include ".*cli/' "$root/recorder"
}

@test "control characters in a name never reach the terminal" {
	name=$'a\e[2J\nb\xff'
	for command in "report $name" "record -o trace -- ./$name" "attach $name" "$name"; do
		IFS=' ' read -rd '' -a words < <(printf '%s\0' "$command")
		run ! gclife "${words[@]}"
		equal "${#lines[@]}" 1
		contains "$output" 'a\u001b[2J\u000ab'
	done
}

@test "recordings that start and end together share a daemon, and the last one stops it" {
	needs_no_daemon
	local recorders=()
	for number in 1 2 3 4; do
		gclife record -q -o "trace-$number" -- "$BATS_FILE_TMPDIR/supply" 2>>stderr 3>&- &
		recorders+=($!)
	done
	for recorder in "${recorders[@]}"; do wait "$recorder"; done
	equal "$(cat stderr) $(gclife report --json trace-? | jq -c '[.complete, .total.born]')" ' [true,48000]'
	run ! has_daemon
}

@test "a recording waits for a daemon that is on its way out" {
	needs_no_daemon
	# A daemon stops answering some time before it ends. This one is held at that point.
	if [ "$(id -u)" = 0 ]; then folder=/run/lttng; else folder=$LTTNG_HOME/.lttng; fi
	lttng-sessiond --daemonize --no-kernel 3>&-
	daemon_pid=$(cat "$folder/lttng-sessiond.pid")
	kill -STOP "$daemon_pid"
	kill "$daemon_pid"
	rm "$folder/client-lttng-sessiond"
	gclife record -q -o trace -- "$BATS_FILE_TMPDIR/supply" 2>stderr 3>&- &
	wait_for grep -q 'starting or stopping' stderr || true
	kill -CONT "$daemon_pid"
	wait $!
	contains "$(cat stderr)" 'starting or stopping'
	equal "$(query '[.complete, .total.born]')" '[true,12000]'
	run ! has_daemon
}
