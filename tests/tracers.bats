#!/usr/bin/env bats
# What gclife-trace.h offers a program.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/calls.bash
. "$BATS_TEST_DIRNAME/calls.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" && build_calls "$programs/tracers.c"
}
setup() { cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR/traced" .; }

scene() { ./traced "$1" | paste -sd ';'; }

@test "a program sets, reads, pauses, restarts and clears its breakpoints" {
	equal "$(scene breakpoints)" '1 0 -1 -3;set 11/11;paused 11/12;restarted 1/13;cleared 2/0'
	record_calls -- ./traced breakpoints
	equal "$(of twice '[.counted, .timed]')" '[13,13]'
}

@test "tracers get each kind of event, and answer trace, discard or remove" {
	expected=(
		'listening 0' 'listening 1'
		'mine spawn' 'mine call twice 2 []' 'mine return twice 4 []' 'mine exit'
		'watcher call twice -1 []' 'watcher return twice -1 []' 'errno 0'
		'mine send queue 9.1 [job]' 'mine token queue 9.1 [job]'
		'mine receive queue 9.1 [job]' 'mine token queue 9.1 [job]'
		'mine probe 50%' 'mine probe taken' 'collections 1, listening 0'
	)
	equal "$(./traced tracers)" "$(printf '%s\n' "${expected[@]}")"
}

@test "a module brings a tracer, and takes it away" {
	cc -shared -fPIC -I "$prefix/include" "$programs/tracer_module.c" -o module.so
	equal "$(scene module)" 'module saw twice;module saw twice'
}

@test "a debug breakpoint calls the handler" {
	equal "$(scene debug)" 'stopped in twice with 7'
}

@test "counts stay exact and calls balanced while other kinds come and go" {
	equal "$(scene changes)" 'counted 2000001/0;open 0, seen 1'
}

@test "tags are put, spread and restored, and group the objects" {
	for mode in '' --plain; do
		record_whole "$mode" ./traced tags
		equal "$(paste -sd ';' stdout)" 'outer "é";outer "é";inner'
		equal "$(query '[.rows[] | [.name, .born, .bytes]]' tag)" '[["(no tag)",1,3000],["inner",1,200],["outer \"é\"",2,20]]'
	done
	babeltrace trace >events
	grep 'object_instance.*size = 200,.*tag = "inner"' events
	grep 'probe: .*number = 7, i1 = 1, i2 = -2, i3 = 3, i4 = 4, s1 = "a", s2 = "", s3 = "c", s4 = "d"' events
	grep 'probe_text: .*text = "%s stays"' events
	grep -E 'probe_text: .*text = " {1000,1023}[^ 1]' events
}

@test "without --trace the same source builds, and the functions do nothing" {
	cc -O2 -w -I "$prefix/include" "$programs/tracers.c" -o untraced -lgc -pthread
	equal "$(./untraced tracers | paste -sd ';')" 'listening 0;listening 0;errno 0;collections 0, listening 0'
}

@test "the example's tags and tokens travel through its queue" {
	cp "$prefix/share/doc/gclife/examples/queue.c" .
	sed -n 's/^ \*     //p' queue.c | run_commands
	equal "$(query '[.rows[] | [.name, .born]]' tag)" '[["GET /export",1000],["GET /search",100],["GET /",10]]'
	equal "$(babeltrace2 trace | grep -c 'token: .*serial = 1, received = 1')" 3
}

@test "gdb stops at the USDT probes" {
	equal "$(readelf -n "$prefix/lib/libgclife.so" | sed -n 's/^ *Name: //p' | sort -u | paste -sd ' ')" \
		'call_entry call_exit collection message_receive message_send probe probe_text thread_exit thread_spawn token'
	cat >script <<-'END'
		handle all nostop noprint pass
		start
		break -probe-stap gclife:call_entry
		continue
		printf "saw %s:%s/%d with %d\n", $_probe_arg0, $_probe_arg1, $_probe_arg2, $_probe_arg4
		kill
	END
	GCLIFE_CALLS='twice if number == 5 with arguments' run -0 gdb -batch -nx -x script --args ./traced debug
	contains "$output" 'saw tracers:twice/1 with 5'
}
