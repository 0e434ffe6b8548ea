#!/usr/bin/env bats
# The findings about stacks, roots and disabled collection: in other builds and languages, and their absence from real programs.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"
# shellcheck source=tests/overheads.bash
. "$BATS_TEST_DIRNAME/../overheads.bash"

@test "Crystal's fibers are found in a build with --trace" {
	needs crystal
	gclife crystal --trace build "$programs/overheads.cr"
	check_crystal_fibers ./overheads
	check_crystal_cures ./overheads
}

@test "Crystal's fibers are found in a release build" {
	needs crystal
	crystal build --release "$programs/overheads.cr"
	check_crystal_fibers ./overheads
	record_whole '' ./overheads tail
	equal "$(finding stacks .site)" "$(line_of "$programs/overheads.cr" 'tail starts')"
	snapshot_of ./overheads tail
	equal "$(finding stacks .site)" "$(line_of "$programs/overheads.cr" 'tail starts')"
}

@test "Crystal is told to keep a large class variable in a Slice" {
	needs crystal
	crystal build -Dsamples "$programs/overheads.cr"
	record_whole '' ./overheads samples
	equal "$(finding large_roots '[.name, .evidence.root_bytes]')" '["Numbers::@@samples",8000000]'
	says large_roots 'in a Slice'
}

@test "Nim's cures for a large global array and for GC_disable work" {
	needs nim
	cat >habits.nim <<-'END'
		import system/ansi_c
		const size = 1_000_000
		when defined(cured):
		  let samples = cast[ptr UncheckedArray[float]](c_calloc(size, 8))
		else:
		  var samples: array[size, float]
		for i in 0 ..< size: samples[i] = float(i) + 0.5
		discard newString(100)
		for i in 1 .. 3: GC_fullCollect()
		GC_disable()
		when defined(cured): GC_enable()
		for i in 1 .. 12_000: discard newString(2000)
	END
	gclife nim --trace c --hints:off --mm:boehm --nimcache:cache habits.nim
	record_whole '' ./habits
	has_overheads collection_disabled large_roots
	equal "$(finding large_roots .name)" samples
	says large_roots c_calloc
	says collection_disabled 'Call GC_enable()'
	gclife nim --trace c -d:cured --hints:off --mm:boehm --nimcache:cache habits.nim
	record_whole '' ./habits
	has_overheads
}

@test "w3m has none of these findings, unless its collection is turned off" {
	needs w3m
	awk 'BEGIN { print "<table>"; for (i = 0; i < 4000; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
	record_whole '' w3m -dump table.html
	has_overheads
	GC_DONT_GC=1 record_whole '' w3m -dump table.html
	has_overheads collection_disabled
}

@test "Guile, ECL and Nix have none of these findings" {
	needs guile-3.0 && needs ecl && needs nix-instantiate
	record_whole '' guile-3.0 -c '(use-modules (ice-9 threads))
		(for-each join-thread (map (lambda (n) (call-with-new-thread (lambda () (do ((i 0 (+ i 1))) ((= i 300)) (iota 1000))))) (iota 12)))'
	has_overheads
	record_whole '' ecl --norc --eval '(progn (dotimes (i 2000) (make-list 1000)) (ext:quit 0))'
	has_overheads
	record_whole '' nix-instantiate --store dummy:// --eval -E "builtins.foldl' (a: b: a + b) 0 (builtins.genList (x: x) 300000)"
	has_overheads
}

@test "the Crystal compiler has none of these findings" {
	needs crystal
	echo 'puts 1' >one.cr
	record_whole '' crystal build --no-codegen one.cr
	has_overheads
}
