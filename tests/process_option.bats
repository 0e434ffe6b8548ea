#!/usr/bin/env bats
# --process chooses the processes that a reader counts, and a host's compiler is never recorded.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# Each program keeps as many objects as its argument says.
build_keeper() {
	cat >keeper.c <<-'END'
		#include <gc.h>
		#include <stdlib.h>
		struct link { struct link *next; } *kept;
		int main(int count, char **arguments) {
			GC_INIT();
			for (int i = atoi(arguments[1]); i > 0; i--) {
				struct link *link = GC_MALLOC(sizeof *link);
				link->next = kept;
				kept = link;
			}
		}
	END
	gclife cc --trace keeper.c -o "$1" -lgc
}

born() { gclife report --json "$@" trace | jq -c '[.complete, .total.born]'; }

@test "every reader counts only the processes that match" {
	build_keeper app
	cp app app-helper
	cp app 'c++ tool'
	record_whole --heap sh -c './app 10; ./app-helper 200; ./app-helper 300; "./c++ tool" 4000'
	pid=$(query '.processes[2].pid')
	for pair in app:10 'app*:510' 'app|c.*:4010' help:500 'c++ tool:4000' "$pid:300"; do
		equal "$pair $(born --process "${pair%:*}")" "$pair [true,${pair##*:}]"
	done
	equal "$(born --process app --process "$pid")" '[true,310]'
	contains "$(gclife report --process app trace)" 'leaves out 3 of the 4 processes'

	gclife check --process app --max-alive 10 trace
	run -1 gclife check --max-alive 10 trace
	equal "$(gclife holders --json --process app trace | jq '[.holders[].objects] | add')" 10
	equal "$(gclife why --json --process app trace 'struct link' | jq '[.paths[].objects] | add')" 10
	contains "$(gclife export --format csv -o - --process app trace)" '"struct link",10,'
	for reader in report holders why tune calls 'diff trace' 'check --max-alive 1' 'export --format csv -o -'; do
		# shellcheck disable=SC2086 # the reader has options
		run -2 gclife $reader --process nothing trace
		contains "$(xargs <<<"$output")" 'no process matches --process; the trace has app, app-helper, c++ tool'
	done
}

@test "a host's compiler is left out of a recording, and the program that it runs is not" {
	build_keeper program
	mkdir tools
	for host in nim:NIM:c v:VEXE:run crystal:CRYSTAL:spec; do
		IFS=: read -r command variable subcommand <<<"$host"
		cp program "tools/$command"
		printf '#!/bin/sh\n"%s" 500 && exec "%s" 7\n' "$PWD/tools/$command" "$PWD/program" >compiler
		chmod +x compiler
		record_whole '' env "$variable=$PWD/compiler" gclife "$command" --trace "$subcommand" x
		equal "$command $(query '[.processes[].program] | unique')" "$command [\"program\"]"
	done
}
