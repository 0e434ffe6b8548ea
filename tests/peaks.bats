#!/usr/bin/env bats
# The snapshots that --heap takes as the heap grows, the names of roots, and one finding for one leak.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

answers=$cases/answers
why() { gclife why --json trace "${@:2}" | jq -cr "$1"; }
growths() { query "[.findings[] | select(.kind == \"growth\") | $1]"; }

@test "what main has let go is explained at the peak, with the function whose frame held it" {
	build "$answers/stale_head.c"
	record_whole --heap ./traced main
	equal "$(why '[.snapshots[] | .at_exit, .at_peak], .paths[0].root' message)" $'[false,true]\nstack of the main thread, in main'
	between "$(why .objects message)" 150000 200001
	between "$(why .objects --snapshot exit message)" 11 20
	equal "$(why .objects --snapshot peak)" "$(why .objects --snapshot "$(why '.snapshots[0].number')")"
	between "$(why '.snapshots[0].taken')" 2 4
	contains "$(gclife why trace)" '--snapshot exit shows them'
	equal "$(growths .holder)" '["the stack of the main thread, in main"]'
	run -2 gclife why --snapshot last trace
	contains "$output" 'peak, exit'
	record_whole --heap ./traced
	[[ $(why '.paths[0].root' --snapshot exit message) =~ ^stack\ of\ thread\ [0-9]+\ \(traced\),\ in\ watcher$ ]]
}

@test "a snapshot is within a quarter of the peak, wherever that falls" {
	cat >spike.c <<-'END'
		#include <gc.h>
		#include <stdlib.h>
		struct item { struct item *next; char text[56]; } *items;
		int main(int count, char **words) {
			GC_INIT();
			for (long i = atol(words[2]); i > 0; i--) GC_MALLOC_ATOMIC(64);
			for (long i = atol(words[1]); i > 0; i--) { struct item *item = GC_NEW(struct item); item->next = items; items = item; }
			for (struct item *item; (item = items); item->next = 0) items = item->next;
		}
	END
	build spike.c
	RANDOM=13
	for heap in 1M 1M 1M 200M 200M 200M; do
		count=$((40000 + RANDOM * 10))
		GC_INITIAL_HEAP_SIZE=$heap record_whole --heap ./traced "$count" $((RANDOM * 4))
		between "$(why .objects item)" $((count * 3 / 4)) "$count"
	done
}

@test "a program that aborts has a snapshot, and no advice that it has followed" {
	build "$answers/root_sets.c"
	ulimit -c 0
	record --heap ./traced
	equal "$exit_status $(why '.paths[0].root' task)" '134 memory given to GC_add_roots'
	between "$(why .objects task)" $(($(row 'struct task' .born) * 3 / 4)) 20000
	equal "$(growths '.text | contains("--heap")')" '[false]'
}

@test "whatever a program pushes or marks has a name" {
	build "$programs/pushers.c"
	record_whole --heap ./traced
	equal "$(why '[.paths[] | select(.objects > 40) | "\(.via[-1]): \(.root)"] | sort[]')" 'struct eager: roots that the program pushes, in push_tables
struct lazy: roots that the program pushes, in push_tables
struct marked: the mark procedure mark_table'
	equal "$(why '[.paths[] | select(.root_kind == "unknown")]')" '[]'
}

# bats test_tags=long
@test "steady, warming and phased programs get no finding of growth, and each leak gets one" {
	build "$programs/growers.c"
	for seed in 1 2 3; do
		for habits in steady warming phased jump 'steady warming'; do
			# shellcheck disable=SC2086 # several words
			record_whole "$([ "$seed" != 2 ] || echo --heap)" ./traced "$seed" $habits
			equal "$habits $(growths .name)" "$habits []"
		done
		record_whole '' ./traced "$seed" late
		equal "$(growths .name)" '["struct row"]'
		for options in '' --heap; do
			record_whole "$options" ./traced "$seed" leak log steady
			equal "$(growths '[.name, (.grows_with_it | length)]')" '[["struct session",2],["struct line",0]]'
		done
	done
	equal "$(growths '.holder')" '["server, through struct server .sessions","server, through struct server .log"]'
	contains "$(growths .text)" "It is made at $programs/growers.c:$(grep -n 'the leak' "$programs/growers.c" | cut -d : -f 1). It is held by server"
}

@test "each finding's command runs, and gives another view" {
	gclife cc --trace -O2 "$programs/workloads.c" -o workloads -lgc
	for options in '' '--heap --stacks'; do
		record_whole "$options" ./workloads leak churn peak large
		for by in type site ${options:+stack}; do
			query '.findings[].command' "$by" >commands
			between "$(wc -l <commands)" 4 5
			run -1 grep -e "--by $by" commands
			run_commands <commands >/dev/null
		done
	done
}

check_nim() {
	cp -r "$cases/nimapp/src" .
	gclife nim --trace c --hints:off -o:app src/app.nim
	record_whole --heap ./app
	equal "$(query '[.rows[] | select(.born > 10).name | select(startswith("src/") | not)]' site)" '[]'
	between "$(why .objects Session)" 1500 2200
	equal "$(growths 'select(.name == "Session") | [.site, (.holder | contains("Hub .subs"))]')" '[["src/app/store.nim:10",true]]'
	printf 'import gclife\ntype T = ref object\nvar t = T()\necho snapshot()\nt = nil\n' >asks.nim
	gclife nim --trace c --hints:off asks.nim
	record_whole '' ./asks
	equal "$(./asks) $(cat stdout) $(why '[.objects, .snapshots[].at_exit]' T)" 'false true [1,false]'
}

@test "Nim has its own lines, its holder at the peak, and a call for snapshots" { needs nim && check_nim; }
@test "the same with Nim 2" { use_nim2 && check_nim; }
