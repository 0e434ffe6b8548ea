# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The cost on programs as Debian builds them, in each of the modes that users run.

cp "$tests"/bench/inputs/* .
awk 'BEGIN { print "<table>"; for (i = 0; i < 20000; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
seq 3000 | sed 's/.*/f& = function(a) { a + & }/' >functions.neko

declare -A mode_options=([default]='' [heap]=--heap [sample]='--sample 512k')
modes=(default heap sample)

# Prints the microseconds and the peak kilobytes of a command.
usage() { echo "$(elapsed env time -f %M -o peak.kb "$@" </dev/null) $(<peak.kb)"; }
export -f usage

# ratio_of FILE COLUMN. Each line of the file has the usage of a traced run, then that of an untraced one.
ratio_of() { awk -v column="$2" '{ print $column, $(column + 2) }' "$1" | median_ratio; }

# keep SERIES NAME VALUE prints the value, and keeps it for summarise.
keep() { echo "$3 $2" >>"series.$1" && echo "$3"; }

# measure NAME TARGET COMMAND...
measure() {
	local mode untraced collections
	for _ in $(seq $((rounds < 5 ? rounds : 5))); do
		untraced=$(usage "${@:3}")
		for mode in sample heap default; do
			echo "$(recorded "${mode_options[$mode]}" bash -c 'usage "$@"' bash "${@:3}") $untraced" >>"$mode.runs"
		done
	done
	show "$1" "$(keep default "$1" "$(ratio_of default.runs 1)")" x 'at most' "$2"
	remark "$1, --heap" "$(keep heap "$1" "$(ratio_of heap.runs 1)")" x
	show "$1, --sample 512k" "$(keep sample "$1" "$(ratio_of sample.runs 1)")" x 'at most' 1.03
	show "$1, peak memory" "$(keep memory "$1" "$(ratio_of default.runs 2)")" x 'at most' 1.15
	show "$1, trace size for each object" "$(keep size "$1" "$(bytes_for_each)")" B 'at most' 1
	# libgc also logs the collection with which it starts.
	collections=$(GC_PRINT_STATS=1 "${@:3}" 2>&1 </dev/null | grep '^--> Marking for collection' | grep -cv '#1 after 0 ' || :)
	echo "$1, collections: $(fact .collections), and $collections untraced"
	rm ./*.runs
}

# summarise SERIES LABEL UNIT
summarise() {
	local worst name
	read -r worst name < <(sort -gr "series.$1")
	remark "$2, geometric mean" "$(awk '{ sum += log($1) } END { print exp(sum / NR) }' "series.$1")" "$3"
	remark "$2, worst ($name)" "$worst" "$3"
}

measure Asymptote 1.4 asy -noV -f eps -tex none contours.asy
measure Nix 1.25 nix-instantiate --store dummy:// --eval sets.nix
measure Guile 1.25 guile-3.0 --no-auto-compile compile.scm
measure "Guile's XML library" 1.25 guile-3.0 --no-auto-compile xml.scm
measure ECL 1.25 ecl --norc --shell table.lisp
measure w3m 1.2 w3m -dump table.html
measure "Neko's compiler" 1.25 nekoc functions.neko
measure "Crystal's compiler" 1.25 crystal build --no-codegen sum.cr
measure 'Parser 3' 1.25 parser3 page.p
# The runtime has not been tuned on these two, so they show what another program can expect.
measure poke 1.25 poke -L sum.pk
measure Stalin 1.25 stalin -On -c fib

for mode in "${modes[@]}"; do summarise "$mode" "All, ${mode_options[$mode]:-every object}" x; done
summarise memory 'All, peak memory' x
summarise size 'All, trace size for each object' B
