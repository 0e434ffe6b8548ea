#!/usr/bin/env bats
# Tags as labels of a profile, and the largest types in Perfetto.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# total SAMPLE-TYPE [OPTION...] sums the samples of ./heap.pb.gz that pprof's options leave.
total() {
	go tool pprof -top -nodefraction=0 -unit=B -sample_index="$1" "${@:2}" heap.pb.gz 2>/dev/null |
		awk '/^Showing nodes/ { print $5 + 0 }'
}

figures() { for type in alloc_objects alloc_space inuse_objects peak_space; do total "$type" "$@"; done | xargs; }

@test "a profile divides one site's objects by their tags" {
	gclife cc --trace -O2 -I"$prefix/include" "$programs/tenants.c" -o tenants -lgc
	record_whole '' ./tenants
	gclife export --format pprof -o heap.pb.gz trace
	equal "$(figures -tagfocus 'tag=^shop "é"$')" '300 30000 300 30000'
	equal "$(figures -tagfocus tag=bank)" "1000 100000 $(row bank .alive tag) 90000"
	equal "$(figures -tagignore tag=.)" '70 7000 70 7000'
	record_whole '--sample 1k' ./tenants
	gclife export --format pprof -o heap.pb.gz trace 2>caveats
	equal "$(figures)" "$(query '.total | [.born, .bytes, .alive, .peak_bytes] | join(" ")')"
}

@test "objects whose births were overwritten keep their tags" {
	gclife cc --trace -O2 -I"$prefix/include" "$programs/metered.c" -o metered -lgc
	printf '%s\n' 't1 shop' s30 t1 s5 "c$((8000 * $(getconf _NPROCESSORS_CONF)))" 't1 shop' s1 >orders
	record "--flight $(getconf _NPROCESSORS_CONF)M" ./metered <orders
	gclife export --format pprof -o heap.pb.gz trace 2>caveats
	contains "$(cat caveats)" 'were kept in full'
	equal "$(figures -tagfocus tag=shop)" '31 31000 31 31000'
}

@test "Perfetto has the ten largest types, which with the others add up to the live bytes" {
	gclife cc --trace -I"$prefix/include" "$programs/names.c" -o names -lgc
	record_whole '' ./names 0 {a..m} 'big "one"' 'big "one"'
	gclife export --format perfetto -o seen.json trace
	jq -c '[.traceEvents[] | select(.name == "live by type")][-1].args' seen.json >last.json
	equal "$(jq -c '[length, (keys_unsorted | first), .["big \"one\""], .a, .["(other types)"]]' last.json)" \
		'[11,"big \"one\"",320,160,640]'
	equal "$(jq add last.json)" "$(jq '[.traceEvents[] | select(.name == "live")][-1].args.bytes' seen.json)"
}

@test "a type's counter in Perfetto rises and falls with its phase" {
	gclife cc --trace -O0 "$programs/phases.c" -o phases -lgc
	record_whole '' ./phases
	gclife export --format perfetto -o seen.json trace
	jq -c '[.traceEvents[] | select(.name == "live by type").args]' seen.json >points.json
	between "$(jq 'map(.["struct early"]) | max' points.json)" 64000 65000
	equal "$(jq -c '.[-1] | [.["struct early"], .["struct late"]]' points.json)" \
		"[$(row 'struct early' .alive_bytes),$(row 'struct late' .alive_bytes)]"
	equal "$(jq 'map(add) | max' points.json)" "$(query .total.peak_bytes)"
}
