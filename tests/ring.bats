#!/usr/bin/env bats
# The memory that gclife record shares with its processes.
# shellcheck disable=SC2016 # for inner shells
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	build_server
	gclife cc --trace -O2 -w "$programs/ring.c" -o "$BATS_FILE_TMPDIR/ring" -lgc -pthread
}

teardown() { end_started; }

ring=$BATS_FILE_TMPDIR/ring
# For a recorded shell: waits until the recorder has written the start of ./trace.
until_written='until gclife report trace >/dev/null 2>&1; do sleep 0.05; done'

needs_namespaces() { unshare --mount --pid --fork true 2>/dev/null || skip 'this user may make no namespaces'; }

@test "500 threads, and 1,000 processes at once" {
	record_counted '' "$ring" threads 500
	equal "$(query '[.total.born, (.rows | length)]' thread)" '[100000,500]'
	record_whole '' "$ring" processes 1000
	equal "$(query '[.total.born, (.processes | length)]')" '[10000,1000]'
}

@test "the kernel's waits for a process with threads are not part of loading LTTng" {
	calls_before_threads() {
		# LeakSanitizer needs ptrace for itself, and reports false leaks under strace.
		LSAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=membarrier,fcntl,clone,clone3 "$@" >/dev/null
		sed '/^clone/q' calls | grep -oE '_REGISTER_PRIVATE_EXPEDITED, |F_DUPFD_CLOEXEC, 768|^clone' | xargs
	}
	ulimit -Sn 1024
	expected='_REGISTER_PRIVATE_EXPEDITED, F_DUPFD_CLOEXEC, 768 clone'
	equal "$(calls_before_threads "$ring" make 1)" "$expected"
	equal "$(calls_before_threads gclife record -q -o trace -- "$ring" make 1)" "$expected"
}

@test "SIGKILL loses no birth, and counts none twice" {
	for pair in 'make 1:1' 'make 100000:100000' 'threads 50:10000' 'quiet 0:48'; do
		# shellcheck disable=SC2086 # two words
		record '' "$ring" ${pair%:*} kill
		equal "$exit_status $(query '[.total.born, .complete, (.problems | length)]')" "137 [${pair#*:},false,1]"
	done
}

@test "the births of quiet threads reach the trace meanwhile, and once" {
	record_counted '' "$ring" quiet
	serve gclife record -q -o flight --flight 16M --
	order s7
	dumped() { rm -rf trace && gclife dump -q -o trace "$server" && [ "$(gclife report --json trace | jq .total.born)" = 7 ]; }
	rm report.json
	wait_for dumped
}

# bats test_tags=long
@test "a program that overwrites the ring ends as it would, and so does its recorder" {
	for seed in $(seq 12); do
		record '' "$ring" overwrite "$seed"
		equal "$exit_status $(cat stdout)" '0 done'
		gclife report --json trace >report.json
		equal "$seed $(query '(.complete | not) or .total.born == 1000000')" "$seed true"
	done
}

@test "a ring that is cut short does not crash the recorder" {
	record '' sh -c '"$0" make 1000; '"$until_written"'; : >"$GCLIFE_RING"' "$ring"
	equal "$exit_status $(query .complete)" '0 false'
	contains "$(query '.problems[]')" 'was overwritten'
}

@test "the program goes on while its recorder is stopped, and the loss is counted" {
	serve gclife record -q -o trace --
	order s10
	kill -STOP "$server"
	order r2000000
	kill -CONT "$server"
	# A visitor reaches the trace only once the recorder has emptied the ring.
	visitors=0
	has_caught_up() {
		order v1
		visitors=$((visitors + 1))
		trace_shows 'any(.rows[]; .name == "struct visitor")'
	}
	wait_for has_caught_up
	order s10
	end_server
	equal "$(query .complete)" false
	contains "$(query '.problems[]' | tr -d ,)" "of $((2000020 + visitors)) births"
	equal "$(row 'struct session' .born)" 20
}

@test "and when that has been killed" {
	serve gclife record -q -o trace --
	order s10
	ls /dev/shm/gclife-*
	kill -KILL "$server"
	order r2000000 s10
	exec 7>&- 8<&-
	rm -rf trace
	record_whole '' "$ring" make 1
	[ "$(id -u)" != 0 ] || run -2 ls /dev/shm/gclife-*
}

@test "a full /dev/shm costs speed, or a process that is counted as missed" {
	needs_namespaces
	unshare --mount bash -ec '
		mount -t tmpfs -o size=24m tmpfs /dev/shm
		mount -t tmpfs tmpfs /run/lttng
		gclife record -q -o trace -- sh -c "$1" "$0" >stdout' "$ring" \
		'"$0" make 5; '"$until_written"'; cat /dev/zero >/dev/shm/filler 2>/dev/null; "$0" make 1000000; rm /dev/shm/filler'
	equal "$(xargs <stdout) $(query '[.complete, .total.born]')" 'done done [false,5]'
	contains "$(query '.problems[0]')" 'because /dev/shm was full.'
}

@test "descendants in other namespaces are followed, or else counted" {
	needs_namespaces
	hide='mount -t tmpfs tmpfs /dev/shm; exec "$0" make 1000'
	for way in "--pid --fork --mount-proc $ring make 1000" "--net --ipc --user --map-root-user $ring make 1000"; do
		# shellcheck disable=SC2086 # several words
		record_whole '' unshare $way
		equal "$(query .total.born)" 1000
	done
	record_whole '' unshare --mount sh -c "$hide" "$ring"
	equal "$(query .total.born)" 1000
	LTTNG_UST_REGISTER_TIMEOUT=0 record '' unshare --mount --pid --fork --mount-proc sh -c "mount -t tmpfs tmpfs /run; $hide" "$ring"
	equal "$exit_status $(query .complete)" '0 false'
	contains "$(query '.problems[0]')" "file in /dev/shm was out of that process's reach"
}

@test "a child that calls exec at once is not collected, and its objects count as freed" {
	build "$cases/manners/fork_cost.c"
	record_whole '' ./traced 5 1000 x
	equal "$(query '.total | [.born, .freed, .alive]')" '[1005,5,1000]'
}
