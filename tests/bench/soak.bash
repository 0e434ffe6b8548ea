# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# A long recording, which fails unless nothing is lost and the memory stays flat. Its trace takes
# about 1 GB under TMPDIR.

objects=${SOAK_OBJECTS:-1000000000} seconds=${SOAK_SECONDS:-600}
gclife cc --trace -O2 "$tests/programs/soak.c" -o soak -lgc -pthread

# must MEASURE VALUE LIMIT
must() {
	local line
	line=$(show "$1" "$2" x 'at most' "$3")
	echo "$line"
	[[ $line == *met ]]
}

recorded '' ./soak $((objects / 10)) 0 >/dev/null
short_report=$(resident gclife report trace)
recorded '' ./soak "$objects" "$seconds" >printed
long_report=$(resident gclife report trace)

agree 'the births and frees' "$(fact '"[\(.total.born),\(.total.freed)]"')" "$(tail -n 1 printed)"
remark 'soak, objects recorded, with none lost' "$(fact '.total.born / 1e9')" ' billion'
remark 'soak, duration' "$(fact '.duration_ns / 1e9')" ' s'
must 'soak, resident size in the last tenth against the second' \
	"$(head -n 100 printed | jq -s '(.[90:] | max) / (.[10:20] | max)')" 1.1
must "soak, the report's memory against a tenth of the run" "$(jq -n "$long_report / $short_report")" 2
