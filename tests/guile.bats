#!/usr/bin/env bats
# Sites, stacks and holders in Scheme. GUILES may list other commands that run a Guile.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

export ROUNDS=1000 THREADS=2 DEPTH=20000
guiles=()
for guile in ${GUILES:-guile-3.0 guile-2.2}; do
	! command -v "$guile" >/dev/null || guiles+=("$guile")
done

# compile GUILE FILE makes ./program.go, whose lines name the file without its folder.
compile() {
	local kept=$BATS_FILE_TMPDIR/${1##*/}-${2##*/}.go
	cp "$2" .
	[ -e "$kept" ] || "$1" -c "(compile-file \"${2##*/}\" #:output-file \"$kept\")"
	cp "$kept" program.go
}

# Prints "SITE COUNT" for the objects of one type.
made() { gclife report --json --by site --focus "^$1\$" trace | jq -r '.rows[] | "\(.name) \(.born)"'; }

# Prints "LINE PROCEDURE TYPE COUNT" for each line of lines.scm that says what it makes.
promised() {
	awk -v rounds=$((ROUNDS * (THREADS + 1))) -v depth="$DEPTH" '/^\(define\*? \(/ { name = substr($2, 2) }
		/^ .*; (MAKES|DEEP) / { print NR, name, $(NF - 1), $NF * ($(NF - 2) == "DEEP" ? depth : rounds) }' lines.scm
}

# made_as_promised FILE SPARE. The file has "TYPE SITE COUNT" for each site. The evaluator prepares
# a procedure at its first call, for which SPARE more pairs are allowed.
made_as_promised() {
	local type site count
	[ -s "$1" ] || fail 'nothing was promised'
	while read -r type site count; do
		[ -e "made $type" ] || made "$type" >"made $type"
		echo "$type at $site" >&2
		between "$(awk -v site="$site" '$1 == site { print $2 }' "made $type")" "$count" $((count + $(if [ "$type" = pair ]; then echo "$2"; else echo 0; fi)))
	done <"$1"
	rm made\ *
}

@test "each line's objects are counted exactly, in machine code and in the VM, with threads and without the .go file" {
	for guile in "${guiles[@]}"; do
		compile "$guile" "$programs/lines.scm"
		promised | awk '{ print $3, "lines.scm:" $1, $4 }' >expected
		equal "$(wc -l <expected)" 13
		for threshold in 100 -1; do
			[[ $threshold = 100 || $guile != *2.2 ]] || continue
			GUILE_JIT_THRESHOLD=$threshold record_whole '' "$guile" -c '(load-compiled "program.go")'
			made_as_promised expected 0
		done
		report site >before
		rm program.go lines.scm
		equal "$(report site)" "$(<before)"
	done
}

# bats test_tags=long
@test "a stack has the frames of Scheme, and its site lies past Guile's own even if they are too many" {
	stack_of() { jq -r --argjson born "$1" 'first(.rows[] | select(.born == $born) | [.frames[] | .function] | select(index($ARGS.positional[0])) | join(" "))' --args "$2" <stacks; }
	for guile in "${guiles[@]}"; do
		compile "$guile" "$programs/lines.scm"
		ROUNDS=100 THREADS=0 DEPTH=300 record_whole --stacks "$guile" -c '(load-compiled "program.go")'
		gclife report --json --by stack --focus '^<point>$' trace >stacks
		contains "$(stack_of 100 points)" 'points for-each'
		echo "pair lines.scm:$(grep -n 'map previous long' lines.scm | cut -d : -f 1) 300" >expected
		made_as_promised expected 0
		gclife export --format folded -o folded trace
		grep -E ';run;for-each;calls-back;map1;map1;called-back;lines.scm:[0-9]+;pair 1600$' folded
	done
}

@test "code that eval runs has its procedure's name, also when it is sampled" {
	for guile in "${guiles[@]}"; do
		cp "$programs/lines.scm" .
		promised | awk '$3 != "pair" || $2 ~ /pairs|library|back|deep/ { sum[$3 " " $2] += $4 } END { for (key in sum) print key, sum[key] }' |
			grep -v '^<point>' >expected
		record '' "$guile" --no-auto-compile lines.scm
		made_as_promised expected 20
	done
	DEPTH=300 record '--sample 8k' guile-3.0 --no-auto-compile lines.scm
	between "$(made bytevector | awk '$1 == "large" { print $2 }')" 2200 3800
}

# Guile turns collection off while its finalizer thread starts. If the heap fills up meanwhile, it
# grows for good. So the program lets that thread start before it begins its work.
@test "the collections are those of the untraced run" {
	compile guile-3.0 "$programs/lines.scm"
	export ROUNDS=30000 THREADS=0
	local untraced code='(make-guardian) (gc) (sleep 1) (load-compiled "program.go")'
	untraced=$(guile-3.0 -c "$code")
	record_whole '' guile-3.0 -c "$code"
	between "$untraced" 20 200
	between $(($(<stdout) * 100)) $((untraced * 95)) $((untraced * 105))
}

@test "a leak through a parameter has its line and the parameter's name" {
	sed 's/(make-list 200 i)/(make-list 50 i)/' "$cases/languages/guile_closure.scm" >"$BATS_FILE_TMPDIR/guile_closure.scm"
	compile guile-3.0 "$BATS_FILE_TMPDIR/guile_closure.scm"
	record_whole --heap guile-3.0 -c '(load-compiled "program.go")'
	contains "$(query '.findings[0].text')" \
		"It is made at guile_closure.scm:$(grep -n '(make-req i ' guile_closure.scm | cut -d : -f 1). It is held by current-logger."
}

# Prints the root and the fields on the way to each of holders.scm's types.
holders_in() {
	for type in in-parameter shadowed in-fluid in-closure in-field in-promise in-forced weak-key; do
		gclife why --json "$1" "<$type>" | jq -r '.paths[0] | [.objects, .root, .steps[].fields[]] | join(" ")'
	done
}

@test "holders have the names of parameters, fluids, closures, fields, promises and weak entries, from outside too" {
	local line pid
	line=$(grep -n '; CLOSURE' "$programs/holders.scm" | cut -d : -f 1)
	cat >expected <<-EOF
		300 current-user
		300 current-job
		300 %depth
		300 counter [count-items at holders.scm:$line]
		300 account history
		300 pending [not yet forced] [lambda at holders.scm:$((line + 2))]
		300 done [forced value]
		300 notes [value that holds its own key]
	EOF
	mkfifo input
	for guile in "${guiles[@]}"; do
		compile "$guile" "$programs/holders.scm" 2>warnings
		record_whole --heap "$guile" -c '(load-compiled "program.go")' </dev/null
		holders_in trace | diff expected -
		rm -rf outside ready
		"$guile" -c '(load-compiled "program.go")' <>input >ready 3>&- &
		pid=$!
		wait_for test -s ready
		gclife snapshot -o outside "$pid" >printed 2>&1 || cat printed
		echo >input
		wait "$pid"
		holders_in outside | diff expected -
	done
	record_whole --heap guile-3.0 --no-auto-compile holders.scm </dev/null
	contains "$(holders_in trace)" '300 counter [count-items]'
}
