#!/usr/bin/env bats
# A program does the same when it is bare, built with --trace, and recorded. No daemon runs here but
# those of gclife record.
# shellcheck disable=SC2016 # for inner shells
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

manners=$cases/manners

setup_file() { export LTTNG_HOME=$BATS_FILE_TMPDIR; }
teardown_file() { true; }
teardown() { end_started; }

has_daemon() { lttng --no-sessiond list >/dev/null 2>&1; }

# same SCRIPT, in which $0 is the program. The trace must be whole.
same() {
	local expected
	expected=$(bash -c "$1" ./untraced 2>&1; echo "status $?")
	has_daemon || equal "$(bash -c "$1" ./traced 2>&1; echo "status $?")" "$expected"
	record '' bash -c "$1" ./traced
	equal "$(cat stdout stderr; echo "status $exit_status")" "$expected"
	equal "$(query '[.problems, .total.born > 0]')" '[[],true]'
}

@test "the last collection wakes no thread from its sleep" {
	build "$manners/exit_eintr.c"
	same 'exec $0 d'
	same 'exec $0 p'
	GC_ENABLE_INCREMENTAL=1 same 'exec $0 p 1000000'
}

@test "libgc hands out the same objects, with or without a byte of padding" {
	build "$programs/addresses.c"
	same 'exec $0'
	same 'exec $0 exact'
	equal "$(query .total.born)" $((521 * 600))
}

@test "no descriptor to spare, a limit on addresses, and locked memory" {
	build "$manners/fds.c"
	same 'ulimit -n 256; exec $0'
	build "$manners/address_limit.c"
	same 'ulimit -v 200000; exec $0 1000000'
	build "$manners/mlock.c"
	same 'exec $0'
}

@test "user namespaces, and a seccomp filter" {
	build "$manners/userns.c"
	same 'exec $0'
	build "$manners/seccomp.c"
	same 'exec $0'
	equal "$(query .total.born)" 1000001
}

@test "a user who may start no more threads" {
	shared=$(mktemp -d)
	cp -r "$prefix" "$shared/prefix"
	cp "$cases/cycles.c" "$shared"
	chmod -R a+rwX "$shared"
	as_user=()
	[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	run "${as_user[@]}" env -C "$shared" -u LTTNG_HOME -u XDG_CACHE_HOME "HOME=$shared" "PATH=$shared/prefix/bin:/usr/bin:/bin" sh -ec '
		gclife cc --trace cycles.c -o traced -lgc
		GC_MARKERS=1 prlimit --nproc=1 ./traced
		GC_MARKERS=1 gclife record -q -o trace -- prlimit --nproc=1 ./traced
		gclife report --json trace | jq -c "[.complete, .total.born > 1000]"'
	rm -rf "$shared"
	equal "$status $output" '0 [true,true]'
}

@test "exit on a thread with the smallest stack" {
	build "$programs/ring.c"
	same 'exec $0 small-stack'
	equal "$exit_status" 7
}

@test "an orphan gets the parent that it would have, and is waited for" {
	build "$manners/orphan.c"
	same '$0 | cat'
	record_whole '' sh -c '(while kill -0 $$ 2>/dev/null; do sleep 0.01; done; env -i "$0") & exit' ./traced
	equal "$(query .total.born)" 1
}

@test "malloc that is GC_malloc" {
	build "$manners/own_malloc.c" -O1
	same 'exec $0'
	between "$(query .total.born)" 1000000 1000010
}

@test "a slow close() in one thread holds up no fork in another" {
	build "$manners/linger.c"
	record_whole '' ./traced
	equal "$(cat stdout)" 'the close still lingers'
}

@test "nor does a daemon that is stopped" {
	has_daemon && skip 'the daemon that runs is not ours to stop'
	build "$manners/stopped_daemon.c"
	start_daemon "$PWD"
	cp traced "$BATS_FILE_TMPDIR/server"
	# With this, whatever waited for the daemon would never go on.
	LTTNG_UST_REGISTER_TIMEOUT=-1 serve gclife record -q -o trace --
	wait_for trace_shows '.total.born > 0' # the recorder has joined the daemon
	kill -STOP "$daemon_pid"
	order more || stalled=yes
	kill -CONT "$daemon_pid"
	end_server
	stop_daemon
	equal "${stalled-}$(query '[.complete, .total.born]')" '[true,80000]'
}

@test "a signal arrives once, whether it is sent to the group or to record" {
	for signal in TERM USR1 ALRM; do
		sed "s/SIGTERM/SIG$signal/; s/while (!n)/close(creat(\"ready\", 0600)); &/" "$manners/twice.c" >twice.c
		build twice.c -include fcntl.h
		for whom in - ''; do
			rm -rf trace ready report.json
			in_background setsid gclife record -q -o trace -- ./traced >stdout
			wait_for test -e ready
			kill -s "$signal" -- "$whom$!"
			wait $!
			equal "$signal $whom $(cat stdout) $(query .complete)" "$signal $whom 1  true"
		done
	done
}

@test "a recorded program has no thread or descriptor of gclife's, and without a daemon no LTTng" {
	build "$programs/ring.c"
	same 'exec $0 look'
	contains "$(cat stdout)" '1 threads'
	has_daemon && return
	LD_DEBUG=files ./traced look 2>loaded
	contains "$(cat loaded)" libgclife.so
	run -1 grep lttng loaded
}

@test "a daemon that appears later is joined, beside a thread that forks, and errno stays" {
	has_daemon && skip 'a daemon runs already'
	build "$programs/joins.c"
	mkfifo input
	./traced <input >stdout 3>&- &
	exec 7>input
	wait_for test -s stdout
	program=$!
	in_background gclife attach -q -o trace "$program"
	wait_for trace_shows '.total.born > 20'
	kill $!
	wait $!
	exec 7>&-
	wait "$program"
	equal "$(xargs <stdout) $(query '[.complete, .total.born > 20]')" 'ready 0 [true,true]'
}
