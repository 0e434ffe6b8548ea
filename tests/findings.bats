#!/usr/bin/env bats
# The findings of gclife report; gclife diff and gclife check.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# The tests share these traces, which are named after the program's habits.
setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	cp "$programs/workloads.c" .
	gclife cc --trace -O2 workloads.c -o workloads -lgc
	for habit in healthy cache leak; do gclife record --quiet -o "$habit" -- ./workloads "$habit"; done
	gclife record --quiet -o all -- ./workloads leak cache churn peak large
	gclife record --quiet -o sampled --sample 1024 -- ./workloads leak
	cp -r leak unended
	edit_metadata unended 's/gclife:process_end/others:process_end/'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_FILE_TMPDIR"/{workloads,workloads.c,healthy,cache,leak,all,sampled,unended} .
}

# The kinds that go by time depend on the machine.
findings() { gclife report --json "$1" | jq -cr "[.findings[] | select(.kind != \"pauses\" and .kind != \"gc_time\")] | $2"; }
site_of() { echo "$1:$(grep -n -m 1 -F "$2" "$1" | cut -d : -f 1)"; }

@test "a healthy program gets no findings, nor does a cache that levels off" {
	gclife cc --trace -O2 "$cases/trees.c" -o trees -lgc -pthread
	record_whole '' ./trees 14 1
	equal "$(findings healthy .) $(findings cache .) $(findings trace .)" '[] [] []'
}

@test "each habit gets its finding, in the order of their weight" {
	equal "$(findings all '.[] | "\(.kind) \(.name) \(.exact)"')" "growth struct session true
peak struct row true
churn $(site_of workloads.c 'ATOMIC(struct scratch)') true
large_blocks $(site_of workloads.c 500000) true"
	equal "$(findings all '[.[0].evidence.to_bytes, .[1].evidence.bytes, .[2].evidence.born, .[3].evidence.blocks]')" \
		'[256000,10240000,40000,10]'
	page_lists_keys gclife-report.1 "$(findings all .)"
}

@test "the report opens with the findings, and their commands run as they are printed" {
	mv leak "it's a trace"
	gclife report "it's a trace" >text
	# Only the totals and the resident memory come before them.
	equal "$(grep -oE '^(Resident|Findings|Lifetime)|  born  ' text | uniq | xargs)" \
		'Resident Findings born Lifetime'
	contains "$(grep -A 1 -x Findings text)" '1. struct session keeps growing'
	contains "$(tr -s ' \n' ' ' <text)" "It is made at $(site_of workloads.c 'NEW(struct session)')."
	sed -n 's/^ *\$ //p' text | run_commands
	[ -s gclife.html ]
}

@test "the site behind libgc's warning is named" {
	cp "$programs/false_pointers.c" .
	gclife cc --trace false_pointers.c -o warns -lgc
	record '' ./warns
	contains "$(cat stderr)" 'Repeated allocation of very large block'
	equal "$(findings trace '.[] | select(.kind == "large_blocks") | .name')" "$(site_of false_pointers.c 'the cause')"
}

@test "findings from a sample or an incomplete trace say so" {
	equal "$(findings sampled '.[0] | [.name, .exact, (.text | contains("collection: ~"))]')" '["struct session",false,true]'
	equal "$(findings unended '.[0] | [.name, .exact, (.text | contains("incomplete"))]')" '["struct session",false,true]'
}

@test "diff gives each type's figures in both traces, the largest change first" {
	gclife diff --json healthy leak >diff.json
	equal "$(jq -c '.rows[0] | [.name, .before.name, .before.born, .change.alive, .change.bytes]' diff.json)" \
		'["struct session",null,0,4000,256000]'
	equal "$(jq -c '[.complete, .total.change.born, ([.sites[].change.born] | add)]' diff.json)" '[true,4000,4000]'
	[[ $(gclife diff leak healthy) =~ 0\ B\ +-256\ kB\ +0\ +-4,000\ .*struct\ session\ \(gone\) ]]
	contains "$(gclife diff leak leak)" 'No type changed.'
	contains "$(gclife diff --top 1 healthy all)" 'more changed; --top 0 shows all'
	page_lists_keys gclife-diff.1 "$(cat diff.json)"
}

@test "diff follows a site that an edit and another checkout have moved" {
	mkdir other
	{ printf '\n\n\n' && cat workloads.c; } >other/workloads.c
	gclife cc --trace -O2 other/workloads.c -o moved -lgc
	record_whole '' ./moved leak
	equal "$(gclife diff --json leak trace | jq -c '[.sites[] | [.before.born, .change.born]] | sort')" '[[4000,0],[40000,0]]'
}

@test "diff says which trace is incomplete or sampled, or no trace" {
	run -0 gclife diff unended sampled
	contains "$output" 'Before: INCOMPLETE'
	contains "$output" 'After:  ESTIMATES'
	equal "$(gclife diff --json unended sampled | jq -c '[.complete, .estimated, .before.complete, .after.complete]')" '[false,true,false,true]'
	run -2 gclife diff leak absent
	contains "$output" absent
	run -2 gclife diff leak
}

@test "check passes at each limit, and fails just below it" {
	for limit in 'alive:struct session=4000' 'alive-bytes:struct session=256000' 'allocations:44000' \
		"bytes:$(site_of workloads.c 'NEW(struct request)')=8000000"; do
		most=${limit##*[:=]}
		run -0 gclife check "--max-${limit%%:*}" "${limit#*:}" leak
		limit=${limit%"$most"}$((most - 1))
		run -1 gclife check --max-bytes 1G "--max-${limit%%:*}" "${limit#*:}" leak
		contains "$output" OVER
	done
}

@test "check reads a limit as the report writes it, and refuses what is unclear" {
	for most in 256,000 256k '256 kB' ' 0.26MB'$'\r'; do
		run -0 gclife check --max-alive-bytes "struct session =$most" leak
		[[ $output =~ limit\ is\ (256|260),000 ]]
	done
	for limit in '' 'struct session' 'struct session=' =1 -1 2.000 1,00 1e3 5kB 1234567890123456789; do
		run -2 gclife check "--max-alive=$limit" leak
		contains "$output" "gclife: '$limit' "
	done
}

@test "check lets nothing pass that it cannot judge" {
	run -2 gclife check --allow-absent --allow-estimates --max-alive 1G unended
	contains "$output" INCOMPLETE
	run -2 gclife check unended
	run -2 gclife check --max-alive 1G sampled
	run -0 gclife check --allow-estimates --max-alive 1G sampled
	contains "$output" ESTIMATES
	run -2 gclife check --max-alive sesion=0 leak
	contains "$output" 'there is struct session'
	run -0 gclife check --allow-absent --max-alive 'struct session=0' healthy
	run -2 gclife check --max-alive 1 absent
	run -2 sh -c 'gclife check leak >/dev/full'
}
