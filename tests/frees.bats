#!/usr/bin/env bats
# The fast paths of explicit frees, against the program's own count.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "no free or resize is lost while other threads drain the log" {
	build "$programs/frees.c"
	for command in ./traced ./untraced './untraced debug'; do
		# shellcheck disable=SC2086 # it has an argument
		record_whole '' $command
		read -r made bytes <stdout
		equal "$(query '.total | [.born, .freed, .bytes]')" "[$made,$made,$bytes]"
	done
}

@test "each free of an older object is of the right one, whichever thread made it" {
	build "$programs/queues.c"
	for way in 'in_order 1' 'at_random 1' 'in_order 4' 'at_random 4'; do
		for options in '' --stacks; do
			# shellcheck disable=SC2086 # two arguments
			record_whole "$options" ./traced $way 100000
			equal "$(row 'struct even' '[.born, .freed, .alive]' && row 'struct odd' '[.born, .freed, .alive]')" "$(<stdout)"
		done
	done
}

@test "SIGKILL loses no free of an older object" {
	build "$programs/queues.c"
	record '' ./traced in_order 1 100000 killed
	equal "$(row 'struct even' '[.born, .freed, .alive]' && row 'struct odd' '[.born, .freed, .alive]')" "$(<stdout)"
	equal "$(query '.problems | length')" 1
}

@test "the free of each sampled object is seen, also by an address within it" {
	build "$programs/frees.c"
	for argument in '' debug; do
		record '--sample 2k' ./untraced $argument
		equal "$(query '.total | [.died, .alive]')" '[0,0]'
		read -r made _ <stdout
		between "$(query '.total.freed | round')" $((made * 9 / 10)) $((made * 11 / 10))
	done
}

# bats test_tags=native
@test "a program may free objects just before it starts an interpreter" {
	needs guile-3.0
	cat >embeds.c <<-'END'
		#include <dlfcn.h>
		#include <gc.h>
		int main(void) {
			void (*start)(void) = dlsym(dlopen("libguile-3.0.so.1", RTLD_NOW), "scm_init_guile");
			for (int i = 0; i < 100; i++) GC_FREE(GC_NEW(long));
			start();
		}
	END
	build embeds.c
	record_whole '' ./traced
	equal "$(row long '[.born, .freed]') $(row pair '.born > 1000')" '[100,100] true'
}
