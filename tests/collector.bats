#!/usr/bin/env bats
# gclife tune, the findings on what the collector costs, and --hidden-pointers.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

collector=$cases/collector

finding() { query ".findings[] | select(.kind == \"$1\") | $2"; }
tune() { gclife tune --json "${@:2}" | jq -cr "$1"; }
within_percent() { between $(($1 * 100)) $(($2 * (100 - $3))) $(($2 * (100 + $3))); }

# bats test_tags=long
@test "tune predicts the collections and the heap of real runs" {
	build "$programs/tides.c"
	record_whole '' ./traced
	mv trace usual
	for setting in GC_FREE_SPACE_DIVISOR={1,6} GC_INITIAL_HEAP_SIZE={24M,50000k}; do
		(export "${setting?}" && record_whole '' ./traced)
		equal "$(tune '.options | length' --with "$setting" usual)" 1
		within_percent "$(tune '.options[0].collections' --with "$setting" usual)" "$(query .collections)" 15
		within_percent "$(tune '.options[0].peak_heap_bytes' --with "$setting" usual)" "$(query .peak_heap_bytes)" 35
	done
	# libgc logs one more, as it starts.
	within_percent "$(tune '.observed.collections + 1' usual)" "$(GC_PRINT_STATS=1 ./untraced 2>&1 | grep -c '^--> Marking for coll')" 5
	equal "$(tune '.options[0].runs_out_of_memory' --with GC_MAXIMUM_HEAP_SIZE=8M usual)" true
	GC_MAXIMUM_HEAP_SIZE=22M record '' ./traced
	within_percent "$(tune '.options[0].collections' --with GC_MAXIMUM_HEAP_SIZE=22M usual)" "$(tune .observed.collections trace)" 15
}

# bats test_tags=long
@test "the recommendation stays within --max-heap, and pays when it is pasted" {
	build "$programs/tides.c"
	record_whole '' ./traced
	local before environment
	before=$(query .collections)
	equal "$(tune '.recommended.peak_heap_bytes <= 40 * 1048576' --max-heap 40M trace)" true
	equal "$(tune '.recommended.peak_heap_bytes <= 21 * 1048576' --max-heap 21M trace)" true
	contains "$(gclife tune --max-heap 1M trace)" 'None of these keeps the heap within'
	contains "$(gclife tune trace)" "GC_expand_hp($(tune .recommended.peak_heap_bytes trace));"
	environment=$(gclife tune trace | sed -n '/^Recommended/ { n; s/ //gp }')
	(export "${environment?}" && record_whole '' ./traced)
	(($(query .collections) * 3 < before))
	GC_INITIAL_HEAP_SIZE=96M record_whole '' ./traced
	equal "$(tune .recommended --max-heap 100M trace)" null
}

@test "tune says why it cannot predict" {
	echo '#include <gc.h>
		int main(void) { for (int i = 0; i < 300000; i++) { GC_MALLOC(100); if (i % 1000 == 0) GC_gcollect(); } }' >drives.c
	build drives.c
	record_whole '' ./traced
	contains "$(tune '[.options, .recommended, .cannot_predict]' trace)" '[[],null,"The program drives the collector itself'
	echo '#include <gc.h>
		int main(void) { GC_set_min_bytes_allocd(3 << 20); for (int i = 0; i < 1000000; i++) GC_MALLOC(100); }' >steers.c
	build steers.c
	record_whole '' ./traced
	contains "$(gclife tune trace)" 'Cannot predict: A replay of the observed settings gives'
	GC_ENABLE_INCREMENTAL=1 record_whole '' ./traced
	contains "$(tune .cannot_predict trace)" incremental
	contains "$(gclife tune "$root/tests/traces/2-packed")" 'an earlier gclife recorded it'
}

@test "a wrong setting is refused by its name" {
	for pair in 'GC_MARKERS=2:choose GC_INITIAL_HEAP_SIZE' 'GC_FREE_SPACE_DIVISOR=0:whole number' \
		'GC_FREE_SPACE_DIVISOR:whole number' 'GC_INITIAL_HEAP_SIZE=1.5G:number of bytes'; do
		run -2 gclife tune --with "${pair%%:*}" "$root/tests/traces/2-packed"
		contains "$output" "${pair#*:}"
	done
	run -2 gclife tune
}

@test "fragmentation comes first, and the parts of the heap add up to libgc's figures" {
	build "$collector/fragments.c"
	for library in '' "${NEWER_LIBGC-}"; do
		LD_LIBRARY_PATH=$library record_whole '' ./traced
		read -r _ _ _ _ heap _ _ _ _ _ _ _ blocks _ <stdout
		equal "$(query '.findings[0].kind')" fragmentation
		contains "$(finding fragmentation .text)" '20 size classes, from 16 to 320 bytes'
		contains "$(finding fragmentation .site)" "fragments.c:$(grep -n 'GC_MALLOC(size)' "$collector/fragments.c" | cut -d : -f 1)"
		within_percent "$(finding fragmentation .evidence.survivor_bytes)" 3200000 2
		within_percent "$(finding fragmentation .evidence.block_bytes)" $((blocks * 1000)) 2
		equal "$(query '.heap_parts | all(.live + .rounding + .garbage + .pinned_free + .free + .unmapped + .black_listed == .heap_bytes)')" true
		equal "$(query '.heap_parts[-1] | (.heap_bytes - .unmapped) / 1000 | floor')" "$heap"
		within_percent "$(query '.heap_parts[-1] | .live + .rounding + .pinned_free')" $((blocks * 1000)) 1
	done
	build "$programs/tides.c"
	record_whole '' ./traced
	equal "$(finding fragmentation .)" ''
}

@test "a scanned table of numbers is named with what it keeps, and atomic allocation cures it" {
	build "$collector/scanned_table.c"
	record --heap ./traced
	equal "$(finding scanned_data '[.name, .evidence.retained_bytes > 1e6]')" '["struct slot",true]'
	within_percent "$(finding scanned_data .evidence.scanned_bytes)" 16000000 10
	sed 's/idx = GC_MALLOC(/idx = GC_MALLOC_ATOMIC(/' "$collector/scanned_table.c" >cured.c
	build cured.c
	record --heap ./traced
	equal "$(finding scanned_data .)" ''
	contains "$(query '.rows[].name')" 'struct slot'
}

@test "libgc's warning is tied to its line, and the program's own hook still gets it" {
	sed 's/GC_INIT();/& GC_set_warn_proc(own); if (GC_get_warn_proc() != own) return 3;/
		/^int main/i static void own(char *text, GC_word size) { (void)size; puts(text); }
		/include <gc.h>/a #include <stdio.h>' "$programs/false_pointers.c" >warns.c
	build warns.c
	record_whole '' ./traced
	equal "$(finding large_blocks '"\(.name) \(.evidence.warnings)"')" \
		"warns.c:$(grep -n 'the cause' warns.c | cut -d : -f 1) $(grep -c 'Repeated allocation' stdout)"
}

@test "hidden pointers in thread-local storage and in malloc's memory" {
	build "$collector/hidden_pointer.c"
	record_whole --hidden-pointers ./traced
	read -r _ settings _ options _ <stdout
	equal "$(finding hidden_pointer '"\(.name) \(.evidence.objects)"' | sort | xargs)" "struct option $options struct setting $settings"
	contains "$(finding hidden_pointer .holder)" 'the thread-local variable mine'
	contains "$(finding hidden_pointer .holder)" 'memory from malloc, called in fill (hidden_pointer.c:'
	run -2 gclife record --hidden-pointers --sample 64k -o other -- ./traced
}

# bats test_tags=long
@test "and in mappings, atomic objects and other threads; but not weak links, roots or memory that was given back" {
	for mode in -O2: -O2:--plain -DGC_DEBUG:; do
		build "${mode%:*}" "$programs/hiding.c"
		record_whole "--hidden-pointers ${mode#*:}" ./traced
		equal "$(cat stdout) $(query '[.findings[] | select(.kind == "hidden_pointer") | [.name[7:], .evidence.objects > 40]] | sort')" \
			'done [["in_atomic",true],["in_grown_block",true],["in_mapping",true],["in_other_thread",true]]'
	done
}

@test "programs that hide nothing get no such finding, and do as they did" {
	seq 5000 | sed 's|.*|<p>& <a href="x">b</a><table><tr><td>1</table>|' >page.html
	build "$cases/forks.c"
	export HOME=$PWD
	for command in ./traced 'w3m -dump page.html' "guile-3.0 --no-auto-compile $programs/shop.scm 20000" "ecl --norc --shell $programs/shop.lisp"; do
		# shellcheck disable=SC2086 # a command with its arguments
		record_whole --hidden-pointers $command
		equal "$command: $(finding hidden_pointer .text)" "$command: "
		$command | cmp - stdout
	done
}

@test "the page from a slow collector to its cure" {
	sed "s|/usr/local|$prefix|" "$root/docs/slow-collector.md" | sed -n 's/^\$ //p' | run_commands >output
	contains "$(cat output)" 'Recommended, for about'
	contains "$(gclife report --json before | jq -r '.findings[] | select(.kind == "gc_time").text' | tr -d '\n')" 'Marking is spent on struct reading'
	equal "$(gclife report --json before | jq -c '[.findings[] | select(.kind == "scanned_data").name]')" '["struct reading"]'
	(($(tune .observed.collections tuned) * 2 < $(tune .observed.collections before)))
	equal "$(gclife report --json after | jq -c '[.findings[] | select(.kind == "scanned_data")]')" '[]'
}
