# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# A long recording of a service with a slow leak, as it would be left on in production. It fails
# unless the report counts every object and names the leak, the metrics show the leak, the disk stays
# within its bound, and the memory stays flat. SOAK_SECONDS sets its length.

seconds=${SOAK_SECONDS:-600}
objects=${SOAK_OBJECTS:-$((seconds * 1000000000 / 600))}
bound=$(($(getconf _NPROCESSORS_CONF) * 8 * 1024)) # in kilobytes
gclife cc --trace -O2 "$tests/programs/soak.c" -o soak -lgc -pthread

# must MEASURE VALUE LIMIT
must() {
	local line
	line=$(show "$1" "$2" x 'at most' "$3")
	echo "$line"
	[[ $line == *met ]]
}

# growth FILE: the most in the last tenth of its numbers, against the most in the second quarter.
growth() { jq -s '(.[length * 0.9 | floor:] | max) / (.[length / 4 | floor:length / 2 | floor] | max)' "$1"; }

rm -rf trace
: >said
gclife record --quiet --heap --rotate "${bound}k" --listen 0 -o trace -- ./soak "$objects" "$seconds" >printed 2>said &
recorder=$!
until address=$(grep -oE 'http://127[^ ]*/metrics' said) || ! is_running "$recorder"; do sleep 0.1; done
while sleep 1 && is_running "$recorder"; do
	awk '/^RssAnon:/ { print $2 }' "/proc/$recorder/status" >>recorder.kb || true
	du -sk trace 2>/dev/null | cut -f 1 >>disk.kb || true # files come and go as du reads
	curl --silent --noproxy '*' --max-time 10 "$address" |
		awk '/^gclife_live_bytes.*type="struct ticket"/ { print $NF }' >>scraped || true
done
wait "$recorder" || { cat said >&2 && exit 1; }
read_trace
head -n 100 printed >program.kb

agree 'the births and frees' "$(fact '"[\(.total.born),\(.total.freed)]"')" "$(tail -n 1 printed)"
agree 'the problems' "$(fact '.problems | map(test("were kept in full")) | tojson')" '[true]'
agree 'the leaks' "$(fact '[.findings[] | select(.kind == "growth") | "\(.name) in \(.holder)"] | join(", ")')" \
	'struct ticket in tickets'
agree 'the leak rises in the metrics' "$(jq -s '.[-1] > 1.5 * .[length / 2 | floor]' scraped)" true
fact '.findings[] | select(.kind == "growth") | .text'
remark 'soak, objects recorded, with none lost' "$(fact '.total.born / 1e9')" ' billion'
remark 'soak, duration' "$(fact '.duration_ns / 1e9')" ' s'
must 'soak, the most on the disk against the bound' "$(jq -s "max / $bound" disk.kb)" 1
must "soak, the program's resident size, late against early" "$(growth program.kb)" 1.1
must "soak, the recorder's own memory, late against early" "$(growth recorder.kb)" 1.1
