#!/usr/bin/env bats
# Snapshots between collections change nothing that the program can see, or the trace says why there are none.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O2 -g -w -D_GNU_SOURCE "$programs/unaffected.c" -o "$BATS_FILE_TMPDIR/unaffected" -lgc -pthread
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR/unaffected" .
}

why() { gclife why --json --snapshot peak trace "${@:2}" | jq -cr "$1"; }
nothing=$'collections 0 callbacks 0 finalized 0 disclaimed 0 cleared 0\ninterruptions 0 children 0 forks 0 waitable 0 shared 0'

has_peak() {
	between "$(why .objects item)" 75000 100000
	equal "$(query '[.notes[] | select(contains("snapshot"))]')" '[]'
	[ ! -e called-in-copy ]
}

# misses CAUSE checks that the program noticed nothing, and that both commands give the cause.
misses() {
	equal "$exit_status $(cat stdout stderr)" "0 $nothing"
	contains "$(query '.notes[]')" "may be far below its peak. gclife could not take snapshots between its collections, because $1"
	contains "$(why '.notes[]')" "$1"
}

@test "the collections, finalizers, weak links and callbacks are those of plain record" {
	record_whole '' ./unaffected
	local plain
	plain="$(cat stdout) $(query .collections)"
	contains "$plain" 'finalized 100'
	record_whole --heap ./unaffected
	equal "$(cat stdout) $(query .collections)" "$plain"
	between "$(why .objects item)" 50000 100000
}

# bats test_tags=native
@test "in incremental mode, where only copies take snapshots, nothing of the program's runs in them" {
	record_whole --heap ./unaffected incremental
	has_peak
}

# bats test_tags=native
@test "a program that never collects has a snapshot of its peak, and still never collects" {
	for habit in manual shared-roots; do
		record_whole --heap ./unaffected roomy $habit
		equal "$habit $(cat stdout)" "$habit $nothing"
		equal "$(query '[.collections, [.findings[].kind | select(. != "growth" and . != "peak")]]')" '[0,[]]'
		has_peak
	done
	build "$cases/snapshots/gc_off.c"
	record_whole --heap ./traced
	equal "$(why '.paths[0].root' 'struct n')" head
	between "$(why .objects 'struct n')" 225000 300000
}

# bats test_tags=native
@test "the same with LTTng in the process, with finalizers, and when the trace loses its start" {
	for options in '--context vtid' '--deaths finalizer'; do
		record_whole "--heap $options" ./unaffected roomy
		equal "$(cat stdout)" "$nothing"
		has_peak
	done
	record '--heap --flight 4m' ./unaffected roomy
	between "$(why .objects item)" 75000 100000
}

# bats test_tags=native
@test "no thread's system call fails, and each thread's stack is a root" {
	record_whole --heap ./unaffected roomy sleeper poller epoller spinner
	equal "$(cat stdout)" "$nothing"
	has_peak
	equal "$(why '[.paths[] | "\(.root | sub(".*\\("; "(")) \(.objects)"] | sort[]' held)" '(epoller), in hold 1000
(poller), in hold 1000
(sleeper), in hold 1000
(spinner) 1000'
	contains "$(why '.notes[]')" 'was taken without stopping its other threads'
}

# bats test_tags=native
@test "what a thread holds in a register is found once the thread has saved that register" {
	record_whole --heap ./unaffected roomy waiter worker
	equal "$(cat stdout)" "$nothing"
	equal "$(why '[.paths[] | "\(.root | capture("\\((?<name>.*)\\)").name) \(.objects)"] | sort' held)" '["waiter 1000","worker 1000"]'
}

# bats test_tags=native
@test "where no copy can mark the heap, the program goes on and the reports say why" {
	while IFS=: read -r habit cause; do
		record --heap ./unaffected roomy "$habit" </dev/null
		misses "$cause"
	done <<-'E'
		dontfork:its heap or roots are in memory that a fork does not copy
		wipeonfork:its heap or roots are in memory that a fork does not copy
		shared:marking its heap would write to memory that it shares
		crash:a copy of it crashed
		hang:a copy of it hung
		sandbox:it is in a seccomp sandbox
	E
	record --heap ./unaffected killing-copies ./unaffected roomy
	misses 'it is in a seccomp sandbox'
	rm -r trace
	./unaffected refusing-copies gclife record --quiet --heap -o trace -- ./unaffected roomy >stdout 2>stderr
	misses 'the kernel refused to make a copy'
}

# bats test_tags=native
@test "a copy does not take the place of the first child in a new pid namespace" {
	unshare --pid true 2>/dev/null || skip 'this user may not make a pid namespace'
	record --heap ./unaffected roomy unshare
	misses 'its children go into another pid namespace'
}

# bats test_tags=native
@test "in a sandbox, the program's own collections still take snapshots" {
	record --heap ./unaffected sandbox
	equal "$exit_status" 0
	between "$(why .objects item)" 50000 100000
}

# ask HABIT... asks the program for a snapshot, and leaves ctl's $status.
ask() {
	rm -f stdout input
	mkfifo input
	record '' ./unaffected roomy asked waiter "$@" <input 3>&- &
	local recorder=$! writer
	exec {writer}>input
	wait_for test -s stdout
	run gclife ctl "$(cat stdout)" snapshot
	exec {writer}>&-
	wait "$recorder"
}

# bats test_tags=native
@test "a snapshot that ctl asks for needs no collection, and in a sandbox waits for the program's" {
	ask
	equal "$status $(tail -n 2 stdout) $(why .objects held)" "0 $nothing 1000"
	ask cycle killed
	contains "$(query '.findings[].kind')" finalizer_cycle
	ask sandbox collects
	equal "$status $(why .objects held)" '0 1000'
}

@test "tune says the same with --heap as without" {
	# No object holds another. A stale word could keep a whole tree, and so change the heap of any run.
	cat >flat.c <<-'END'
		#include <gc.h>
		static void *volatile kept[100000];
		int main(void) {
			GC_INIT();
			GC_expand_hp(32 << 20); /* How a heap grows depends on where the kernel puts it. */
			for (int i = 0; i < 1000000; i++)
				kept[i / 10] = GC_MALLOC_ATOMIC(100);
		}
	END
	build flat.c
	for options in '' --heap; do
		record_whole "$options" ./traced
		gclife tune --json trace | jq -c '[.complete, .cannot_predict, .observed.collections, .observed.peak_heap_bytes]' >"tune$options"
	done
	contains "$(cat tune)" '[true,null,'
	equal "$(cat tune--heap)" "$(cat tune)"
}

@test "files that only finalizers close run out with --heap too" {
	needs crystal
	gclife crystal --trace build "$cases/snapshots/unclosed_files.cr" -o program
	record_whole --heap sh -c 'ulimit -Sn 256 && exec ./program'
	contains "$(cat stdout)" 'EMFILE after'
}
