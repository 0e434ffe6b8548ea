#!/usr/bin/env bats
# Breakpoints set by gclife record, and gclife calls.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/calls.bash
. "$BATS_TEST_DIRNAME/calls.bash"

known_counts='fib 21891, give_up 100, main 1, nap 5, risky 100'
known_paths='main 1, main/fib 21891, main/nap 5, main/risky 100, main/risky/give_up 100'

check_times() {
	equal "$(of nap '.total_ns >= 1e8 and .own_ns == .total_ns and .total_ns - .cpu_ns > 8e7')" true
	equal "$(ask '[.rows[].own_ns] | add')" "$(of main .total_ns)"
	equal "$(of risky '.total_ns - .own_ns')" "$(of give_up .total_ns)"
}

callers() {
	[ -e "$BATS_FILE_TMPDIR/traced" ] || (cd "$BATS_FILE_TMPDIR" && build_calls "$programs/callers.c")
	ln -sf "$BATS_FILE_TMPDIR/traced" .
}

@test "calls.c gives its answer under each kind, from gcc and clang" {
	for compiler in 'gcc -O2' 'clang -O2' 'gcc -O0'; do
		GCLIFE_CC=$compiler gclife cc --trace=calls "$cases/calls.c" -o traced
		record_calls --count '*' -- ./traced 20
		equal "$(cat stdout); $(counts)" "6765; $known_counts"
		equal "$(of fib '[.module, .arity, .line, .own_ns, .cpu_ns]')" '["calls",1,10,null,null]'
		record_calls --time '*' -- ./traced 20
		equal "$(counts); $(paths)" "$known_counts; "
		check_times
		record_calls --calls '*' -- ./traced 20
		equal "$(counts); $(paths)" "$known_counts; $known_paths"
		equal "$(of give_up .unwound) $(of risky .unwound) $(of fib .unwound)" '100 100 0'
		check_times
	done
}

@test "several kinds on a function count each call once, in plain events too" {
	build_calls "$cases/calls.c"
	record_calls --plain --count '*' --time '*' --calls '*' -- ./traced 20
	equal "$(counts); $(paths)" "$known_counts; $known_paths"
	equal "$(of fib '[.counted, .timed, .traced]')" '[21891,21891,21891]'
	babeltrace trace >events
	equal "$(grep -c 'call_entry.*"calls:fib/1"' events) $(grep -c 'call_exit.*unwound = 1' events)" '21891 200'
	record_calls --count fib --calls 'fib if n >= 18' -- ./traced 20
	equal "$(of fib '[.calls, .measured]')" '[21891,4]'
	contains "$(gclife calls trace)" '(only 4 were measured)'
}

@test "record says what each pattern matched, and refuses a malformed one before the program starts" {
	build_calls "$cases/calls.c"
	run -0 gclife record -o trace --count 'calls:*i*' --time '/0' --calls 'fib/2' -- ./traced 2
	for line in "count 'calls:*i*' matched 4 functions" 'time /0 matched 3 functions' \
		'warning: --calls fib/2 matched no function' 'gclife calls trace'; do
		contains "$output" "$line"
	done
	run -2 gclife record -o other --count 'fib/x' -- touch ran
	contains "$output" "--count 'fib/x' is not a valid pattern: after the /"
	[ ! -e ran ]
	[ ! -e other ]
	build "$cases/cycles.c"
	record '--count main' ./traced
	contains "$(cat stderr)" 'build the program with --trace=calls'
	run -2 gclife calls trace
	contains "$output" 'the trace holds no calls'
}

@test "threads are counted exactly and shown apart, and pthread_exit ends their calls" {
	callers
	for kind in count time calls; do
		record_calls "--$kind" step "--$kind" quit "--$kind" worker -- ./traced threads
		equal "$(counts)" 'quit 4, step 50000, worker 4'
		read_calls --by thread
		equal "$(ask '[.rows[] | select(.name == "step") | .calls] | sort')" '[5000,10000,15000,20000]'
	done
	equal "$(ask '[.rows[].unwound] | add') $(ask '[.tree[].thread] | unique | length')" '8 4'
	equal "$(gclife calls --by thread trace | grep -c '^Thread ')" 4
	equal "$(babeltrace2 trace | grep -c thread_spawn) $(babeltrace2 trace | grep -c thread_exit)" '4 4'
}

# bats test_tags=native
@test "a loop of tail calls still runs in constant stack" {
	for compiler in gcc clang; do
		GCLIFE_CC=$compiler build_calls "$programs/callers.c"
		for kind in count time calls; do
			record_calls "--$kind" spin "--$kind" even "--$kind" odd -- sh -c 'ulimit -s 256; exec ./traced tails'
			equal "$(cat stdout); $(counts)" '45000150000 1; even 150001, odd 150000, spin 300001'
		done
	done
}

# bats test_tags=native
@test "deep recursion and coroutines keep their counts, and the report says that the times are off" {
	callers
	record '--calls dive' sh -c 'ulimit -s 8192; exec ./traced deep'
	read_calls
	equal "$(cat stdout) $(counts) $(ask .complete)" '100000 dive 100001 false'
	contains "$(gclife calls trace)" 'recursed so deep'
	equal "$(query .complete)" true
	record '--time pass' ./traced fibers
	read_calls
	equal "$(counts) $(ask .complete)" 'pass 20 false'
	contains "$(ask '.problems[]')" 'switched stacks'
}

@test "objects are shown under the functions that made them, unless they were sampled" {
	callers
	for options in '--time' '--calls' '--plain --calls'; do
		read -ra options <<<"$options"
		record_calls "${options[@]}" '*' -- ./traced objects
		equal "$(of branch '[.own_objects, .objects, .own_bytes, .bytes]')" '[1000,31000,100000,820000]'
		equal "$(of leaf .objects) $(of main .objects)" "30001 $(query .total.born)"
	done
	record_calls --sample 4k --time '*' -- ./traced objects
	equal "$(of branch '[.calls, .objects]')" '[1000,null]'
}

@test "arguments, results and callers, of any type" {
	callers
	for plain in --quiet --plain; do
		record_calls "$plain" --calls 'mixed if small < 0 and real == 0.5 with arguments,return' \
			--calls 'paired with return,caller' --calls 'summed with arguments' -- ./traced values
		equal "$(cat stdout)" '7.5 6'
		read_calls --events
		equal "$(ask '[.events[] | "\(.event) \(.name) \(.values)"] | join("; ")')" \
			'call paired ; return paired _; call mixed -3, 18446744073709551615, 0.5, 0x0, _; return mixed 7.5; call summed 3; return summed '
		contains "$(gclife calls --events trace)" '> callers:paired/1 from values at callers.c:'
	done
	read_calls --events --top 2
	equal "$(ask '[.left_out, (.events | length)]')" '[4,2]'
}

@test "a child counts its own calls, and calls under way at exit last until then" {
	callers
	for kind in time calls; do
		record_calls "--$kind" '*' -- ./traced forks
		equal "$(counts)" 'forks 1, leave 1, main 1, step 3'
		equal "$(of leave '.total_ns >= 3e7') $(of main '.total_ns >= 3e7 and .own_ns < .total_ns')" 'true true'
	done
}

@test "page faults by function" {
	callers
	run gclife record -q -o probe --context perf:thread:page-fault -- ./traced
	[ "$status" = 0 ] || skip "this machine has no counters: $output"
	record_calls --context perf:thread:page-fault --calls '*' -- ./traced faults
	between "$(of touch .counters.perf_thread_page_fault.own)" 500 520
	between "$(of faults .counters.perf_thread_page_fault.own)" 0 50
	between "$(of faults .counters.perf_thread_page_fault.total)" 500 600
	contains "$(gclife calls trace)" 'own page_fault'
}

@test "a trace that lacks some calls is not shown as whole" {
	build_calls "$cases/calls.c"
	for pair in '--calls:calls' '--calls:function' '--time:call_totals' '--time:process_calls'; do
		record "${pair%:*} fib" ./traced 5
		find trace -name .seal -delete
		edit_metadata trace "s/gclife:${pair#*:}\"/others:${pair#*:}\"/"
		read_calls
		contains "$(ask '.problems[]')" 'wrote calls that are missing'
	done
}

@test "record takes code built with -finstrument-functions, and applies the patterns by name" {
	for compiler in 'gcc -O2' 'clang -O2 -no-pie -D__NO_INLINE__'; do
		$compiler -g -finstrument-functions "$cases/calls.c" -o profiled
		record_calls --calls '*' -- ./profiled 20
		equal "$(counts); $(paths)" "$known_counts; $known_paths"
		equal "$(of fib '[.module, .arity, .line, (.file | endswith("/calls.c"))]')" '["calls",1,10,true]'
		check_times
	done
	record_calls --count risky --calls calls:fib/1 --calls main -- ./profiled 20
	equal "$(counts); $(paths)" 'fib 21891, main 1, risky 100; main 1, main/fib 21891'
	record '--count absent' ./profiled 2
	contains "$(cat stderr)" 'absent matched no function'
}

# bats test_tags=native
@test "LTTng's own profile, recorded as the manual says" {
	sed 's/: 20/: 12/' "$cases/calls.c" >program.c
	contains "$(commands_in_manual gclife-calls.1 'CODE BUILT WITH -finstrument-functions' | run_commands)" 'program:fib/1  program.c:10'
	read_calls
	equal "$(ask .complete) $(paths)" "true ${known_paths/21891/465}"
	equal "$(of nap '[.total_ns >= 1e8, .cpu_ns, .objects]')" '[true,null,null]'
	cc -O1 -finstrument-functions program.c -o program
	contains "$(gclife calls trace)" 'has changed since the recording'
	for pair in 'add-context:without the contexts' 'never:name no function'; do
		rm -r trace
		commands_in_manual gclife-calls.1 'CODE BUILT WITH -finstrument-functions' |
			sed "/${pair%:*}/d; s/profile.so/profile-fast.so/" | run_commands >/dev/null
		read_calls
		equal "$(ask .complete) $(counts)" "false ${known_counts/21891/465}"
		contains "$(ask '.problems[]')" "${pair#*:}"
	done
}

# bats test_tags=native
@test "Perfetto and the plugin have every call" {
	build_calls "$cases/calls.c"
	record_calls --calls '* with arguments' -- ./traced 10
	expected=$(ask '[.rows, .tree]')
	gclife export --format perfetto -o timeline.json trace
	equal "$(jq -c '[.traceEvents[] | select(.cat == "calls")] | [length, (map(select(.name == "nap").dur) | add >= 1e5)]' timeline.json)" '[383,true]'
	babeltrace2 --plugin-path "$prefix/lib/babeltrace2/plugins" trace -c filter.gclife.expand -o ctf -w converted
	babeltrace2 converted >events
	for event in func_entry func_exit gclife:call_entry gclife:call_exit; do
		equal "$event $(grep -c "$event: .*vtid = [1-9]" events)" "$event 383"
	done
	contains "$(cat events)" 'function = "calls:fib/1", arguments = "10"'
	equal "$(gclife calls --json converted | jq -c 'select(.complete) | [.rows, .tree]')" "$expected"
}

@test "a build with calls has the diagnostics of one without, and behaves the same unrecorded" {
	for compiler in gcc clang; do
		flags=(-std=c99 -Wall -Wextra -O2 "$cases/odd_source.c" -lgc)
		GCLIFE_CC=$compiler run -0 gclife cc --trace=objects,calls "${flags[@]}" -o traced
		equal "$output" "$($compiler "${flags[@]}" -o untraced 2>&1)"
		equal "$(./traced)" "$(./untraced)"
		record_calls --calls '*' -- ./traced
		equal "$(cat stdout) $(of main .calls)" "$(./untraced) 1"
	done
}

@test "every shape of definition gets a breakpoint, and works as before" {
	for compiler in gcc clang; do
		GCLIFE_CC=$compiler run -0 build_calls "$programs/shapes_of_c.c"
		equal "$output" ''
		record_calls --calls '* with arguments,return' -- ./traced
		equal "$(cat stdout)" '2 3 5 8 named'
		equal "$(counts)" 'anonymous 1, chooser 1, declared 1, main 1, named 1, old_style 1, row 1, sized 1, turned 1'
	done
}

@test "the stored traces with calls and snapshots open whole" {
	for kind in {2,3}-{packed,plain}; do
		rm -f trace
		ln -s "$root/tests/traces/$kind" trace
		read_calls
		equal "$(ask .complete) $(paths) $(of grow '[.counted, .timed, .objects]')" 'true main 1, main/grow 2 [2,2,12]'
		equal "$(query '[.complete, (.rows[] | .name, .alive)]' tag)" '[true,"second",7,"(no tag)",5]'
		equal "$(gclife why --json trace 'struct leaf' | jq -c '[.paths[].objects]')" '[12]'
		contains "$(gclife calls --events trace)" '< sample2:grow/1 = 7'
	done
}

@test "the guide's commands" {
	cp "$cases/calls.c" program.c
	contains "$(commands_in_page docs/calls.md 'Count, time and trace' | run_commands)" '< program:fib/1 = 6765'
}
