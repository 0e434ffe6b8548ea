# shellcheck shell=bash
# Helpers for the tests of the findings about roots, stacks, libgc's lock and disabled collection.

overhead_kinds='["stacks", "large_roots", "black_listing", "lock_contention", "collection_disabled"]'

# line_of FILE COMMENT prints FILE:LINE for the line that ends in that comment.
line_of() { echo "${1##*/}:$(grep -n -m 1 -E "(/\* $2 \*/|# $2)\$" "$1" | cut -d : -f 1)"; }

# finding KIND FILTER applies the filter to the first finding of that kind.
finding() { query "first(.findings[] | select(.kind == \"$1\")) | $2"; }
says() { contains "$(finding "$1" .text)" "$2"; }

# No finding may speak of none of something, or of a share or a name that it lacks.
findings_are_coherent() {
	equal "$(query '.findings[] | select(.kind != "growth") | .text' |
		grep -E '(^|[ ~(])0( |,[^0-9]|\. )| - of|[(]-[)]|[(]null[)]|  |(^|[ ~])1 (very large )?(block|object|collection|time|fiber|thread)s|nan|[$]' || true)" ''
}

# has_overheads KIND... checks that the report has exactly these of the five kinds.
has_overheads() {
	equal "$(query "[.findings[].kind | select(IN(${overhead_kinds}[]))] | unique | join(\" \")")" "$*"
	findings_are_coherent
}

# snapshot_of COMMAND... starts the command, waits for its first line, and leaves ./trace and its report.
snapshot_of() {
	local pid status=0
	rm -rf trace ready
	WAIT=1 "$@" >ready 3>&- &
	pid=$!
	wait_for test -s ready && gclife snapshot -o trace "$pid" >/dev/null || status=$?
	kill "$pid"
	wait "$pid" || true
	[ "$status" = 0 ] && gclife report --json trace >report.json
}

# The tests of Crystal's fibers take the program, which is a build of programs/overheads.cr.
check_crystal_fibers() {
	local source=${programs:?}/overheads.cr
	record_whole '' "$1" workers
	has_overheads stacks
	equal "$(finding stacks '[.name, .evidence.stacks_at_site, .site]')" "[\"fibers\",1200,\"$(line_of "$source" 'worker starts')\"]"
	between "$(finding stacks .evidence.stacks)" 1200 1204
	says stacks "$(line_of "$source" 'worker waits')), for "
	says stacks 'their number keeps growing'
	says stacks 'close the Channel'
	record_whole '' "$1" watchers
	has_overheads stacks
	between "$(finding stacks .evidence.stack_bytes)" $((600 * 32768)) $((600 * (32768 + 4096)))
	equal "$(finding stacks .site)" "$(line_of "$source" 'watcher starts')"
	contains "$(finding stacks .waits_in)" "$(line_of "$source" 'watcher waits')"
	says stacks 'Use Bytes.new'
	snapshot_of "$1" workers
	has_overheads stacks
	equal "$(finding stacks '[.evidence.stacks_at_site, .site]')" "[1200,\"$(line_of "$source" 'worker starts')\"]"
	contains "$(finding stacks .waits_in)" "$(line_of "$source" 'worker waits')"
}

check_crystal_cures() {
	local habit
	for habit in 'workers close' 'workers timeout' 'watchers bytes' burst 'disable enable' samples; do
		# shellcheck disable=SC2086 # a habit and its cure are two arguments
		record_whole '' "$1" $habit
		has_overheads
	done
	snapshot_of "$1" burst
	has_overheads
}
