#!/usr/bin/env bats
# The record of the heap's growth, and what gclife tune predicts from it.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

tune() { gclife tune --json "${@:2}" trace | jq -cr "$1"; }
recommended() { tune '.recommended.settings | to_entries[] | "\(.key)=\(.value)"'; }
near() { between "$1" $(($2 * 8 / 10 - 1)) $(($2 * 12 / 10 + 1)); }
habits() { cc -O1 "$@" "$programs/heap_habits.c" -o habits -lgc; }

# predicts SETTING ARGUMENT... compares the prediction with what ./habits counts when it is not traced.
predicts() {
	local collections heap said
	read -r collections heap < <(env "$1" ./habits "${@:2}")
	read -ra said < <(tune '.cannot_predict // (.options[0] | "\(.collections) \(.peak_heap_bytes)")' --with "$1")
	near "${said[0]}" "$collections"
	near "${said[1]}" "$heap"
}

@test "each growth of the heap is recorded, and the program's own callback still sees it" {
	cat >grows.c <<-'END'
		#include <gc.h>
		#include <stdio.h>
		static void *kept[3000];
		static void on_resize(GC_word size) { printf("%lu\n", size); }
		int main(void)
		{
			kept[0] = GC_MALLOC(1000);
			GC_set_on_heap_resize(on_resize);
			for (int i = 1; i < 1000; i++) kept[i] = GC_MALLOC(1000);
			GC_expand_hp(1 << 20);
			GC_disable();
			kept[1000] = GC_MALLOC(8 << 20);
			GC_reachable_here(kept);
			return GC_get_on_heap_resize() != on_resize;
		}
	END
	build grows.c
	record_whole '' ./traced
	babeltrace2 trace | sed -n 's/.*gclife:heap_growth.* heap_size = \([0-9]*\),.* flags = 0x\(.\).*/\1 \2/p' >growths
	between "$(wc -l <stdout)" 8 30
	equal "$(tail -n "$(wc -l <stdout)" growths | cut -d ' ' -f 1)" "$(cat stdout)"
	equal "$(cut -d ' ' -f 2 growths | uniq | xargs)" '0 1 2'
}

@test "requests for adjoining blocks get a prediction, and a range where chance decides" {
	build "$cases/collector/tune_large_request.c"
	record_whole '' ./untraced large
	equal "$(tune .cannot_predict)" null
	equal "$(tune '.options[0] | .most.collections > .least.collections * 1.2' --with GC_FREE_SPACE_DIVISOR=2)" true
	[[ $(gclife tune --with GC_FREE_SPACE_DIVISOR=2 trace) =~ [0-9]\ to\ [0-9] ]]
	local real
	real=$(GC_INITIAL_HEAP_SIZE=16M GC_PRINT_STATS=1 ./untraced large 2>&1 | grep -c '^--> Marking')
	near $((real - 1)) "$(tune '.options[0].collections' --with GC_INITIAL_HEAP_SIZE=16M)"
}

@test "a first heap that objects of many sizes use up, and roots that the program registers" {
	habits
	record_whole '' ./habits no-roots sizes
	predicts GC_INITIAL_HEAP_SIZE=8M no-roots sizes
	record_whole '' ./habits roots
	predicts GC_FREE_SPACE_DIVISOR=1 roots
}

@test "a run that never collected gets a smaller heap, if the variable can give it one" {
	habits -DYIELDS
	record_whole '' ./habits
	equal "$(tune '[.observed.collections, .recommended.used_heap_bytes < 24e6, .recommended.call]')" '[0,true,null]'
	contains "$(gclife tune trace)" 'gclife tune --measure -- habits'
	predicts "$(recommended)"
	habits
	GC_INITIAL_HEAP_SIZE=128M record_whole '' ./habits
	predicts "$(recommended)"
	record_whole '' ./habits adds
	equal "$(tune .recommended)" null
	contains "$(tune '.notes[0]')" 'adds 134 MB to the heap with GC_expand_hp'
	predicts GC_INITIAL_HEAP_SIZE=32M adds
	record_whole '' ./habits tops-up
	predicts GC_INITIAL_HEAP_SIZE=8M tops-up
}

@test "data that are gone by the exit lie within the range, and --heap shows them" {
	habits
	export GC_INITIAL_HEAP_SIZE=128M
	local heap
	read -r _ heap < <(GC_INITIAL_HEAP_SIZE=16M ./habits keeps-all)
	record_whole '' ./habits keeps-all
	near "$(tune '.options[0].most.peak_heap_bytes' --with GC_INITIAL_HEAP_SIZE=16M)" "$heap"
	record_whole --heap ./habits keeps-all
	equal "$(tune '[.recommended, .notes]')" '[null,[]]'
	predicts GC_INITIAL_HEAP_SIZE=16M keeps-all
	record_whole --heap ./habits
	equal "$(tune '[.recommended.used_heap_bytes < 24e6, .notes]')" '[true,[]]'
	predicts GC_INITIAL_HEAP_SIZE=8M
}

@test "no option exceeds the program's own maximum, or promises to collect while that is disabled" {
	habits
	record_whole '' ./habits maximum
	for setting in $(tune '.options[] | select(.runs_out_of_memory == false).settings | to_entries[] | "\(.key)=\(.value)"'); do
		env "$setting" ./habits maximum >>approved
	done
	[ -s approved ]
	run ! env GC_INITIAL_HEAP_SIZE=16M ./habits maximum
	contains "$(gclife tune --with GC_INITIAL_HEAP_SIZE=16M trace)" 'it limits its heap to 10.5 MB'
	record_whole '' ./habits disabled
	equal "$(tune .recommended)" null
	contains "$(tune '.notes[0]')" 'Collection was disabled'
	predicts GC_FREE_SPACE_DIVISOR=12 disabled
}

@test "a refusal names the command that measures" {
	contains "$(gclife tune "$root/tests/traces/2-packed")" '    gclife tune --measure -- '
	contains "$(gclife tune --json "$root/tests/traces/2-packed" | jq .cannot_predict)" 'gclife tune --measure -- PROGRAM'
}
