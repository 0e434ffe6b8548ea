#!/usr/bin/env bats
# Resident memory is accounted for in parts that add up, and agrees with the kernel's own figures.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

program=$BATS_FILE_TMPDIR/resident
mb=$((1 << 20))

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O2 -g "$programs/resident.c" -o "$program" -lgc -pthread
}
teardown() { end_started; }

# part NAME MEGABYTES, which the program's start and the C library may add a little to.
part() { between "$(query ".memory.at_peak.$1")" $(($2 * mb - mb / 8)) $(($2 * mb + mb * 3 / 4)); }
adds_up() { equal "$(query '.memory | (.at_peak | add) == .peak_rss_bytes')" true; }
# The kernel's counters are not exact before Linux 6.16.
is_near() { between "$1" $(($2 - mb)) $(($2 + mb)); }

has_known_parts() {
	adds_up
	part heap 12
	part malloc 20
	part stacks 4
	part static 6
	part other 5
}

smaps_total() { awk '$1 == "Rss:" { sum += $2 } END { print sum * 1024 }' "/proc/$1/smaps"; }

@test "each part has what the program put there, and the peak is the kernel's" {
	record_whole '' "$program" parts </dev/null
	has_known_parts
	is_near "$(query .memory.peak_rss_bytes)" "$(tail -n 1 stdout)"
	between "$(query .memory.at_peak.gclife)" 100000 $((4 * mb))
	equal "$(query '.memory | [.complete, .divided, all(.samples[]; .rss_bytes == (del(.at_ns, .rss_bytes) | add))]')" '[true,true,true]'
	page_lists_keys gclife-report.1 "$(query '{memory}')"
	contains "$(gclife report trace | head -n 5)" 'Resident: '
	gclife export --format html -o page.html trace
	grep -q '"peak_rss_bytes": *'"$(query .memory.peak_rss_bytes)" page.html
}

@test "the parts are the same where the kernel has no PAGEMAP_SCAN" {
	echo '#include <errno.h>
	#include <sys/syscall.h>
	#include <unistd.h>
	int ioctl(int file, unsigned long request, void *data) {
		if ((request & 0xffff) != 0x6610) return syscall(SYS_ioctl, file, request, data);
		return errno = ENOTTY, -1;
	}' | cc -shared -fPIC -x c - -o old_kernel.so
	LD_PRELOAD=$PWD/old_kernel.so record_whole '' "$program" parts </dev/null
	has_known_parts
}

@test "a peak that is gone by the end is the one that time(1) finds" {
	record_whole '' time -f %M -o peak.kb "$program" spike
	adds_up
	is_near "$(query .memory.peak_rss_bytes)" $(($(cat peak.kb) * 1024))
	between "$(query '.memory.samples[-1].rss_bytes')" $mb $((10 * mb))
}

@test "each process has its own peak, also one that ends in an exec, and the largest is shown" {
	record_whole '' "$program" forks
	adds_up
	part malloc 30
	equal "$(query '[.memory.pid == .processes[1].pid, .processes[].memory.complete]')" '[true,true,true]'
	is_near "$(query '.processes[0].memory.peak_rss_bytes')" "$(cat stdout)"
	run -1 gclife check --max-rss 20MB trace
	contains "$output" "in process $(query .memory.pid)"
}

@test "check leaves out gclife's own part, and passes no trace that lacks the figure" {
	record_whole '' "$program" spike
	own=$(query .memory.peak_without_gclife_bytes)
	between "$own" $((40 * mb)) $(($(query .memory.peak_rss_bytes) - 100000))
	run -0 gclife check --max-rss "$own" trace
	run -1 gclife check --max-rss $((own - 1)) trace
	run -2 gclife check --max-rss lots trace
	record_whole --plain "$program" nothing
	equal "$(query .memory)" null
	contains "$(gclife report trace)" 'Resident: not sampled'
	for folder in trace "$root/tests/traces/2-packed"; do
		run -2 gclife check --max-rss 1TB "$folder"
		contains "$output" 'not sampled'
	done
}

@test "a process that is killed keeps its samples, and its peak is not taken for whole" {
	run_waiting gclife record --quiet -o trace -- "$program" killed
	wait_for trace_shows '.memory != null'
	end_server || true
	equal "$(query '.memory | [.complete, .peak_rss_bytes > 1000000]')" '[false,true]'
	contains "$(gclife report trace | xargs -0 printf %s | tr -s ' \n' ' ')" 'the peak may be higher'
	run -2 gclife check --max-rss 1TB trace
}

@test "snapshot, attach and top show the same parts as a recording" {
	run_waiting "$program" parts
	snapshot_whole "$server"
	has_known_parts
	is_near "$(query .memory.peak_rss_bytes)" "$(smaps_total "$server")"
	run -0 gclife check --max-rss 100MB trace
	rm -r trace report.json
	gclife attach --quiet --for 0.2 -o trace "$server" 3>&- 7>&- 8<&-
	has_known_parts
	equal "$(query '[(.processes | length), .memory.complete]')" '[1,true]'
	in_background gclife top "$server" >frames
	wait_for grep -qE '^Resident: .*malloc 21(\.[0-9])? MB' frames
}

@test "a static program and its core file have them too" {
	needs gcore
	cc -O2 -static -w "$programs/resident.c" -o static -lgc -pthread 2>/dev/null
	run_waiting ./static parts
	snapshot_whole "$server"
	has_known_parts
	equal "$(query .memory.at_peak.gclife)" 0
	in_background gclife top "$server" >frames
	wait_for grep -qE '^Resident: .*malloc 21(\.[0-9])? MB' frames
	kill $! && wait $!
	gcore -o core "$server" >/dev/null 2>&1 3>&- 7>&- 8<&-
	snapshot_whole "core.$server"
	has_known_parts
	contains "$(gclife report trace | tr -s ' \n' ' ')" 'A core file does not say what was resident'
	run -2 gclife check --max-rss 1TB trace
}

@test "blocks that libgc has black-listed are a part of the heap, and not rounding" {
	echo '#include <gc.h>
	#include <stdint.h>
	uintptr_t numbers[4096];
	void *volatile pages[100], *known[256];
	int main(int argc, char **argv) {
		GC_INIT();
		/* The kernel may put new heap anywhere, so the numbers lead into heap that is known. */
		for (int i = 0; i < 256; i++) known[i] = GC_MALLOC_ATOMIC(16 * 4096 - 1);
		for (int i = 0; argc > 1 && i < 2048; i++) numbers[i] = (uintptr_t)known[i / 16 * 2] + i % 16 * 4096 + 4090;
		for (int i = 0; i < 256; i += 2) GC_FREE(known[i]), known[i] = 0;
		GC_gcollect();
		for (int i = 0; i < 100; i++) pages[i] = GC_MALLOC_ATOMIC(4090);
		for (int i = 0; i < 20000; i++) GC_MALLOC(1000);
	}' >numbers.c
	cc -w numbers.c -o numbers -lgc
	record_whole '' ./numbers with
	equal "$(query '.heap_parts[-1] | [.black_listed > 2000000, .rounding < 100000]')" '[true,true]'
	record_whole '' ./numbers
	equal "$(query '[.heap_parts[].black_listed] | max')" 0
}

@test "the commands of the page on a large process" {
	needs heaptrack
	commands_in_page docs/large-process.md '1. See which part is large' | sed "s|/usr/local|$prefix|" | run_commands >printed
	contains "$(tr -s ' \n' ' ' <printed)" 'keeps pace with the births of struct image'
	contains "$(commands_in_page docs/large-process.md '2. Read the finding for that part' | run_commands)" thumbnails.c:18
	contains "$(commands_in_page docs/large-process.md '3. Cure it, and keep it cured' | run_commands)" Passed.
	run -1 gclife check --max-rss 20MB before
	for kind in native_growth finalizer_backlog unreturned_memory stacks large_roots black_listing lock_contention collection_disabled; do
		grep -q "\`$kind\`" "$root/docs/large-process.md"
	done
}
