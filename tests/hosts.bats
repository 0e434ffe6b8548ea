#!/usr/bin/env bats
# Nit and Stalin.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

need_nitc() { [ -n "${NITC-}" ] || skip 'NITC names no Nit compiler, and Debian has none'; }

in_nit_session() {
	lttng load -i "$prefix/share/gclife/Nit_Compiler.lttng" Nit_Compiler "--override-url=file://$PWD/trace"
	lttng start Nit_Compiler
	"$@"
	lttng stop Nit_Compiler
	lttng destroy Nit_Compiler
}

@test "C in the shape of Nit's, in each of its modes" {
	for way in --separate --global --erasure; do
		rm -f zoo*
		NITC=$root/tests/nit/nitc run -0 gclife nitc --trace "$way" -o zoo
		equal "$output" ''
		for mode in '' --plain --stacks; do
			record_counted "$mode" ./zoo
			equal "$(cat stdout)" ok
			objects Keeper 1000 0 0
			objects Float 1000 0 0
			objects CString 70 0 0
			if [ "$way" = --erasure ]; then
				objects Cage 800 0 0
			else
				objects 'Cage[Int]' 300 0 0
				objects 'Cage[String]' 500 0 0
			fi
			equal "$(row zoo.nit:12 '[.born, .function]' site)" '[2070,"zoo::Sys::fill="]'
		done
		# shellcheck disable=SC2016 # Nit's names have dollar signs
		contains "$(query '.rows[].name' stack)" 'zoo$Sys$fill= ('
	done
}

@test "a session with Nit's own two events gets them, and report says what they lack" {
	NITC=$root/tests/nit/nitc gclife nitc --trace --separate -o zoo
	in_nit_session ./zoo
	babeltrace trace >events
	equal "$(grep -c 'Nit_Compiler:Object_Instance.*object_class = "Cage\[Int\]", object_id = ' events)" 300
	between "$(grep -c 'Nit_Compiler:Object_Destroy.*object_class = "Keeper"' events)" 990 1000
	equal "$(grep Object_Instance events | sed 's/.*object_id//' | sort -u | wc -l)" 2870
	equal "$(query .complete) $(row Keeper .born)" 'false 1000'
}

@test "a trace in the shape of Nit's own --trace" {
	cc "-I$root/tests/nit" "$root/tests/nit/stock.c" -o stock -llttng-ust
	in_nit_session ./stock
	equal "$(query '[.complete, (.rows[] | [.name, .born, .alive])]')" \
		'[false,["Box[nullable Object]",100,0],["Handle",100,1],["Owner",100,100]]'
	contains "$(query '.problems[]')" 'the deaths of cycles'
	run -1 grep -F '0 B' <<<"$(gclife report trace)"
}

@test "a trace of a real Nit compiler's own --trace" {
	need_nitc
	"$NITC" --trace "$cases/cycles.nit" -o cycles
	LTTNG_UST_ALLOW_BLOCKING=1 in_nit_session ./cycles 2>/dev/null
	equal "$(query .total.born)" "$(babeltrace2 trace | grep -c Object_Instance)"
	equal "$(query .complete) $(row Owner '[.born, .alive]')" 'false [1000,1000]'
}

@test "a real Nit compiler, in each of its modes" {
	need_nitc
	for way in --separate --semi-global --global --erasure; do
		gclife nitc --trace "$way" "$cases/cycles.nit" -o cycles
		for mode in "${modes[@]}"; do
			record_counted "$mode" ./cycles
			# Under --global, Nit fails this program's check of its finalizers without gclife too.
			[ "$way" = --global ] || equal "$(cat stdout)" ok
			for type in Owner Pet Handle; do objects "$type" 1000 0 0; done
			[ "$way" = --erasure ] || equal "$(row 'Box[Int]' .born) $(row 'Box[String]' .born)" '300 500'
		done
	done
}

@test "Nit, as the manual says" {
	cp "$cases/cycles.nit" program.nit
	if [ -z "${NITC-}" ]; then
		printf '#!/bin/sh\nexec "%s" --separate -o program\n' "$root/tests/nit/nitc" >nitc
		chmod +x nitc
		export NITC=$PWD/nitc
	fi
	contains "$(commands_in_page docs/hosts.md Nit | run_commands)" CString
}

@test "Stalin, as the manual says: sites are Scheme lines" {
	needs stalin
	cp "$cases/pairs.sc" program.sc
	contains "$(commands_in_page docs/hosts.md Stalin | run_commands)" 'program.sc:4'
	for mode in "${modes[@]}"; do
		record_counted "$mode" ./program
		equal "$(cat stdout) $(row program.sc:4 .born)" '450015000 30000'
	done
}
