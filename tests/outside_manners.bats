#!/usr/bin/env bats
# gclife snapshot leaves the process as it was, whatever the process or gclife is in the middle of.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

setup_file() { cc -O2 -w "$programs/outside_waits.c" -o "$BATS_FILE_TMPDIR/waits" -lgc -pthread; }
teardown_file() { true; }
teardown() { end_started; }

is_free() { ! grep -q -e '^State:.*[tT] ' -e '^TracerPid:.[1-9]' "/proc/$server"/task/*/status; }

@test "no system call fails or ends early, and repeated snapshots do not put timeouts off for ever" {
	cc -O2 -w -static "$programs/outside_waits.c" -o static -lgc -pthread 2>/dev/null
	for program in "$BATS_FILE_TMPDIR/waits" ./static; do
		run_waiting "$program"
		all_have_ended() {
			rm -rf trace
			gclife snapshot --quiet -o trace "$server"
			[ "$(ask t)" = 4 ]
		}
		wait_for all_have_ended
		equal "$(ask c)" '0 0'
		is_free
		end_server
	done
}

@test "the process goes on, and loses no signal, if gclife is killed at any moment" {
	run_waiting "$BATS_FILE_TMPDIR/waits"
	RANDOM=23
	for round in $(seq 40); do
		in_background gclife snapshot --quiet -o "trace$round" "$server"
		for ((signals = RANDOM % 30; signals > 0; signals--)); do
			kill -RTMIN "$server"
			sent=$((${sent:-0} + 1))
			sleep 0.002
		done
		kill -KILL $! 2>/dev/null || true
		wait $! 2>/dev/null || true
		wait_for is_free
	done
	has_all() { [ "$(ask c)" = "0 $sent" ]; }
	wait_for has_all
}

@test "a write that is half done is not cut short, and the snapshot says what it lacks" {
	run_waiting "$BATS_FILE_TMPDIR/waits"
	ask w
	run -0 gclife snapshot -o partial "$server"
	contains "$output" 'INCOMPLETE: '
	contains "$(gclife report --json partial | jq -r '.problems[]')" 'a thread was left running'
	equal "$(ask r)" 1048576
	snapshot_whole "$server"
}

@test "a process whose first thread has ended, and one that is stopped, which stays so" {
	run_waiting "$BATS_FILE_TMPDIR/waits"
	ask f
	snapshot_whole "$server"
	between "$(query .total.alive)" 100000 100004
	equal "$(ask c)" '0 0'
	end_server
	run_waiting "$BATS_FILE_TMPDIR/waits"
	kill -STOP "$server"
	is_stopped() { grep -q '^State:.T' "/proc/$server/status"; }
	wait_for is_stopped
	snapshot_whole "$server"
	between "$(query .total.alive)" 100000 100004
	wait_for is_stopped
}

@test "threads that have ended without being joined hide no other thread's stack" {
	cc -O2 -g "$programs/outside_unjoined.c" -o unjoined -lgc -pthread
	run_waiting ./unjoined
	snapshot_whole "$server"
	between "$(query .total.alive)" 100 104 # an old word may lead to a slot that was never used
	end_server
}

@test "a process with many threads that is always collecting, also incrementally" {
	cc -O2 -g -w "$programs/outside_busy.c" -o busy -lgc -pthread
	for setting in GC_MARKERS=2 GC_ENABLE_INCREMENTAL=1; do
		run_waiting env "$setting" ./busy
		for _ in $(seq 8); do
			snapshot_whole "$server"
			# No other object has the items' size, so their count does not depend on their names.
			# An old word may lead into a free list that the collection has just dropped.
			between "$(query '[.rows[] | select(.alive_bytes / .alive | . >= 208 and . <= 240).alive] | add')" 20000 20100
			between "$(query .total.alive)" 20000 21500
		done
		end_server
	done
}
