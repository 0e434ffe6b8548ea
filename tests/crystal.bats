#!/usr/bin/env bats
# Crystal's commands that build a program and run it, and tags in fibers.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# The report has the one process of the program, with its types and its lines.
has_only_program() {
	equal "$(query '.processes | length') $(row Thing .born)" '1 1000'
	contains "$(query '.rows[] | select(.born == 1000).name' site)" "$1"
}

things='class Thing; @n = 0; end; 1000.times { Thing.new }'

# bats test_tags=long
@test "a tag follows its fiber, and a new fiber starts without one" {
	needs crystal
	expected=$(jq -nc '[["main", 1], (range(8) | ["request \(.)", 100 * (. + 1)])]')
	by_tag() { gclife report --json --by tag --focus "^$1\$" trace | jq -c '[.rows[] | [.name, .born]] | sort'; }
	for flag in -Dplain -Dpreview_mt; do
		gclife crystal --trace build $flag "$programs/fiber_tags.cr" 2>warnings
		record_whole '' ./fiber_tags
		equal "$(by_tag Work) $(by_tag Untagged) $(head -1 stdout)" "$expected [[\"(no tag)\",16]] main"
	done
	CRYSTAL_PATH=$(crystal env CRYSTAL_PATH):$root/misc/crystal crystal build -Dpreview_mt "$programs/fiber_tags.cr" -o plain 2>warnings
	equal "$(tail -2 stdout)" "$(./plain | tail -2)"
}

# bats test_tags=long
@test "spec, run and eval keep their names after Crystal has deleted the program, and the compiler is left out" {
	needs crystal
	mkdir spec
	printf 'require "spec"\n%s\nit "adds" { (1 + 1).should eq 2 }\n' "$things" >spec/a_spec.cr
	record_whole '' gclife crystal --trace spec
	contains "$(<stdout)" '1 examples, 0 failures'
	has_only_program a_spec.cr:2
	printf 'p ARGV\n%s\n' "$things" >'my things.cr'
	record_whole '' gclife crystal --trace run 'my things.cr' -- one two
	equal "$(<stdout)" '["one", "two"]'
	has_only_program 'my things.cr:2'
	record_whole '' gclife crystal --trace eval $'\n'"$things"
	has_only_program eval:2
}

@test "only the newest 20 of those programs are kept" {
	mkdir bin cache
	# shellcheck disable=SC2016 # for the stand-in
	printf '#!/bin/sh\necho "$1" >"$3"\n' >bin/gclife-cc
	chmod +x bin/gclife-cc
	for i in $(seq 25); do touch -d "$i hours ago" "cache/crystal-run-old.tmp.$i"; done
	touch -d '1 year ago' cache/other
	PATH=$PWD/bin:$PATH "$root/misc/crystal/gclife-crystal-link" program -o "$PWD/cache/crystal-run-new.tmp"
	equal "$(<cache/crystal-run-new.tmp)" program
	rm cache/crystal-run-new.tmp
	equal "$(cat cache/*) $(find cache -type f | wc -l)" 'program 21'
	[ -e cache/crystal-run-old.tmp.19 ] && [ -e cache/other ]
}
