#!/usr/bin/env bats
# w3m, as Debian builds it, with a large table.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

write_table() {
	awk -v rows="$1" 'BEGIN { print "<table>"; for (i = 0; i < rows; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
}

@test "--heap changes neither w3m's output nor the number of its collections" {
	write_table 4000
	w3m -dump table.html >expected
	gclife record --quiet -o trace -- w3m -dump table.html >plain
	collections=$(query .collections)
	between "$collections" 5 1000
	rm -r trace
	gclife record --quiet --heap -o trace -- w3m -dump table.html >with-heap
	cmp expected plain
	cmp expected with-heap
	between "$(query .collections)" "$((collections * 95 / 100))" "$((collections * 105 / 100 + 1))"
}

@test "the report does not lead with a small part of the table that w3m builds" {
	write_table 20000
	record_whole '' w3m -dump table.html
	equal "$(query '.findings[0] | .kind != "growth" or .share > 0.02')" true
}
