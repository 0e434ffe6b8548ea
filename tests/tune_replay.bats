#!/usr/bin/env bats
# The record of the heap's growth, and what gclife tune predicts from it.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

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
