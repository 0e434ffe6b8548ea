#!/usr/bin/env bats
# The session templates and docs/trace-format.md agree with format/event_table.h.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# These tests need no daemon.
setup_file() { true; }
teardown_file() { true; }

# rows LIST TEXT prints a line for each event of a list in the table, as the preprocessor expands TEXT.
rows() {
	cc -E -P -I "$root" -x c - <<-END | sed -n '/^ *@/ s/ *@ */\n/gp' | sed 's/  */ /g; s/ $//; /^$/d' | sort
		#include "format/event_table.h"
		#define N(type, name, presence) name
		#define T(name, presence) name
		#define P(name) length name
		#define ROW(KIND, name, time, flags) @ $2
		$1(ROW)
	END
}

# enabled_by TEMPLATE PROVIDER LIST prints the events of the list that the template enables.
enabled_by() {
	local pattern event
	while read -r pattern; do
		for event in $(rows "$3" name); do
			# shellcheck disable=SC2053
			[[ $event != $pattern ]] || echo "$event"
		done | grep . || echo "nothing matches $pattern"
	done < <(sed -n "s|.*<name>$2:\(.*\)</name>|\1|p" "$root/misc/$1") | sort
}

@test "the format's page has a row for each event, with its fields in their order" {
	rows GCLIFE_EVENTS 'name KIND##_FIELDS(N, T, T, P, NO_FIELD)' >table
	contains "$(cat table)" 'packed sequence first_id length words'
	awk -F ' *[|] *' '!/^[|]/ { events = 0 } events && /`/ { print $2, $3 } $2 == "Event" { events = 1 }' \
		"$root/docs/trace-format.md" | tr -d '`,' | sort >page
	diff table page
}

@test "the templates enable every event that a trace of plain events needs, and no unknown one" {
	rows GCLIFE_EVENTS 'name flags' | grep -vE 'EVENT_PACKED|EVENT_FROM_OUTSIDE|EVENT_OF_SNAPSHOTS|^(hidden_pointer|live_total|memory|sweep_end) ' |
		cut -d ' ' -f 1 | sort >wanted
	contains "$(cat wanted)" object_instance
	diff wanted <(enabled_by gclife.lttng gclife GCLIFE_EVENTS)
	diff <(rows NIT_EVENTS name) <(enabled_by Nit_Compiler.lttng Nit_Compiler NIT_EVENTS)
}
