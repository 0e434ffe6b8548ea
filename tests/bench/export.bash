# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The size of the HTML page, and how the readers' time grows with the trace.

export BABELTRACE_PLUGIN_PATH=$GCLIFE_STAGED_PREFIX/lib/babeltrace2/plugins

# tenfold ROUNDS NAME COMMAND, where @ stands for the traces ./large and ./small.
tenfold() { show "$2" "$(ratio "$1" "elapsed ${3//@/large}" "elapsed ${3//@/small}")" x 'at most' 12; }

compare_readers() {
	tenfold 3 "gclife report, ten times the $1" 'gclife report @'
	tenfold 3 "gclife diff, ten times the $1" 'gclife diff @ @'
	for format in html pprof; do
		tenfold 3 "gclife export --format $format, ten times the $1" "gclife export --format $format -o - @"
	done
}

page_size() { show "$1" "$(jq -n "$(gclife export --format html -o - large | wc -c) / 1e6")" MB 'at most' 5; }

# record_pair 'OPTIONS' SMALL LARGE COMMAND..., where @ in the command stands for the size.
record_pair() {
	local command=("${@:4}")
	rm -rf small large
	recorded "$1" "${command[@]//@/$2}" >/dev/null
	mv trace small
	recorded "$1" "${command[@]//@/$3}" >/dev/null
	millions=$(fact '.total.born / 1e6 | floor')
	mv trace large
}

cp "$tests/cases/documents.nim" .
gclife nim --trace c --hints:off -d:release --debugger:native documents.nim
record_pair --stacks 2500 25000 ./documents @
page_size "HTML for $millions million objects, with stacks"
compare_readers objects
tenfold 1 'filter.gclife.expand, ten times the objects' 'babeltrace2 @ -c filter.gclife.expand -o dummy'

gclife cc --trace -I"$GCLIFE_STAGED_PREFIX/include" "$tests/programs/names.c" -o names -lgc
record_pair '' 9999 99999 ./names @ type
page_size 'HTML for 100,000 types'
compare_readers types
