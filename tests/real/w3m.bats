#!/usr/bin/env bats
# w3m, as Debian builds it, with a large table.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "--heap changes neither w3m's output nor the number of its collections" {
	awk 'BEGIN { print "<table>"; for (i = 0; i < 4000; i++) print "<tr><td>" i "<td>row <b>" i "</b>"; print "</table>" }' >table.html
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
