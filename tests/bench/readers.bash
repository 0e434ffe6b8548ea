# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The time and the memory of each command that reads a trace, against those of the recorded program.
# The small trace is of the demo. The large ones are of LilyPond, with 1.3 million and 200,000 stacks.

# Prints the milliseconds of processor time and the peak kilobytes of a command.
usage() {
	env time -f '%U %S %M' -o usage "$@" >/dev/null 2>errors || { cat errors >&2 && exit 1; }
	awk '{ print ($1 + $2) * 1000 + 5, $3 }' usage # time rounds down to 10 ms
}

# Each line is a command, in which @ stands for the trace.
questions() {
	printf 'report --by %s @\n' type site stack thread process host tag
	printf '%s\n' 'report --json @' 'report --by stack --focus vector|session @' 'why @' 'holders @' \
		'diff @ @' 'diff --by holder @ @' 'check --max-peak-bytes 1000000000 @' 'tune @'
	printf 'export -o - --format %s @\n' html pprof perfetto folded csv heapsnapshot
}

# overall NAME COLUMN FILE prints the geometric mean and the worst of a column of ratios.
overall() {
	remark "$1, geometric mean" "$(awk -v n="$2" '{ sum += log($n) } END { print exp(sum / NR) }' "$3")" x
	remark "$1, worst" "$(awk -v n="$2" '{ print $n }' "$3" | sort -g | tail -n 1)" x
}

# ask_again NAME compares a second question of ./trace with the first.
ask_again() {
	local first second
	local -x GCLIFE_CACHE=
	rm -rf "$XDG_CACHE_HOME/gclife/replays"
	read -r first _ <<<"$(usage gclife report trace)"
	read -r second _ <<<"$(usage gclife report --by site trace)"
	show "$1, a second question against the first" "$(jq -n "$second / $first")" x 'at most' 0.1
}

# measure NAME COMMAND...
measure() {
	local run_ms run_kb question words ms kb
	recorded '--heap --stacks' time -f '%U %S %M' -o run "${@:2}" >/dev/null
	read -r run_ms run_kb < <(awk '{ print ($1 + $2) * 1000 + 5, $3 }' run)
	rm -f ratios.txt
	while read -r question; do
		read -ra words <<<"${question//@/trace}"
		read -r ms kb <<<"$(usage gclife "${words[@]}" </dev/null)"
		[ -n "$kb" ] || exit 1
		jq -rn "\"\($ms / $run_ms) \($kb / $run_kb)\"" >>ratios.txt
		question=${question// @/}
		printf '%-66s %8.2fx  %8.2fx of its memory\n' "$1, ${question/-o - /}" \
			"$(jq -n "$ms / $run_ms")" "$(jq -n "$kb / $run_kb")"
	done < <(questions)
	overall "$1, time against the traced run" 1 ratios.txt
	overall "$1, memory against the traced run" 2 ratios.txt
	ask_again "$1"
}

gclife cc --trace -O2 "$tests/../misc/examples/sessions.c" -o sessions -lgc
measure 'The demo' ./sessions

# A service's trace has very many objects and few sites, and so has this one.
gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread
recorded '' ./trees 18 1 >/dev/null
ask_again 'trees.c, with many objects'

if command -v lilypond >/dev/null; then
	# Debian 12's LilyPond does not find its compiled Scheme by itself, and then evaluates it.
	measure 'LilyPond as shipped' lilypond -s --svg -o score "$tests/programs/score.ly"
	compiled=(/usr/lib/*/lilypond/*/ccache)
	GUILE_LOAD_COMPILED_PATH=${compiled[0]} measure LilyPond lilypond -s --svg -o score "$tests/programs/score.ly"
else
	echo 'LilyPond is not installed, so the large trace is left out'
fi
