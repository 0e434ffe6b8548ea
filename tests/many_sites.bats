#!/usr/bin/env bats
# The readers name each set of like sites once. These tests hold the results to the program's own counts.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	cc -O0 -g "$programs/many_stacks.c" -o many_stacks -lgc -pthread
	gclife record --quiet --stacks -o trace -- ./many_stacks
}

# Prints the function and the number of objects of each site.
sites() {
	gclife report --json --by site "$@" "$BATS_FILE_TMPDIR/trace" | jq -r '.rows[] | "\(.function):\(.born)"' | LC_ALL=C sort | xargs
}

stack_count() { gclife report --by stack --top 0 "$@" "$BATS_FILE_TMPDIR/trace" | grep -c '^stack [0-9]*$'; }

@test "--hide and --allocator find the frame that names a site, however deep it lies" {
	equal "$(sites)" descend:12288
	equal "$(sites --hide '^descend$')" 'left:6144 right:6144'
	equal "$(sites --hide '^(descend|left|right)$')" 'in_thread:4096 main:4096 main:4096'
	equal "$(sites --allocator '^descend$')" 'in_thread:4096 main:4096 main:4096'
	# Only one stack in each round never turns right.
	equal "$(sites --hide '^(descend|left)$')" 'in_thread:1 main:1 main:1 right:12285'
}

@test "--focus tells apart sites that have the same names" {
	equal "$(sites --focus '^in_thread$')" descend:4096
	equal "$(sites --focus '^right$')" descend:12285
}

@test "stacks are one row exactly when they show the same frames" {
	equal "$(stack_count)" 12288
	# What is left of a stack is where it began, and how many of its 12 turns went right.
	equal "$(stack_count --hide '^(descend|left)$')" $((3 * 13))
}

@test "a count of one takes the singular" {
	cat >one.c <<-'E'
		#include <gc.h>
		#include <stdio.h>
		void *volatile kept;
		int main(void) { GC_INIT(); kept = GC_MALLOC(64); puts("ready"); fflush(stdout); return getchar() != EOF; }
	E
	cc one.c -o one -lgc
	record_whole '' ./one </dev/null
	contains "$(gclife report trace)" $'\n1 object born (64 B)'
	coproc ./one 3>&-
	local pid=$COPROC_PID
	read -r <&"${COPROC[0]}"
	gclife snapshot -o snapshot "$pid" >printed
	kill "$pid"
	contains "$(cat printed)" ': 1 object alive'
	contains "$(gclife report snapshot)" 'a snapshot with 1 object alive'
}
