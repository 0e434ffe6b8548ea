#!/usr/bin/env bats
# The findings about stacks, large roots, black-listing, libgc's lock and disabled collection, and their cures.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/overheads.bash
. "$BATS_TEST_DIRNAME/overheads.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	cp "$programs/overheads.c" .
	gclife cc --trace -O1 -g overheads.c -o traced -lgc -pthread
	cc -g -DSAMPLES "$programs/overheads.c" -o samples -lgc -pthread
}

traced=$BATS_FILE_TMPDIR/traced
samples=$BATS_FILE_TMPDIR/samples
at() { line_of "$programs/overheads.c" "$1"; }

is_cured() {
	record_whole '' "$@" cured
	has_overheads
}

@test "a large variable of numbers is named, with its bytes and the call that excludes it" {
	record_whole '' "$samples" static
	has_overheads large_roots
	equal "$(finding large_roots '[.name, .evidence.root_bytes]')" '["samples",8388608]'
	says large_roots 'GC_exclude_static_roots(&samples, &samples + 1)'
	page_lists_keys gclife-report.1 "$(finding large_roots .)"
	is_cured "$samples" static
	snapshot_of "$samples" static
	equal "$(finding large_roots '[.name, .evidence.root_bytes, .share_of]')" '["samples",8388608,"marking"]'
	snapshot_of "$samples" static cured
	has_overheads
}

@test "a table of pointers is a fault only if it is nearly empty, and is never to be excluded" {
	cc -g -DTABLE=1000000 "$programs/overheads.c" -o table -lgc -pthread
	record_whole '' ./table table
	equal "$(finding large_roots '[.name, .evidence.root_bytes, (.text | test("exclude"))]')" '["table",8000000,false]'
	FULL=1 record_whole '' ./table table
	has_overheads
	cc -DTABLE=1 "$programs/overheads.c" -o table -lgc -pthread
	is_cured ./table table
}

@test "registered and pushed ranges are named by their lines, and get their share of the marking" {
	record_whole '' "$traced" registered
	has_overheads large_roots
	equal "$(finding large_roots .evidence.root_bytes)" $((16 << 20))
	says large_roots "registered as a root in register_roots ($(at registers))"
	# 300 rows take 302 kB, and the static data about 400 kB.
	[[ $(finding gc_time .text) =~ Marking\ is\ spent\ on\ registered\ roots\ \(9[4-8]%\) ]]
	is_cured "$traced" registered
	record_whole --heap "$traced" pushed
	equal "$(finding large_roots .evidence.root_bytes)" $((8 << 20))
	says large_roots "pushed as a root in push_arena ($(at pushes))"
	is_cured "$traced" pushed
	snapshot_of "$traced" registered
	equal "$(finding large_roots .evidence.root_bytes)" $((16 << 20))
}

@test "black-listing is put down to the variable or the type that has the numbers" {
	local habit swollen
	for habit in ids hashes; do
		record_whole '' "$traced" "$habit"
		has_overheads black_listing
		swollen=$(cat stdout)
		if [ "$habit" = ids ]; then
			equal "$(finding black_listing .name)" ids
			says black_listing 'GC_exclude_static_roots(&ids, &ids + 1)'
		else
			equal "$(finding black_listing '[.name, .site]')" "[\"struct hashes\",\"$(at hashes)\"]"
			says black_listing GC_MALLOC_ATOMIC
		fi
		page_lists_keys gclife-report.1 "$(finding black_listing .)"
		between "$(finding black_listing .evidence.lost_bytes)" $((swollen / 3)) "$swollen"
		is_cured "$traced" "$habit"
		between "$(cat stdout)" 1 $((swollen / 3))
	done
}

@test "blocks that libgc warns of are counted, however small they are" {
	GC_LOG_FILE=warnings record_whole '' "$traced" warned
	findings_are_coherent
	equal "$(finding large_blocks '[.name, .evidence.blocks, .evidence.largest_bytes, .evidence.warnings]')" \
		"[\"$(at warned)\",300,40000,$(grep -c 'Repeated allocation' warnings)]"
}

@test "threads that pile up are counted, with the lines that start them and where they wait" {
	record_whole '' "$traced" threads
	has_overheads stacks
	equal "$(finding stacks '[.name, .evidence.stacks_at_site, .site, .waits_in]')" \
		"[\"threads\",48,\"start_threads ($(at 'thread starts'))\",\"wait_for_ever ($(at 'thread waits'))\"]"
	page_lists_keys gclife-report.1 "$(finding stacks .)"
	is_cured "$traced" threads
	record_whole '' "$traced" pool
	has_overheads
}

@test "C++ threads that register themselves are put down to the line that starts them" {
	cat >threads.cpp <<-'END'
		#define GC_THREADS
		#include <gc.h>
		#include <thread>
		#include <unistd.h>
		static int ready[2];
		static void serve() {
			GC_stack_base base;
			GC_get_stack_base(&base);
			GC_register_my_thread(&base);
			for (write(ready[1], "", 1);;) pause();
		}
		int main() {
			GC_INIT();
			GC_allow_register_threads();
			pipe(ready);
			for (char i = 0, byte; i < 40; i++) {
				std::thread(serve).detach(); /* starts */
				read(ready[0], &byte, 1);
				for (int j = 0; j < 100; j++) GC_MALLOC_ATOMIC(2000);
			}
		}
	END
	c++ -g -w threads.cpp -o threads -lgc -pthread
	record_whole '' ./threads
	equal "$(finding stacks .site)" "main ($(line_of threads.cpp starts))"
}

@test "threads with large frames are found in a recording and in a snapshot" {
	record_whole '' "$traced" buffers
	has_overheads stacks
	between "$(finding stacks .evidence.stack_bytes)" $((48 * 131072)) $((49 * (131072 + 16384)))
	says stacks 'Take large buffers from GC_MALLOC_ATOMIC'
	is_cured "$traced" buffers
	snapshot_of "$traced" buffers
	between "$(finding stacks .evidence.stack_bytes)" $((48 * 131072)) $((49 * (131072 + 16384)))
	says stacks '48 were started to run hold_buffer'
}

@test "coroutines that a C program pushes are fibers" {
	record_whole '' "$traced" fibers
	equal "$(finding stacks '[.name, .evidence.stacks, .waits_in]')" "[\"fibers\",200,\"serve ($(at 'fiber waits'))\"]"
	says stacks 'All were started to run run_fiber'
}

# bats test_tags=long
@test "Crystal's fibers and GC.disable are found in a plain build, and their cures work" {
	needs crystal
	crystal build "$programs/overheads.cr"
	check_crystal_fibers ./overheads
	record_whole '' ./overheads disable
	says collection_disabled "$(line_of "$programs/overheads.cr" disables)"
	says collection_disabled 'Call GC.enable'
	check_crystal_cures ./overheads
}

@test "the lines on which threads wait for the lock are named, with the reason" {
	record_whole '' "$traced" size
	has_overheads lock_contention
	equal "$(finding lock_contention .name)" "$(at large)"
	says lock_contention 'of 400 bytes is too large'
	page_lists_keys gclife-report.1 "$(finding lock_contention .)"
	is_cured "$traced" size
	record_whole '' "$traced" free
	equal "$(finding lock_contention .name)" "contend ($(at frees))"
	says lock_contention 'because GC_free always does'
	is_cured "$traced" free
	record_whole '' "$traced" alone
	has_overheads
}

@test "disabled collection is found however it was turned off, with its time and its cost" {
	record_whole '' "$traced" disable
	has_overheads collection_disabled
	equal "$(finding collection_disabled .site)" "disable ($(at disables))"
	# libgc counts whole slots: 1,000 of 1,024 bytes and 12,582 of 2,048 at most.
	between "$(finding collection_disabled .evidence.allocated_bytes)" 26000000 26900000
	between "$(finding collection_disabled .evidence.growth_bytes)" 25000000 40000000
	between "$(finding collection_disabled .evidence.disabled_ns)" 1 "$(query .duration_ns)"
	page_lists_keys gclife-report.1 "$(finding collection_disabled .)"
	is_cured "$traced" disable
	record_whole '' "$traced" automatic
	says collection_disabled "$(at 'stops automatic')"
	says collection_disabled 'GC_set_disable_automatic_collection(0)'
	is_cured "$traced" automatic
	GC_DONT_GC=1 record_whole '' "$traced" churn
	says collection_disabled 'Remove GC_DONT_GC'
	record_whole '' "$traced" churn
	has_overheads
	record_whole '' "$traced" loading
	has_overheads
	snapshot_of "$traced" disable
	has_overheads collection_disabled
	between "$(finding collection_disabled .evidence.garbage_bytes)" 25000000 26900000
	snapshot_of "$traced" disable cured
	has_overheads
}
