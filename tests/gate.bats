#!/usr/bin/env bats
# gclife check with a baseline, and with a file of limits.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	cp "$programs/gated.c" .
	gclife cc --trace -O2 gated.c -o gated -lgc
	mkdir edited
	{ printf '\n\n\n' && cat gated.c; } >edited/gated.c
	(cd edited && gclife cc --trace -O2 gated.c -o gated -lgc)
	gclife record -q -o base -- ./gated
	gclife record -q -o leak -- edited/gated leak=500
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	base=$BATS_FILE_TMPDIR/base leak=$BATS_FILE_TMPDIR/leak gated=$BATS_FILE_TMPDIR/gated
}

# The totals that the last check found over, without their figures.
over() { sed -n 's/^OVER  *total: [~0-9,]* \([a-z ]*\);.*/\1/p' <<<"$output" | paste -sd ,; }

@test "each kind of regression fails its own totals, and names its rows" {
	record '' "$gated" cache=5200
	run -1 gclife check --baseline "$base" --tolerance 5% trace
	equal "$(over)" 'bytes live at the peak'
	contains "$output" 'type struct entry: +120,000, from 400,000'
	gclife check --baseline "$base" --tolerance 20% trace
	gclife check --baseline trace --tolerance 0% "$base"

	record '' "$gated" requests=44000
	run -1 gclife check --baseline "$base" trace
	equal "$(over)" 'bytes allocated,objects born'
	contains "$output" 'type struct request: +800,000, from 8,000,000'
	# The objects born went from 140,008 to 152,008, which is 8.571% more.
	gclife check --baseline "$base" --tolerance 8.58% trace
	run -1 gclife check --baseline "$base" --tolerance 8.57% trace
	equal "$(over)" 'objects born'

	record '' "$gated" rows=20000
	run -1 gclife check --baseline "$base" trace
	equal "$(over)" 'bytes live at the peak'
	contains "$output" 'type struct row: +'
}

@test "a leak is named at its line, although every line has moved" {
	line=$(grep -n SESSION "$programs/gated.c" | cut -d: -f1)
	run -1 gclife check --baseline "$base" "$leak"
	equal "$(over)" 'bytes alive,objects alive'
	contains "$output" "site gated.c:$((line + 3)) (was gated.c:$line): +500, from 0"
	equal "$(grep -c ', new$' <<<"$output")" 0
	record '' "$BATS_FILE_TMPDIR/edited/gated"
	gclife check --baseline "$base" --tolerance 0% trace
}

@test "a run that differs only by chance passes, and says why" {
	record '' "$gated" open=8
	run -0 gclife check --baseline "$base" trace
	contains "$output" 'still in use'
	# Each size of the first heap makes libgc collect at other moments, and so see another peak.
	for size in 200 500 900 1300 2000; do
		GC_INITIAL_HEAP_SIZE=${size}k gclife record -q -o "$size" -- "$gated" rows=20000
		gclife report --json "$size" | jq '"\(.total.peak_bytes) '"$size"'"' -r
	done | sort -n >peaks
	read -r least lowest < <(head -1 peaks)
	read -r most highest < <(tail -1 peaks)
	((most > least * 110 / 100))
	run -0 gclife check --baseline "$lowest" "$highest"
	contains "$output" 'collections at other moments'
}

@test "a partial or estimated figure, on either side, does not pass" {
	gclife record -q -o cut -- "$gated" killed=1 || true
	record '--sample 16k' "$gated"
	for other in cut trace; do
		run -2 gclife check --baseline "$other" "$base"
		contains "$output" 'In the baseline:'
		equal "$(grep -c '^ok' <<<"$output")" 0
		run ! gclife check --baseline "$base" "$other"
		equal "$(grep -c '^ok' <<<"$output")" 0
	done
	gclife check --allow-estimates --baseline "$base" --tolerance 0% trace
	GC_INITIAL_HEAP_SIZE=100M gclife record -q -o rare -- "$gated" requests=80000
	run -2 gclife check --baseline rare rare
	contains "$output" 'too rare to measure the peak'
}

@test "a baseline or a tolerance that makes no sense is refused" {
	run -2 gclife check --baseline absent "$base"
	contains "$output" 'the baseline: '
	run -2 gclife check --baseline "$base" "$BATS_FILE_TMPDIR"
	contains "$output" 'counted twice'
	run -2 gclife check --tolerance 5% "$base"
	for tolerance in 0.05 -5% 5,5% nan ''; do
		run -2 gclife check --baseline "$base" --tolerance "$tolerance" "$base"
		contains "$output" 'is not a tolerance'
	done
}

@test "a file of limits means what the command line does, however it was saved" {
	run -1 gclife check --max-alive 'struct session=100' --max-bytes 1.5GB --allow-absent --max-alive 'Cart#add=0' "$leak"
	expected=$output
	contains "$expected" 'struct session: 500 objects alive'
	for text in 'max-alive struct session=100\nmax-bytes 1.5GB\nallow-absent\nmax-alive Cart#add=0' \
		'\xef\xbb\xbfmax-alive struct session=100\r\n\r\n# a=b\r\nmax-bytes 1.5GB# big\r\nallow-absent # yes\r\nmax-alive Cart#add=0 #1\r\n' \
		'  max-alive\tstruct session = 100 # was=50\rmax-bytes = 1.5 GB\r\tallow-absent\rmax-alive "Cart#add"=0\r' \
		"--max-alive 'struct session=100'\n--max-bytes=1.5GB\n--allow-absent\nmax-alive\xc2\xa0Cart#add=0\n"; do
		printf '%b' "$text" >'my límits'
		run -1 gclife check --limits 'my límits' "$leak"
		equal "$output" "$expected"
	done
}

@test "a bad line of a file of limits is named" {
	for line in 'max-alvie 5' max-alive 'max-alive session' 'max-alive =5 5' 'max-bytes 1,5MB' 'allow-absent no' \
		'limits other' help '=5' 'tolerance much' 'max-alive caf\xe9=1' 'max-alive 5\0'; do
		printf '# one\r\n\r\n%b\r\nmax-alive 1G\r\n' "$line" >limits
		run -2 gclife check --limits limits "$base"
		contains "$output" 'gclife: limits:3: '
	done
	: >empty
	for file in absent empty; do run -2 gclife check --limits "$file" "$base"; done
}

@test "a file's baseline lies beside it, and the command line overrules it" {
	mkdir ci
	cp -R "$base" ci/main
	printf 'baseline main\ntolerance 50%%\n' >ci/limits
	record '' "$gated" requests=44000
	gclife check --limits ci/limits trace
	run -1 gclife check --tolerance 5% --limits ci/limits trace
	gclife check --tolerance 0% --limits ci/limits --baseline trace trace
}

@test "a name with a star limits the sum of what matches, and counts no object twice" {
	for limit in 'struct r*=60000' 'r*=60000' 'gated.c:*=140008' '*=140008' '*s*n=40008'; do
		gclife check --max-allocations "$limit" "$base"
		run -1 gclife check --max-allocations "${limit%=*}=$((${limit#*=} - 1))" "$base"
	done
	contains "$output" $'struct session: 40,000\n           struct connection: 8'
	run -2 gclife check --max-allocations 'r?w*=1' "$base"
	gclife check --allow-absent --max-allocations 'Shop::*=0' "$base"
}
