#!/usr/bin/env bats
# gclife ctl.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/calls.bash
. "$BATS_TEST_DIRNAME/calls.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cp "$programs/stepper.c" "$BATS_FILE_TMPDIR/server.c"
	gclife cc --trace=calls -O2 -g "$BATS_FILE_TMPDIR/server.c" -o "$BATS_FILE_TMPDIR/server" -pthread
}
teardown() { end_started; }

ctl() { gclife ctl "$server" "$@"; }
steps() { ctl --json read step | jq -c '.rows[] | [.counted, .timed]'; }
is_stopped() { ctl --json threads | jq -e 'any(.rows[]; .stopped)' >/dev/null; }

serve_recorded() {
	serve gclife record -q -o trace --
	recorder=$server
	server=$(pgrep -P "$recorder" -x server)
}

end_recorded() {
	server=$recorder
	end_server
}

@test "kinds are set, read, paused, restarted and cleared one by one, with no session" {
	serve
	order c5
	contains "$(ctl list)" 'No breakpoint is set'
	equal "$(ctl --json list '*' | jq -c '[.rows[].name] | sort')" '["busy","helper","main","spinner","step","steps"]'
	equal "$(ctl set count,time server:step/1)" '1 function matched'
	order c100 t20
	equal "$(steps)" '[120,120]'
	equal "$(ctl --json --by thread read | jq -c '[.rows[].calls] | sort')" '[20,100,120]'
	[[ $(ctl read) =~ all\ +120\ +120\ .*server:step/1\ +server.c:[0-9]+ ]]
	ctl pause count step
	order c1
	equal "$(steps)" '[120,121]'
	contains "$(ctl list)" 'count(paused),time  server:step/1'
	ctl restart count step
	order c2
	equal "$(steps)" '[2,123]'
	equal "$(ctl --json clear time 'step*' | jq .matched)" 2
	order c3
	equal "$(steps) $(ctl --json list | jq -c '.rows[].kinds')" '[5,0] ["count"]'
	contains "$(commands_in_manual gclife-ctl.1 EXAMPLES | pid=$server run_commands)" 'server:steps/0'
	equal "$(ctl --json list | jq -c .rows)" '[]'
	end_server
}

@test "what cannot be done gets its cause" {
	serve
	run -1 ctl set count absent
	contains "$output" "'absent' matches no function"
	for pair in 'set count a:b:c|two colons' 'set speed step|not a kind of breakpoint' 'set step|takes kinds' \
		'dance|not an order' 'trace me|not the id of a thread' 'snapshot|refused'; do
		read -ra words <<<"${pair%|*}"
		run -2 ctl "${words[@]}"
		contains "$output" "${pair#*|}"
	done
	run -2 ctl set trace 'step to nobody'
	contains "$output" 'no tracer of that name'
	run -2 gclife ctl $BASHPID list
	contains "$output" 'not built with --trace'
	end_server
	run -2 ctl list
	contains "$output" 'there is no process'
}

@test "only the process's own user is obeyed" {
	[ "$(id -u)" = 0 ] || skip 'only root can act as another user'
	# Capabilities let the other user read the installation, wherever it is.
	as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups --inh-caps=+dac_read_search --ambient-caps=+dac_read_search)
	serve
	run -2 "${as_nobody[@]}" gclife ctl "$server" set count step
	contains "$output" "another user's"
	contains "$(ctl list)" 'No breakpoint is set'
	end_server
	serve "${as_nobody[@]}"
	run -2 ctl set count step
	contains "$output" 'only from its own user'
	equal "$("${as_nobody[@]}" gclife ctl "$server" set count step)" '1 function matched'
	end_server
}

@test "a recording gets the calls of the threads that are traced, and meta those of all" {
	serve_recorded
	ctl set trace,meta step
	order c1 t2
	ctl untrace all
	ctl trace "$server"
	equal "$(ctl --json threads | jq -c '[.rows[].traced] | sort')" '[false,true]'
	order c10 t20
	ctl clear trace step
	order c100
	end_recorded
	read_calls --by thread
	equal "$(ask '[.complete, .rows[].calls]')" '[true,11,2]'
	equal "$(babeltrace2 trace | grep -c 'meta_call.*returned = 0')" 133
}

@test "breakpoints change while threads run, and the trace stays whole" {
	serve_recorded
	order s
	for _ in $(seq 10); do
		ctl set count,time,trace 'busy'
		ctl read
		ctl clear '*'
	done
	end_recorded
	read_calls
	equal "$(ask '[.complete, .rows[0].traced > 0, .rows[0].unwound, [.tree[].depth]]')" '[true,true,0,[0]]'
}

@test "a debug breakpoint holds its thread until it is let go, or a debugger comes" {
	serve
	ctl set debug 'step if number == 2'
	echo c3 >&7
	wait_for is_stopped
	run ! read -r -t 0.2 <&8
	equal "$(ctl continue)" '1 thread continued'
	read -r -t 100 <&8
	echo c3 >&7
	wait_for is_stopped
	gdb -batch -nx -p "$server" -ex continue -ex backtrace >log 2>&1 || true
	! grep -q 'ptrace: Operation not permitted' log || skip 'this user may not attach a debugger'
	contains "$(cat log)" SIGTRAP
	grep -E ' step \(.*server\.c' log
	read -r -t 100 <&8
	end_server
}
