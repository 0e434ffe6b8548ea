#!/usr/bin/env bats
# The findings about memory outside the live objects, their cures, and programs that lack the faults.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

teardown() { end_started; }

# Prints the kinds of the findings that this suite is about.
kinds() { query '[.findings[].kind | select(test("native_growth|finalizer_backlog|unreturned_memory"))] | join(" ")'; }
finding() { query "first(.findings[] | select(.kind == \"$1\")) | $2"; }

lacks_fault() {
	record_whole '' ./program "$@"
	equal "$*: $(kinds)" "$*: "
}

# leaks TYPE CURE: the program's 1,000 requests each leave 32,000 bytes in malloc.
leaks() {
	record_whole '' ./program leak
	equal "$(kinds) $(finding native_growth .name)" "native_growth $1"
	between "$(finding native_growth .evidence.last_bytes)" 32000000 33000000
	contains "$(finding native_growth .text)" "$2"
	contains "$(finding native_growth .command)" "heaptrack -o malloc-leaks $PWD/program"
	lacks_fault leak cured
}

# waits FAULT TYPE CURE: 200 objects of one line each hold 100,000 bytes or a descriptor.
waits() {
	record_whole '' ./program "$1"
	equal "$(kinds) $(finding finalizer_backlog .name)" "finalizer_backlog $2"
	equal "$(finding finalizer_backlog '.site | sub(".*:"; "")')" "$(grep -n "guilty of .*$1" "$source" | cut -d : -f 1)"
	between "$(finding finalizer_backlog .evidence.objects)" 196 200
	if [ "$1" = wrappers ]; then
		between "$(finding finalizer_backlog .evidence.malloc_bytes)" 19600000 20100000
	else
		between "$(finding finalizer_backlog .evidence.descriptors)" 196 200
	fi
	contains "$(finding finalizer_backlog .text)" "$3"
	lacks_fault "$1" cured
}

has_been_searched() { sleep 0.5 && babeltrace2 trace 2>/dev/null | grep -q 'reachable_bytes = [1-9]'; }

# record_idle 'CONDITION' ARGUMENT... lets the program idle until the condition holds.
record_idle() {
	rm -rf trace
	run_waiting gclife record --quiet -o trace -- ./program "${@:2}"
	wait_for eval "$1"
	end_server_after_output
	gclife report --json trace >report.json
	equal "$(query .problems)" '[]'
}

end_server_after_output() {
	exec 7>&-
	cat <&8 >stdout
	end_server
}

# idles CURE: 32 MB of garbage stay in the heap.
idles() {
	record_idle 'has_been_searched && sleep 0.3' garbage
	equal "$(kinds)" unreturned_memory
	between "$(finding unreturned_memory .evidence.garbage_bytes)" 30000000 38000000
	contains "$(finding unreturned_memory .text)" "$1"
	equal "$(query '.timeline[-4] | [.live_bytes < 1000000, .uncollected_bytes > 25000000]')" '[true,true]'
	record_idle true garbage cured
	between "$(query '.memory.samples[-1].heap')" 0 3000000
}

@test "C" {
	source=$programs/resident.c
	gclife cc --trace -O2 -g "$source" -o program -lgc -pthread
	leaks 'struct request' 'call free()'
	lacks_fault load
	waits wrappers 'struct handle' 'Call free()'
	waits descriptors 'struct handle' 'Call close() or fclose()'
	waits streams 'struct handle' 'Call close() or fclose()'
	lacks_fault held
	idles 'Call GC_gcollect_and_unmap() three times'
	record_idle 'sleep 1.2' free
	between "$(finding unreturned_memory .evidence.free_bytes)" 30000000 38000000
	record_idle 'sleep 1.5' kept
	equal "$(kinds)" ''
}

@test "C++" {
	source=$programs/resident.cc
	gclife c++ --trace "$source" -o program -lgc -DGC_NEW_ABORTS_ON_OOM
	leaks Request 'Use delete or a std::unique_ptr'
	waits wrappers Cipher 'Destroy each one with delete'
	waits descriptors Log 'its destructor closes the file'
}

@test "Nim" {
	needs nim
	source=$programs/resident.nim
	gclife nim --trace c --hints:off --nimcache:cache -o:"$PWD/program" "$source"
	leaks Request "free procedure with defer"
	waits wrappers Cipher 'Free it with defer'
	waits descriptors Log 'defer: close(file)'
	idles 'Call GC_fullCollect() ten times'
}

# bats test_tags=long
@test "Crystal, whose fibers' stacks count as stacks" {
	needs crystal
	source=$programs/resident.cr
	gclife crystal --trace build "$source" -o program
	leaks Request 'in an ensure block'
	waits wrappers Cipher 'Give the class a #close'
	waits descriptors File 'File.open(path) { |file|'
	lacks_fault held
	idles '10.times { GC.collect }'
	record_idle 'sleep 1.5' kept
	equal "$(kinds)" ''
	record_idle true fibers
	between "$(query .memory.at_peak.stacks)" $((300 * 32768)) $((300 * 45056 + 200000))
}
