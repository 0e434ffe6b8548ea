#!/usr/bin/env bats
# LilyPond sets a score. Most of it is Scheme, which Guile either evaluates or loads compiled.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

export BATS_TEST_TIMEOUT=900

@test "LilyPond's sites are its own lines of Scheme, its smobs have their names, and its score is the same" {
	needs lilypond
	local compiled=(/usr/lib/*/lilypond/*/ccache)
	[ -d "${compiled[0]}" ] || skip 'this LilyPond has no compiled Scheme'
	# Debian 12's LilyPond does not find that folder by itself.
	export GUILE_LOAD_COMPILED_PATH=${compiled[0]}
	cp "$programs/score.ly" .
	lilypond -s --svg -o untraced score.ly
	record --heap lilypond -s --svg -o traced score.ly
	equal "$exit_status" 0
	cmp untraced.svg traced.svg
	report site >sites
	equal "$(jq .complete sites)" true
	equal "$(jq '([.rows[] | select(.name | test("/lily/[^/]*\\.scm:[0-9]+$")).bytes] | add) / .total.bytes > 0.8' sites)" true
	contains "$(jq -r '.rows | sort_by(-.bytes)[:5][] | "\(.function) \(.name | sub(".*/"; ""))"' sites)" 'attributes output-svg.scm:'
	equal "$(jq '[.rows[].types[]] | any(. == "Grob")' sites)" true
	contains "$(gclife holders --depth 1 trace)" source-whash
}
