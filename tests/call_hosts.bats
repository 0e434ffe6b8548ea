#!/usr/bin/env bats
# Calls, probes and tags in Nim, Nit and Scheme.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/calls.bash
. "$BATS_TEST_DIRNAME/calls.bash"

check_callers() {
	needs nim
	cp "$programs/callers.nim" .
	run -0 gclife nim --trace=objects,calls c --hints:off "$@" callers.nim
	equal "$output" ''
	record_calls --calls 'callers:*' --calls 'callers:fib/1 if n == 15 with arguments,return' --count fib -- ./callers
	equal "$(cat stdout)" '5760 0.5'
	equal "$(counts)" '[] 100, boxed 101, fib 1973, giveUp 100, main 1, risky 100'
	equal "$(paths)" 'main 1, main/[] 100, main/boxed 101, main/fib 1, main/risky 100, main/risky/giveUp 100'
	equal "$(of boxed '[.module, .arity, .line, .objects]')" '["callers",1,5,101]'
	contains "$(gclife calls --events trace)" '< callers:fib/1 = 610'
	record_calls --calls '*' -- ./callers
	equal "$(cat stdout) $(of fib .calls)" '5760 0.5 1973'
}

check_channels() {
	needs nim
	cp "$programs/channels.nim" .
	gclife nim --trace=objects,calls c --hints:off --threads:on channels.nim
	record_calls -- ./channels
	equal "$(paste -sd ' ' stdout); $(counts)" '1 true 1; answer 2'
	equal "$(of answer .objects)" 110
	equal "$(row 'GET /search' '.born >= 100' tag) $(row 'GET /' '.born >= 10 and .born < 100' tag)" 'true true'
	babeltrace2 trace >events
	for text in 'i1 = 100, i2 = 0, i3 = 0, i4 = 0, s1 = "answered", s2 = "GET /search"' \
		'label = 100, serial = 1, received = 1' "the tag is \\'\\'"; do
		contains "$(cat events)" "$text"
	done
}

@test "The system's Nim: names, generics and exceptions" { check_callers -d:release; }
@test "Nim 2: names, generics and exceptions" { use_nim2 && check_callers --exceptions:goto; }
@test "The system's Nim: tags and tokens travel through a channel" { check_channels; }
@test "Nim 2: tags and tokens travel through a channel" { use_nim2 && check_channels; }

@test "without --trace, the Nim module compiles to nothing" {
	needs nim
	cp "$programs/channels.nim" .
	gclife nim c --hints:off --threads:on --path:"$prefix/share/gclife/nim" --nimcache:cache channels.nim
	equal "$(./channels | paste -sd ' ')" '0 false 0'
	equal "$(nm channels | grep -c gclife_)" 0
}

@test "C in the shape of Nit's has its methods' names" {
	for way in --separate --global --erasure; do
		rm -f zoo*
		NITC=$root/tests/nit/nitc gclife nitc --trace=objects,calls "$way" -o zoo
		record_calls --time 'zoo:fill=' -- ./zoo
		equal "$(ask '[.rows[] | [.module, .name, .calls, .line]]')" '[["zoo","fill=",1,12]]'
		equal "$(ask '.rows[0].objects')" "$(query .total.born)"
	done
}

@test "a real Nit compiler" {
	[ -n "${NITC-}" ] || skip 'NITC names no Nit compiler, and Debian has none'
	cp "$programs/callers.nit" .
	for way in --separate --erasure --semi-global --global; do
		gclife nitc --trace=objects,calls "$way" callers.nit
		record_calls --calls 'callers:* with arguments' -- ./callers
		equal "$(cat stdout)" '610 100'
		equal "$(of Counter.fib '[.calls, .arity, .line]')" '[1973,1,2]'
		equal "$(of Counter.risky '[.calls, .unwound]')" '[100,100]'
		contains "$(gclife calls --events trace)" '> callers:Counter.fib/1 with 15'
	done
}

@test "Scheme" {
	needs stalin
	printf '%s\n' '(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))' '(display (fib 15))' >fib.sc
	gclife stalin --trace=calls -On fib
	record_calls --count fib -- ./fib
	equal "$(cat stdout) $(counts)" '610 fib 1973'
}
