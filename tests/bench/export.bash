# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The size of the HTML page, and how the readers' time grows with the trace.

# Both the objects and those that stay alive grow with the rounds; 25,000 make 50 million objects.
cp "$tests/cases/documents.nim" .
gclife nim --trace c --hints:off -d:release --debugger:native documents.nim
for size in small:2500 large:25000; do
	recorded --stacks ./documents "${size#*:}" >/dev/null
	millions=$(fact '.total.born / 1e6 | floor')
	mv trace "${size%:*}"
done

gclife export --format html -o page.html large
show "HTML for $millions million objects, with stacks" "$(jq -n "$(wc -c <page.html) / 1e6")" MB 'at most' 5

for command in report 'check --max-alive 1G' 'diff @' 'export -o - --format '{html,pprof,perfetto,folded,csv}; do
	show "gclife ${command%% *}$(grep -o ' --format.*' <<<"$command" || true), ten times the input" \
		"$(ratio 3 "elapsed gclife ${command/@/large} large" "elapsed gclife ${command/@/small} small")" x 'at most' 12
done

export BABELTRACE_PLUGIN_PATH=$GCLIFE_STAGED_PREFIX/lib/babeltrace2/plugins
expanding='-c filter.gclife.expand -o dummy'
show 'filter.gclife.expand, ten times the input' \
	"$(ratio 1 "elapsed babeltrace2 large $expanding" "elapsed babeltrace2 small $expanding")" x 'at most' 12
