# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The cost of tracing objects.

percent_off() { jq -n "($1 / $2 - 1) * 100 | fabs"; }
collections_of() { GC_PRINT_STATS=1 "$@" 2>&1 | grep -c '^--> Marking for collection'; }

# libgc logs one more, as it starts.
compare_collections() {
	show "$1, collections against untraced" "$(percent_off "$(fact '.collections + 1')" "$(collections_of "${@:2}")")" % 'at most' 5
}

bench_trees() {
	local arguments
	cc -O2 "$tests/cases/trees.c" -o trees.plain -lgc -pthread
	gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread
	cost 'trees.c 16 1, by preloading' 2 '' './trees.plain 16 1' './trees.plain 16 1'
	for arguments in '16 2' '14 8' '11 64'; do
		slowdown "trees.c $arguments, every object" 1.25 "traced '' ./trees $arguments" "./trees.plain $arguments"
	done
	cost 'trees.c 16 1, --stacks' 4 --stacks './trees 16 1' './trees.plain 16 1'
	processor_time 'trees.c 16 1' './trees 16 1' './trees.plain 16 1'
	idle_cost 'trees.c 16 1, no session' 1.02 './trees 16 1' './trees.plain 16 1'
	cost 'trees.c 16 1, every object' 1.15 '' './trees 16 1' './trees.plain 16 1'
	show 'trees.c 16 1, trace size for each object' "$(bytes_for_each)" B 'at most' 1.5
	report_against_run 'trees.c 16 1'
	compare_collections 'trees.c 16 1' ./trees.plain 16 1
	mv trace packed
	recorded '--plain --deaths marks' ./trees 16 1 >/dev/null
	show 'gclife report, faster than babeltrace2 on plain events' \
		"$(ratio 1 'elapsed babeltrace2 -o dummy trace' 'elapsed gclife report packed')" x 'at least' 10
}

bench_threads() {
	local arguments traced plain
	for _ in $(seq "$rounds"); do
		for arguments in '16 1' '14 8' '11 64'; do
			traced=$(recorded '' bash -c "own_time ./trees $arguments")
			plain=$(eval "own_time ./trees.plain $arguments")
			jq -n "($traced - $plain) / $(fact .total.born)" >>"added.${arguments#* }"
		done
	done
	for arguments in 8 64; do
		show "trees.c, $arguments threads, cost of an object against 1" \
			"$(jq -n "$(median_of "added.$arguments") / $(median_of added.1)")" x 'at most' 1
	done
}

bench_memory() {
	env time -f %M -o plain.kb ./trees.plain 19 1 >/dev/null
	recorded '' time -f %M -o traced.kb ./trees 19 1 >/dev/null
	show 'trees.c 19 1, memory for each uncollected object' \
		"$(fact "($(cat traced.kb) - $(cat plain.kb)) * 1024 / ([.timeline[].uncollected_bytes] | max / 16)")" B 'at most' 32
}

bench_documents() {
	cp "$tests/cases/documents.nim" .
	local build='c --hints:off -f -d:release' exact
	show 'documents.nim, build time' "$(ratio 3 "elapsed gclife nim --trace $build documents.nim" \
		"elapsed gclife nim $build --mm:boehm -o:documents.plain documents.nim")" x 'at most' 1.15
	idle_cost 'documents.nim, no session' 1.02 ./documents ./documents.plain
	processor_time documents.nim ./documents ./documents.plain
	cost 'documents.nim, every object' 1.12 '' ./documents ./documents.plain
	remark 'documents.nim, trace size for each object' "$(bytes_for_each)" B
	report_against_run documents.nim
	compare_collections documents.nim ./documents.plain
	exact=$(fact '.rows[0].bytes')
	cost 'documents.nim, --stacks' 2 --stacks ./documents ./documents.plain
	cost 'documents.nim, --sample 65536 --stacks' 1.03 '--sample 65536 --stacks' ./documents ./documents.plain
	show "documents.nim, sampled, error in the largest type's bytes" "$(percent_off "$(fact '.rows[0].bytes')" "$exact")" % 'at most' 5
}

bench_nit() {
	[ -n "${NITC-}" ] || { echo 'trees.nit is left out: NITC names no Nit compiler' && return; }
	gclife nitc "$tests/bench/trees.nit" -o nit.plain >/dev/null
	gclife nitc --trace "$tests/bench/trees.nit" -o nit >/dev/null
	cost 'trees.nit, every object' 1.6 '' ./nit ./nit.plain
}

bench_trees
bench_threads
bench_memory
bench_documents
bench_nit
