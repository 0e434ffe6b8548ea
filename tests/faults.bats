#!/usr/bin/env bats
# What fails around a traced program: memory, the disk and LTTng's daemons.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build "$programs/supply.c"
	cc -O2 -shared -fPIC "$programs/starve.c" -o starve.so
}

teardown_file() { :; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{traced,starve.so} .
	start_daemon "$BATS_TEST_TMPDIR"
}

teardown() { ! is_running "${daemon_pid:-0}" 2>/dev/null || stop_daemon; }

# One recording has a process for each request that fails, alone or with all that follow it.
starve() {
	cat >starve.sh <<-'END'
		starved() { LD_PRELOAD=$LD_PRELOAD:$PWD/starve.so ./traced; }
		STARVE_COUNT=requests starved
		for request in $(seq "$(cat requests)"); do
			STARVE_FROM=$request STARVE_TO=$request starved
			STARVE_FROM=$request STARVE_TO=1000000000 starved
		done
	END
	record "$1" sh -e starve.sh
	equal "$exit_status $(cat stderr)" '0 '
	between "$(cat requests)" 8 40
	local runs=$((2 * $(cat requests) + 1))
	gclife report --json trace >report.json
	equal "$(query '[.complete, (.processes | length), .total.born + .lost_events]')" "[false,$runs,$((runs * 12000))]"
	equal "$(query '[.problems[] | select(test("memory ran out|events were lost") | not)]')" '[]'
	between "$(query .total.alive)" 5000 $((runs * 5012))
	between "$(query .total.freed)" 2000 $((runs * 2000))
}

@test "whichever of the runtime's requests for memory fails, the program goes on and each object is counted or lost" {
	starve --stacks
	starve '--deaths finalizer'
}

@test "SIGKILL takes at most 10,000 records of each thread" {
	for count in 9000 100000; do
		record '' ./traced "$count" killed <<<''
		equal "$exit_status $(query .complete)" '137 false'
		between "$(query .total.born)" $((3 * (count - 10000))) $((3 * count))
	done
}
