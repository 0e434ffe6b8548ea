#!/usr/bin/env bats
# Call stacks and sampling.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# How many objects were made under each chain of the program's own functions.
ways() {
	query '[.rows[] | {born, way: ([.frames[].function | select(test("^(leaf|left|right|stretchy|compare|handler|deep|wide|with_.*|on_get|on_put|main)$"))]
		| .[:4] | join(" "))}] | group_by(.way)[] | "\(map(.born) | add) \(.[0].way)"' stack
}

@test "stacks are right through alloca, large frames, callbacks, signals and deep recursion" {
	for compiler in 'gcc -O2' 'gcc -O0' 'gcc -O2 -fno-omit-frame-pointer' 'gcc -O2 -no-pie' 'clang -O2'; do
		GCLIFE_CC=$compiler gclife cc --trace -g "$programs/stacks.c" -o traced -lgc
		record_whole --stacks ./traced
		equal "$(ways)" '1500 leaf compare main
1000 leaf deep deep deep
1200 leaf handler main
6000 leaf left main
2000 leaf left stretchy main
3000 leaf right main
600 leaf right wide main'
		equal "$(query '.rows[0].frames[:2] | map([.function, .line, .inlined])' stack)" '[["inlined",14,true],["leaf",19,false]]'
		contains "$(query '.rows[].name' stack)" 'deep (stacks.c:58) < ...'
	done
}

@test "stacks are exact past frames whose size varies, or that realign the stack" {
	for compiler in 'gcc -O2' 'gcc -O0' 'clang -O2'; do
		$compiler -g "$programs/variable_frames.c" -o program -lgc
		record_whole --stacks ./program
		equal "$(ways)" "$(cat stdout)"
		equal "$(query '[.rows[].truncated] | unique' stack)" '[false]'
	done
}

# born_below FUNCTION: how many objects have it in their stacks, and whether those are shown as cut.
born_below() {
	query "[.rows[] | select(any(.frames[]; .function == \"$1\"))] | [(map(.born) | add), (map(.truncated) | unique)]" stack
}

@test "no dummy return address, frame pointer or table makes a walk fault, and such stacks are cut" {
	for flags in -O2 -O0; do
		cc $flags -g "$programs/odd_stacks.c" -o program -lgc
		record_whole --stacks ./program
		equal "$(born_below coroutine_alloc)" "[$(cat stdout),[true]]"
		equal "$(born_below main)" '[40,[false]]'
		equal "$(query '[.rows[] | select(.frames[-1].function | test("^(mis|garbled)")) | select(.frames | length == 2) | [.born, .truncated]]' stack)" \
			'[[10,true],[10,true],[10,true]]'
		record_whole '' ./program
		equal "$(query .total.born)" $(($(cat stdout) + 70))
	done
}

@test "nor does a walk fault at an exit, a fatal signal or a snapshot on such a stack" {
	build "$programs/odd_stacks.c"
	ulimit -c 0
	for run in 'untraced exit 0' 'traced exit 0' 'untraced abort 134'; do
		read -r program ending expected <<<"$run"
		record '--heap --collect-every 10k' "./$program" "$ending"
		equal "$exit_status $(query .total.born)" "$expected $(($(cat stdout) + 70))"
	done
}

@test "each distinct stack is written once, and a shared library's frames have lines" {
	cc -g -shared -fPIC "$programs/library.c" -o libmade.so -lgc
	cc -g "$programs/library_user.c" -L. -lmade "-Wl,-rpath,$PWD" -o program -lgc
	record_whole '--stacks --plain' ./program
	equal "$(babeltrace2 trace | grep -c gclife:stack)" 5
	contains "$(query '.rows[].name' stack)" 'library_make (library.c:6) < main (library_user.c:12)'
}

@test "a program that was rebuilt or removed since is not misread, in a trace without names" {
	build "$programs/stacks.c"
	record_whole --stacks ./traced
	rm -r trace/names
	build "$cases/trees.c"
	contains "$(query '.notes[]' stack)" 'traced has changed since the recording'
	contains "$(query '.rows[0].frames[0].function' stack)" 'traced+0x'
	rm traced
	contains "$(query '.notes[]' stack)" 'traced cannot be read'
}

@test "--by stack on a trace without stacks says how to get them" {
	run -2 gclife report --by stack "$root/tests/traces/1-packed"
	contains "$output" 'record it with --stacks'
}

@test "sampling is without bias between small and large objects, and follows them to their deaths" {
	cat >sizes.c <<-'END'
		#include <gc.h>
		struct small { char bytes[16]; };
		struct large { char bytes[4080]; };
		void *kept[20000];
		int main(void) {
			GC_INIT();
			for (int i = 0; i < 20000; i++) { /* a period of exactly two intervals */
				for (int j = 0; j < 257; j++) GC_NEW_ATOMIC(struct small);
				kept[i] = GC_NEW_ATOMIC(struct large);
				if (i % 2) GC_FREE(kept[i]), kept[i] = 0;
			}
		}
	END
	build sizes.c
	for mode in '' --plain; do
		record_whole "--sample 4k --stacks $mode" ./traced
		# Each margin is more than six standard deviations.
		between "$(row 'struct small' .died)" 4900000 5380000
		between "$(row 'struct large' .bytes)" 78000000 85000000
		between "$(row 'struct large' .freed)" 9400 10600
		between "$(row 'struct large' .alive)" 9400 10600
		equal "$(query '[.estimated, .sample_bytes]')" '[true,4096]'
	done
	contains "$(gclife report trace | head -n 1)" ESTIMATES
}
