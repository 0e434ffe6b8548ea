#!/usr/bin/env bats
# The resident memory of real programs, none of which has a fault outside its live objects.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# The peak of time(1) also has the memory of gclife's last collection.
is_accounted_for() {
	needs "$1"
	record '' time -f %M -o peak.kb "$@"
	equal "$exit_status" 0
	peak=$(($(cat peak.kb) * 1024))
	between "$(query .memory.peak_rss_bytes)" $((peak * 85 / 100)) $((peak + 2000000))
	equal "$(query '.memory | [.divided, (.at_peak | add) == .peak_rss_bytes, .at_peak.heap > 0]')" '[true,true,true]'
	equal "$(query '[.findings[].kind | select(test("native_growth|finalizer_backlog|unreturned_memory"))]')" '[]'
	echo "# $1: $(query .memory.at_peak), against $peak" >&3
}

@test "w3m" {
	awk 'BEGIN { print "<table>"; for (i = 0; i < 4000; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
	is_accounted_for w3m -dump table.html
}

@test "Guile, which idles with its data on the interpreter's stack" {
	is_accounted_for guile-3.0 -c '(let ((data (map (lambda (i) (make-string 50000)) (iota 600)))) (sleep 2) (display (length data)))'
}

@test "ECL" {
	is_accounted_for ecl --norc --eval '(progn (dotimes (i 300) (with-open-file (file "/dev/null") (make-list 3000))) (ext:quit 0))'
}

@test "Nix" {
	is_accounted_for nix-instantiate --store dummy:// --eval -E 'builtins.length (builtins.concatMap (x: [ { a = toString x; } ]) (builtins.genList (x: x) 200000))'
}

@test "the Crystal compiler, whose LLVM uses malloc" {
	echo 'puts 1' >one.cr
	CRYSTAL_CACHE_DIR=$PWD/cache is_accounted_for crystal build one.cr
}
