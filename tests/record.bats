#!/usr/bin/env bats
# gclife record. No daemon is started for these: that is its own job.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() { :; }
teardown_file() { :; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export LTTNG_HOME=$BATS_FILE_TMPDIR
	before=$(lttng_state)
}

lttng_state() { lttng --no-sessiond list 2>&1 || true; }
left_as_found() { equal "$(lttng_state)" "$before"; }

@test "the summary goes to stderr, and stdout and the status are the program's" {
	build "$cases/trees.c"
	run -5 --separate-stderr gclife record sh -c './traced 8 1; exit 5'
	equal "$output" 16623
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" '16,623 objects born'
	contains "$stderr" "gclife report $(echo gclife-2*)"
	left_as_found
}

@test "the program gets the same descriptors, signals and input" {
	facts='cat; ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status'
	trap '' HUP
	record '' sh -c "$facts" <<<input
	# Signals 32 and 33 are the C library's, which it takes with the first thread.
	programs_own() { sed -E 's/^(SigIgn:\s).{9}/\1/'; }
	equal "$(programs_own <stdout)" "$(sh -c "$facts" <<<input | programs_own)"
}

@test "a trace is never overwritten" {
	mkdir trace
	echo precious >trace/file
	run -2 gclife record -o trace -- touch ran
	contains "$output" 'never overwritten'
	run -2 gclife record -o trace/file -- touch ran
	equal "$(echo ./* trace/*) $(cat trace/file)" './trace trace/file precious'
}

@test "wrong usage names the cause and runs nothing" {
	for pair in '--deaths never:marks or finalizer' '--sample 0:number of bytes' '--collect-every 1x:number of bytes' \
		'--sample 99999999999999999999:number of bytes' '--nonsense:--help'; do
		read -ra options <<<"${pair%%:*}"
		run -2 gclife record "${options[@]}" -- touch ran
		contains "$output" "${pair#*:}"
	done
	run -2 gclife record
	run -127 gclife record -- ./absent
	equal "$(ls -A)" ''
	left_as_found
}

@test "recordings at once do not mix, with each other or with a bystander" {
	build "$programs/steps.c"
	mkfifo first.in second.in
	gclife record -q -o 'first träce' -- ./traced <first.in >first.out 3>&- &
	first=$!
	gclife record -q --plain -o second -- ./traced <second.in >second.out 3>&- &
	second=$!
	exec 7>first.in 8>second.in
	echo >&7 && echo >&8
	wait_for test -s first.out -a -s second.out
	echo | ./traced
	exec 7>&-
	wait "$first"
	echo >&8
	exec 8>&-
	wait "$second"
	facts() { gclife report --json "$1" | jq -c '[.complete, .total.born, .processes[].events]'; }
	equal "$(facts 'first träce') $(facts second)" '[true,100,"packed"] [true,200,"plain"]'
	left_as_found
}

@test "Ctrl-C reaches the program, and what was recorded is kept" {
	build "$programs/steps.c"
	mkfifo input
	env --default-signal=INT gclife record -q -o trace -- ./traced <input >output 3>&- &
	exec 7>input
	echo >&7
	wait_for test -s output
	kill -INT $!
	wait $! || code=$?
	equal "$code $(query .total.born)" '130 100'
	left_as_found
}

@test "descendants are traced, also those that outlive the program" {
	build "$cases/cycles.c"
	# shellcheck disable=SC2016 # for the inner shell
	record_whole '' sh -c './traced; (while kill -0 $$ 2>/dev/null; do sleep 0.01; done; ./untraced) &'
	equal "$(query '[.rows[].born]' process)" '[100000,100000]'
}

@test "an ordinary user, with a home and without one" {
	shared=$(mktemp -d)
	cp -a "$prefix" "$shared/prefix"
	cp "$cases/cycles.c" "$shared"
	cd "$shared"
	as_user=()
	if [ "$(id -u)" = 0 ]; then
		chown -R nobody .
		as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	fi
	as_user+=(env -u LTTNG_HOME "PATH=$shared/prefix/bin:/usr/bin:/bin")
	"${as_user[@]}" gclife cc --trace cycles.c -o cycles -lgc
	for home in "$shared" /nonexistent; do
		rm -rf trace
		"${as_user[@]}" "HOME=$home" gclife record -o trace -- ./cycles 3>&-
		objects 'struct pet' 50000 0 100
	done
	[ ! -e .lttng/lttng-sessiond.pid ]
	rm -rf "$shared"
}

@test "a daemon that was there stays, and its sessions with it" {
	start_daemon "$BATS_FILE_TMPDIR"
	lttng create bystander --no-output
	build "$cases/cycles.c"
	record_whole '' ./traced
	sessions=$(lttng_state)
	lttng destroy bystander
	stop_daemon
	contains "$sessions" bystander
	run -1 grep gclife-record <<<"$sessions"
}

@test "contexts are in the trace, where stock babeltrace finds them" {
	build "$cases/cycles.c"
	record_whole '--context vpid --context procname --context vpid --context time_ns' ./traced
	contains "$(babeltrace2 trace | grep process_end)" "vpid = $(query '.processes[0].pid'), procname = \"traced\", time_ns = "
	equal "$(query '.rows[].name' host)" "$(uname -n)"
}

@test "each counter that is offered works" {
	build "$cases/cycles.c"
	offered=$(gclife record --context '' true 2>&1 | grep -oE 'perf:thread:[a-z-]*(faults?|clock)') ||
		skip 'this user may read no counter'
	record_whole "$(paste -sd " " <<<"${offered//perf:/--context perf:}")" ./traced
	faults=$(babeltrace2 trace | sed -n 's/.*process_end.*perf_thread_page_fault = \([0-9]*\).*/\1/p')
	between "$faults" 20 20000
	contains "$(babeltrace2 trace | grep process_end)" perf_thread_task_clock
}

@test "a context that cannot work is refused, with those that can" {
	for name in nonsense pid perf:cpu:cycles perf:thread:raw:r:name "$(printf '\xff')"; do
		run -2 gclife record --context "$name" -- touch ran
		contains "$output" 'no such context in user space. These work here: vpid, vtid, '
	done
	if [[ $output != *instructions* ]]; then
		run -2 gclife record --context perf:thread:instructions -- touch ran
		[[ $output =~ (lacks that counter|may not read counters).*These\ work\ here ]]
	fi
	equal "$(ls -A)" ''
}
