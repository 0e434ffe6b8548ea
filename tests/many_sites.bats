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

# With --hide, a reader keeps each stack's site apart. Without it, sites of the same names are merged.
same_when_merged() {
	local by
	for by in type site; do
		equal "$(gclife report --json --by $by trace | jq -c '.rows | sort_by(.name)')" \
			"$(gclife report --json --by $by --hide '^nothing$' trace | jq -c '.rows | sort_by(.name)')"
	done
}

@test "a program's stacks are merged for the views that show none, whether it was rebuilt or not" {
	ln -s "$BATS_FILE_TMPDIR/trace" trace
	same_when_merged
	gclife cc --trace -O0 -g "$programs/many_stacks.c" -o traced -lgc -pthread
	record_whole --stacks ./traced
	equal "$(query '[.rows[].born]' site)" '[12288]'
	same_when_merged
}

@test "so are an interpreter's, and its sites for each type are packed too" {
	needs guile
	cp "$programs/many_stacks.scm" .
	guile -c '(compile-file "many_stacks.scm" #:output-file "program.go")'
	record_whole --stacks guile -c '(load-compiled "program.go")'
	for made in pair:4 vector:5; do
		equal "$(row "many_stacks.scm:${made#*:}" '[.born, .types[0]]' site)" "[8192,\"${made%:*}\"]"
		equal "$(gclife report --json --by stack --top 0 --focus "^${made%:*}\$" trace |
			jq -c --argjson line "${made#*:}" '[.rows[] | select(.frames[0] | .line == $line and .file == "many_stacks.scm").born]
				| [length, add]')" '[8192,8192]'
	done
	same_when_merged
	between "$(babeltrace2 trace/ust | grep -c gclife:site:)" 4096 10000
}

@test "but not where the stack decides the class of a C++ object" {
	cat >classes.cpp <<-'E'
		#include <gc.h>
		#include <new>
		struct Shape { virtual int sides() { return 0; } };
		struct Square : Shape { int sides() override { return 4; } };
		struct Triangle : Shape { int sides() override { return 3; } };
		Shape *volatile kept;
		void make(bool is_square) {
			void *room = GC_MALLOC(sizeof(Shape));
			kept = is_square ? static_cast<Shape *>(new (room) Square) : new (room) Triangle;
		}
		int main() {
			GC_INIT();
			for (int i = 0; i < 3000; i++) {
				make(true);
				if (i % 3 == 0) make(false);
			}
		}
	E
	c++ -O0 -g classes.cpp -o classes -lgc
	record_whole --stacks ./classes
	equal "$(query '[.rows[] | [.name, .born]]')" '[["Square",3000],["Triangle",1000]]'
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
