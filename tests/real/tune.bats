#!/usr/bin/env bats
# gclife tune on programs as Debian builds them. libgc's own log gives the true figures. Each test
# prints the line that docs/figures.md has for its program.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/cache
}

# Prints the collections that a command makes, without the one that starts libgc.
collections_of() {
	rm -f log
	GC_PRINT_STATS=1 GC_LOG_FILE=$PWD/log env "$@" </dev/null >/dev/null
	grep '^--> Marking for collection' log | grep -cv '#1 after 0 ' || :
}

# The prediction must be within a fifth, or within one collection. Under a divisor, one step of growth
# that only just happens can change the count by half, so there the range will do.
# `first` is 1 if the trace has the collection that starts libgc.
check_collections() {
	local said least most real
	read -r said least most < <(gclife tune --json --with "$1" trace |
		jq -r ".options[0] | [(., .least, .most) | .collections - $first] | @tsv")
	real=$(collections_of "$@")
	figures+=" | ${1#*=}: $said for $real"
	if ((said - real <= 1 && real - said <= 1 || said * 10 >= real * 8 && said * 10 <= real * 12)); then
		return
	fi
	figures+=" (range $least to $most)"
	contains "$1" DIVISOR && between "$real" "$least" "$most"
}

# The machine's load varies, so only a setting whose every run took longer counts as slower.
check_recommendation() {
	gclife tune --measure --json --runs 3 --with "$1" -- "${@:2}" </dev/null >measured.json
	figures+=$(jq -r '.observed as $was | .options[0] | " | \(.cpu_ns.median / $was.cpu_ns.median * 100 | round)% of the time" +
		" | \($was.peak_rss_bytes.median / 1e6 | round) to \(.peak_rss_bytes.median / 1e6 | round) MB"' measured.json)
	equal "$(jq -c '.options[0] | [.failure, .output_differs]' measured.json)" '[null,false]'
	equal "$(jq '.options[0].cpu_ns.least <= .observed.cpu_ns.most' measured.json)" true
}

# trial COMMAND... checks the predictions for an initial heap of three quarters of the used one, for
# the divisor 1 unless the program sets its own, and for the recommended setting.
trial() {
	local figures setting first status=0
	needs "$1"
	gclife record --quiet -o trace -- "$@" </dev/null >/dev/null
	gclife tune --json trace >tune.json
	equal "$(jq .cannot_predict tune.json)" null
	first=$(babeltrace2 trace | grep -c 'gclife:collector:.* allocated = 0,') || :
	figures="$1 | $(jq ".observed.collections - $first" tune.json)"
	check_collections "GC_INITIAL_HEAP_SIZE=$(jq '.observed.used_heap_bytes * 0.75 / 1048576 | ceil' tune.json)M" "$@" || status=1
	if [[ $(gclife tune --with GC_FREE_SPACE_DIVISOR=1 trace) == *'sets the divisor itself'* ]]; then
		figures+=' | its own'
	else
		check_collections GC_FREE_SPACE_DIVISOR=1 "$@" || status=1
	fi
	setting=$(jq -r '.recommended.settings // {} | to_entries[] | "\(.key)=\(.value)"' tune.json)
	[ -z "$setting" ] || check_collections "$setting" "$@" || status=1
	[ -z "$setting" ] || check_recommendation "$setting" "$@"
	echo "# $figures" >&3
	return "$status"
}

@test "w3m lays out a table" {
	awk 'BEGIN { print "<table>"; for (i = 0; i < 3000; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
	trial w3m -dump table.html
}

@test "Neko's compiler" {
	seq 1000 | sed 's/.*/f& = function(a) { a + & }/' >functions.neko
	trial nekoc functions.neko
}

@test "Asymptote draws graphs" {
	echo 'import graph; size(200);
		for (int i = 1; i <= 30; ++i) draw(graph(new real(real x) { return sin(i * x); }, 0, 6, 300));' >plot.asy
	trial asy -f eps -noV plot.asy
}

@test "poke formats numbers" {
	echo "var total = 0UL; for (var i = 0; i < 20000; i++) total += (format (\"%i32d\", i) + \"x\")'length;" >sum.pk
	trial poke -L sum.pk
}

@test "Guile 3.0 compiles a module" {
	trial guile-3.0 --no-auto-compile -c \
		'((@ (system base compile) compile-file) (%search-load-path "ice-9/q.scm") #:output-file "q.go")'
}

@test "Nix folds over sets, and never collects" {
	echo "builtins.foldl' (sum: i: sum + builtins.length (builtins.attrNames (builtins.listToAttrs
		(builtins.genList (j: { name = toString j; value = i; }) 300)))) 0 (builtins.genList (i: i) 1500)" >fold.nix
	trial nix-instantiate --store dummy:// --eval fold.nix
}

@test "ECL fills a hash table" {
	echo '(let ((table (make-hash-table :test (function equal))))
		(dotimes (i 100000) (setf (gethash (format nil "key~a" (mod i 20000)) table) (list i (* i i)))))' >table.lisp
	trial ecl --norc --shell table.lisp
}

@test "Crystal's compiler checks a program" {
	echo 'puts [1, 2].sum' >sum.cr
	trial crystal build --no-codegen sum.cr
}

@test "Parser 3 joins strings" {
	# shellcheck disable=SC2016 # these are Parser's variables
	printf '%s\n' '@main[]' '$h[^hash::create[]]^for[j](1;10){^for[i](1;10000){$h.[k^eval($i % 500)][row $i]}}^h._count[]' >page.p
	trial parser3 page.p
}

@test "Stalin compiles a program" {
	echo '(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))) (display (fib 10))' >fib.sc
	trial stalin -On -c fib
}

@test "GOO starts and evaluates" {
	echo '(+ 1 2)' >input
	needs goo
	trial sh -c 'exec goo <input'
}

@test "Guile 2.2 sorts lists" {
	trial guile-2.2 --no-auto-compile -c \
		'(do ((i 0 (+ i 1))) ((= i 20)) (sort (map number->string (iota 10000)) string<?))'
}
