# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# What gclife tune predicts, against real runs; and the cost of --hidden-pointers.

gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread
gclife cc --trace -O2 "$tests/programs/tides.c" -o tides -lgc
cp "$tests/cases/documents.nim" .
gclife nim --trace c --hints:off -d:release documents.nim
crystal build "$tests/cases/languages/svc.cr"
for command in './trees 16 1' ./documents ./tides './svc 1600'; do
	# shellcheck disable=SC2086 # a command with its arguments
	tune_errors "${command#./}" $command
done
recorded '' ./documents >/dev/null
show 'documents.nim, gclife tune against gclife report' \
	"$(ratio 3 'elapsed gclife tune trace' 'elapsed gclife report trace')" x 'at most' 3
for command in './trees 16 1' ./documents; do
	remark "${command#./}, --hidden-pointers against untraced" \
		"$(ratio 3 "traced --hidden-pointers $command" "elapsed $command")" x
done
