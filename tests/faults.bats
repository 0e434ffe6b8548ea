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

teardown() {
	cd "$BATS_TEST_TMPDIR" || return
	! mountpoint -q small || umount -l small
	! is_running "${daemon_pid:-0}" 2>/dev/null || stop_daemon
}

# One recording has a process for each request that fails, alone or with all that follow it. The first
# four lead up to the ring, and have the next test.
starve() {
	cat >starve.sh <<-'END'
		starved() { LD_PRELOAD=$LD_PRELOAD:$PWD/starve.so ./traced; }
		STARVE_COUNT=requests starved
		for request in $(seq 5 "$(cat requests)"); do
			STARVE_FROM=$request STARVE_TO=$request starved
			STARVE_FROM=$request STARVE_TO=1000000000 starved
		done
	END
	record "$1" sh -e starve.sh
	equal "$exit_status $(cat stderr)" '0 '
	between "$(cat requests)" 8 40
	local runs=$((2 * $(cat requests) - 7))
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

@test "a process that has no memory for its ring is counted as missed" {
	for request in 1 2 3 4; do
		# shellcheck disable=SC2016 # for the inner shell
		STARVE_FROM=$request STARVE_TO=1000000000 record --stacks sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/starve.so exec ./traced'
		equal "$exit_status $(query .complete)" '0 false'
		contains "$(query '.problems[]')" 'could not follow'
	done
}

@test "with LTTng in the process, SIGKILL takes at most 10,000 records of each thread" {
	for count in 9000 100000; do
		record '--context vpid' ./traced "$count" killed <<<''
		equal "$exit_status $(query .complete)" '137 false'
		between "$(query .total.born)" $((3 * (count - 10000))) $((3 * count))
	done
}

# accounts_for BORN: each birth is in the trace, or in the number that the report says it lacks.
accounts_for() {
	gclife report --json trace >report.json
	local lacking
	lacking=$(query '.problems[]' | tr -d , | sed -n "s/^The trace lacks \([0-9]*\) of $1 births.*/\1/p")
	between "$lacking" 1 $(($1 - 1))
	equal "$(query '[.complete, .lost_events > 0, .total.born]')" "[false,true,$(($1 - lacking))]"
}

use_small_disk() {
	mkdir small
	if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink /proc/1/ns/mnt)" ] || ! mount -t tmpfs -o "size=$1" tmpfs small; then
		skip 'this user has no namespace in which to mount a small disk'
	fi
	cp traced small
	cd small || return
}

# suffer FAULT 'OPTIONS' COUNT: far more is written after the fault than LTTng's buffers hold.
suffer() {
	local out=$BATS_TEST_TMPDIR/out options
	read -ra options <<<"$2"
	: >"$out"
	has_metadata() { [ -n "$(find trace -name metadata -size +0)" ] && gclife report trace >/dev/null 2>&1; }
	has_finished() { [ "$(wc -l <"$out")" = 2 ]; }
	# shellcheck disable=SC2094 # it waits for what the program prints
	(
		echo
		wait_for test -s "$out"
		wait_for has_metadata
		"$1"
		echo
		for _ in 1 2 3; do wait_for has_finished && break; done
		! declare -F recover >/dev/null || recover
	) | gclife record --quiet -o trace "${options[@]}" -- ./traced "$3" >"$out"
	has_finished
}

consumer() { pgrep -P "$daemon_pid" lttng-consumerd; }
needs_own_daemon() { [ -n "$daemon_pid" ] || skip 'the session daemon is not ours to harm'; }

@test "the trace fills the disk" {
	use_small_disk 2m
	for choice in '--plain --deaths marks:20000' '--stacks --collect-every 8:3000'; do
		record "${choice%:*}" ./traced "${choice#*:}" <<<''
		equal "$exit_status $(wc -l <stdout)" '0 1'
		contains "$(cat stderr)" 'is nearly full'
		accounts_for $((3 * ${choice#*:}))
		contains "$(query .problems)" 'The disk was nearly full'
	done
}

@test "something else fills the disk" {
	use_small_disk 64m
	fill() {
		fallocate -l "$(df -B 1 --output=avail . | tail -n 1)" filler || head -c 64m /dev/zero >filler || true
		# The recorder's thread "disk" looks at the free space once between two sleeps.
		local thread before
		thread=$(grep -lx disk "/proc/$(ps -o ppid= -p "$(cat "$out")" | xargs)"/task/*/comm)
		sleeps() { awk '/^voluntary_ctxt/ { print $2 }' "${thread%comm}status"; }
		# shellcheck disable=SC2317 # wait_for calls it
		has_looked() { (($(sleeps) > before + 2)); }
		before=$(sleeps)
		wait_for has_looked
	}
	suffer fill '--plain --deaths marks' 50000
	rm filler
	accounts_for 300000
}

@test "attach ends before the disk is full" {
	use_small_disk 2m
	mkfifo input
	./traced 10 <input >stdout 3>&- &
	exec 7>input
	echo >&7
	wait_for test -s stdout
	run -0 timeout -s KILL 60 gclife attach -o trace $! 7>&-
	contains "$output" 'is nearly full, so the recording ends'
	echo >&7
	exec 7>&-
	wait $!
	equal "$(wc -l <stdout)" 2
}

@test "the session daemon is killed" {
	needs_own_daemon
	kill_daemon() { kill -KILL "$daemon_pid"; }
	suffer kill_daemon '' 1000000
	accounts_for 6000000
}

@test "the consumer daemon is killed" {
	needs_own_daemon
	kill_consumer() { kill -KILL "$(consumer)"; }
	suffer kill_consumer '--plain --deaths marks' 100000
	accounts_for 600000
}

# bats test_tags=long
@test "the consumer daemon hangs" {
	needs_own_daemon
	stop_consumer() { kill -STOP "$(consumer)"; }
	recover() { kill -CONT "$(consumer)"; }
	suffer stop_consumer '--plain --deaths marks' 100000
	accounts_for 600000
}

@test "a descendant that cannot reach the daemon has the ring, or else is counted" {
	unshare --mount true || skip 'this user cannot make a namespace'
	script='./traced; unshare --mount sh -ec "mount -t tmpfs tmpfs /run/lttng; exec ./traced"'
	record_whole '' sh -ec "$script"
	equal "$(query .total.born)" 24000
	record '--context vpid' sh -ec "$script"
	accounts_for 24000
}
