#!/usr/bin/env bats
# gclife export, with each format read by a real reader.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

long=$(printf 'x%.0s' {1..10000})
odd=('</script><img src=x onerror="document.title=1">' '<!--<script>' '=1+1' '@SUM(A1)' 'a;b' 'a, "b"' $'two\nlines' 'room 101' 'größe<T>(é)' "$long")

# The tests share these traces.
setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	cp "$programs"/{phases,names}.c .
	gclife cc --trace -O0 -g phases.c -o phases.run -lgc
	gclife cc --trace -I"$prefix/include" names.c -o '<b>=names;' -lgc
	gclife record --quiet -o phases --stacks --heap -- ./phases.run
	gclife record --quiet -o sampled --sample 256 -- ./phases.run
	gclife record --quiet -o names --heap -- ./'<b>=names;' 0 "${odd[@]}"
	cp -r phases unended
	edit_metadata unended 's/gclife:process_end/others:process_end/'
	find unended -name .seal -delete
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{phases,sampled,names,unended} .
	ln -s phases trace
}

as() { gclife export --format "$1" -o - "${@:2}"; }
odd_json() { jq -cn '$ARGS.positional | sort' --args -- "${odd[@]}"; }
seen() { jq -cr "$1" seen.json; }
pprof() { go tool pprof "$@"; }
csv_json() { /usr/bin/python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open(0, encoding="utf-8", newline="")))))'; }

# browse TRACE SCRIPT [FRAGMENT] runs a script in the trace's page, and leaves its ./seen.json.
browse() {
	needs chromium-headless-shell
	gclife export --format html -o page.html "$1"
	{ cat page.html && echo '<script>{' && cat "$programs/reader.js" && echo "$2}</script>"; } >read.html
	HOME=$PWD chromium-headless-shell --no-sandbox --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' \
		--enable-logging=stderr --window-size=1280,900 --dump-dom "file://$PWD/read.html${3-}" 2>browser.log >dom.html
	equal "$(grep CONSOLE browser.log | grep -v willReadFrequently)" ''
	sed -n 's/^seen //p' dom.html | base64 -d >seen.json
	[ -s seen.json ] || fail "the script did not finish: $(cat browser.log)"
}

@test "the page draws its charts and has the report's figures, with nothing from outside" {
	browse phases "done({...view(), coloured: ['heap', 'heat', 'survival'].map(colouredShare),
		bands: chartOf('heap').data.datasets.map(({label, data}) => [label, Math.max(...data.map(({y}) => y))]),
		marks: total(data.marks.map(mark => mark[2])), warning: texts('#warning, #caveats li').join(''),
		outside: all('[src], [href]:not([href^=\"#\"])').length + performance.getEntriesByType('resource').length})"
	equal "$(seen '[.types[] | .[:5] | map(gsub(","; ""))]')" "$(query '[.rows[] | [.name, .born, .died, .freed, .alive | tostring]]')"
	equal "$(seen '[.heat, .marks, .warning, .outside, all(.coloured[]; . > 0.002)]')" "[8000,$(query .collections),\"\",0,true]"
	equal "$(seen '.bands[0] | [.[0], .[1] >= 64000 and .[1] < 65000]')" '["struct early",true]'
	equal "$(seen '[.curves[][1] * 100 | round] | sort')" '[0,33]'
	contains "$(seen '.surviving | join(" ")')" 'start_up (phases.c:22) phases.c:22 struct early'
	contains "$(cat page.html)" 'Permission is hereby granted'
}

@test "a span of time narrows the rest, whether dragged, typed or in the address" {
	# The wait in the program ends after this moment, however busy the machine is.
	middle=$(as perfetto phases | jq '[.traceEvents[] | select(.name == "allocated" and .args.bytes == 192000)][0].ts / 1000 + 150 | floor')
	browse phases "const addressed = view();
		press('#whole', 'Whole'); const whole = view();
		drag($middle * 1e6, 0); const dragged = {...view(), brush: one('#brush').offsetWidth, address: location.hash};
		enter('#to', 1e9, 'change'); enter('#from', $middle, 'change');
		done({addressed, whole, dragged, typed: view()})" "#$middle-999999"
	equal "$(seen .addressed.totals)" '5,000 born (80 kB): 0 died, 4,990 freed, 10 alive (160 B)'
	equal "$(seen '.typed == .addressed') $(seen .whole.heat)" 'true 8000'
	equal "$(seen '.dragged | [.types[][0], .sites[], .curves[][0], .heat, .brush > 0, .address[:3]]')" \
		'["struct early","phases.c:22","struct early",3000,true,"#0-"]'
	equal "$(seen '[.whole, .dragged, .typed | [.paths[] | split(" → ")[-1][7:]] | unique]')" '[["early","late"],["early"],["late"]]'
	equal "$(seen '[.dragged, .typed | .allocated, .surviving | map(select(startswith("struct")))[]]')" \
		'["struct early","struct early","struct late","struct late"]'
}

@test "the tables sort and search, the flames zoom, and the heat map follows" {
	browse phases "const orders = [namesOf('types')];
		for (const heading of ['born', 'born', 'type', 'type']) { press('#types th button', heading); orders.push(namesOf('types')); }
		enter('#search', 'WIND down', 'input'); const found = view(); enter('#search', '', 'input');
		press('#allocated button', 'wind_down'); const zoomed = view();
		press('#allocated button', 'all'); done({orders, found, zoomed, back: view()})"
	equal "$(seen '[.orders[][0][7:]]')" '["early","late","early","early","late"]'
	equal "$(seen '.found | [.sites, .heat]')" '[["phases.c:31"],5000]'
	equal "$(seen '[.found, .zoomed, .back | any(.allocated[]; startswith("start_up"))]')" '[false,false,true]'
}

@test "the page has the retention paths of gclife why, or says how to get them" {
	browse sampled "done(['#paths-section', '#no-retention'].map(id => one(id).offsetHeight > 0))"
	equal "$(seen .)" '[false,true]'
	gclife cc --trace "$cases/retained.c" -o retained -lgc
	record_whole --heap ./retained
	browse trace "const rows = rowsOf('paths'); const holders = flamesOf('retained'); enter('#search', 'slots session', 'input');
		done({rows, found: rowsOf('paths'), holders, caveats: texts('#path-caveats li')})"
	equal "$(seen '[.rows[][1] | gsub(","; "") | tonumber]')" "$(gclife why --json trace | jq -c '[.paths[].objects]')"
	equal "$(seen '.found, .caveats')" $'[["registry → struct table .slots[] → struct bucket .session → struct session","2,000","400 kB"]]\n[]'
	contains "$(seen '.rows[0][0]')" 'statistics → struct stats .checksum → struct frame (suspect)checksum in struct stats is not a pointer'
	equal "$(seen '.holders[:4]')" '["all","statistics","struct stats",".checksum → struct frame"]'
	record_whole '--heap --sample 256' ./retained
	browse trace "done(texts('#path-caveats li'))"
	contains "$(seen '.[0]')" 'the figures are estimates'
}

@test "odd names stay text in the page" {
	browse names "done({...view(), held: namesOf('holders'), title: document.title, heading: texts('h1'), made: all('img, b').length})"
	equal "$(seen '[.types[][0]] | sort')" "$(odd_json)"
	equal "$(seen '.allocated[3:] | sort')" "$(odd_json)"
	equal "$(seen .held) $(seen "[.paths[] | split(\" → \")[-1]] | $(odd_json) - .")" '["kept"] []'
	equal "$(seen '[.title, .heading[0], .sites[0], .made]')" '["<b>=names;: gclife","<b>=names;","</script><!--;.c:1",0]'
}

@test "the page stays under 5 MB with thousands of long names, and its totals stay whole" {
	record_whole --heap "$BATS_FILE_TMPDIR/<b>=names;" 3999 "$(printf '<%.0s' {1..300})"
	browse trace "done({...view(), rest: data.types.at(-1).name, note: texts('#types p'), site: rowsOf('sites').find(([name]) => name.endsWith(':1')).at(-1),
		retained: rowsOf('holders')[0], held: total(data.retention.paths.map(path => path.objects)), summed: data.retention.paths.at(-1).rest})"
	equal "$(seen '[.held, .summed, .retained]')" '[40000,true,["kept","global","40,000","640 kB"]]'
	between "$(wc -c <page.html)" 2000000 4999999
	equal "$(seen .totals)" '40,000 born (640 kB): 0 died, 0 freed, 40,000 alive (640 kB); 640 kB at the peak'
	contains "$(seen .site)" '≥ '
	[[ $(seen '"\(.rest) \(.note[0])"') =~ ^\([0-9]+\ more\)\ The\ smallest\ rows\ are\ summed ]]
}

@test "pprof reads the profile, with the report's figures and the stacks" {
	as pprof phases >heap.pb.gz
	gzip -t heap.pb.gz
	for pair in alloc_objects:born alloc_space:bytes inuse_objects:alive inuse_space:alive_bytes peak_space:peak_bytes; do
		equal "$(pprof -top -nodefraction=0 -unit=B -sample_index="${pair%:*}" heap.pb.gz | awk '/ struct /{ print $7, $1 + 0 }' | sort)" \
			"$(query ".rows[] | \"\\(.name[7:]) \\(.${pair#*:})\"" | sort)"
	done
	contains "$(pprof -traces -tagfocus 'type=late' heap.pb.gz | tr -s ' \n' ' ')" 'struct late phases.c:31 wind_down main'
	contains "$(pprof -top -lines heap.pb.gz)" "phases.c:$(grep -n 'wind_down();' "$programs/phases.c" | cut -d : -f 1)"
}

@test "odd names stay text in pprof, folded stacks, CSV and Perfetto" {
	as pprof names >heap.pb.gz
	for name in "${odd[@]}"; do contains "$(pprof -raw heap.pb.gz)" " M=1 $name :0"; done
	as folded names >stacks
	equal "$(awk -F ';' '{ print NF, $1, $2, substr($3, length($3) - 3) }' stacks | uniq -c | xargs -0)" '     10 3 keep </script><!--\u003b.c:1  160'
	for name in 'a\u003bb' 'two\u000alines' 'room\u0020101' "$long" '=1+1'; do contains "$(cat stacks)" ";$name 160"; done
	as csv names | csv_json >seen.json
	equal "$(seen "[.[].name | ltrimstr(\"'\")] | sort")" "$(odd_json)"
	equal "$(seen '[.[].name | select(test("^[-=+@]"))] | length') $(seen 'map(.born) | unique')" '0 ["10"]'
	equal "$(as perfetto names | jq -r '.traceEvents[0].args.name')" '<b>=names;'
}

@test "folded stacks and CSV have the report's figures" {
	for measure in born died freed alive bytes alive_bytes peak_bytes; do
		equal "$(as folded --measure "$measure" phases | awk '{ sum += $NF } END { print sum }')" "$(query ".total.$measure")"
	done
	contains "$(as folded phases)" ';main;wind_down;phases.c:31;struct late 80000'
	for by in type site stack thread; do
		equal "$(as csv --by "$by" phases | csv_json | jq -c .)" \
			"$(query '[.rows[] | {name, born, died, freed, alive, bytes, alive_bytes, complete: true, estimated: false, peak_bytes} | map_values(tostring)]' "$by")"
	done
}

@test "Perfetto gets the pauses and the heap's counters, and a process for each pid" {
	as perfetto phases >seen.json
	equal "$(seen '[.traceEvents[] | select(.name == "pause") | .dur * 1000 | round] | [length, add]')" "$(query '[.collections, .pauses.total_ns]')"
	equal "$(seen '[.traceEvents[] | select(.ph == "C")] | group_by(.name) | map(.[-1].args.bytes) | [.[0], .[2]]')" "$(query '.total | [.bytes, .alive_bytes]')"
	equal "$(seen 'all(.traceEvents[]; .pid > 0 and (.ph == "M" or .ts >= 0))')" true
	equal "$(as perfetto phases sampled names | jq '[.traceEvents[].pid] | unique | length')" 3
}

@test "every format says that a trace is incomplete or sampled" {
	for pair in unended:INCOMPLETE sampled:ESTIMATES; do
		name=${pair%:*} word=${pair#*:}
		browse "$name" "done([document.title, ...texts('#warning, #caveats li').filter(text => !text.startsWith('Note: '))])" 2>said
		equal "$(seen "map(contains(\"$word\"))")" '[true,true,true]'
		contains "$(cat said)" "gclife: $word: "
		as pprof "$name" >heap.pb.gz
		contains "$(pprof -comments heap.pb.gz)" "$word: "
		contains "$(pprof -top heap.pb.gz)" "100%  [$word]"
		equal "$(as folded "$name" | cut -d ';' -f 1 | uniq)" "[$word]"
		equal "$(as perfetto "$name" | jq "[.traceEvents[] | .name, .args.name | select(strings | contains(\"$word\"))] | length")" 2
	done
	equal "$({ as csv unended && as csv sampled; } | cut -d , -f 8,9 | uniq | xargs)" 'complete,estimated false,false complete,estimated true,true'
}

@test "wrong usage gets its cause, and costs no file that was there" {
	echo precious >out
	while IFS=: read -r arguments cause; do
		# shellcheck disable=SC2086 # several words
		run -2 gclife export $arguments
		contains "$output" "$cause"
	done <<-'E'
		-o out phases:needs --format html
		--format svg -o out phases:needs --format html
		--format csv phases:needs -o FILE
		--format csv -o out:needs the folder
		--format csv -o out absent:No such file
		--format csv --by stack -o out names:--stacks
		--format html --by site -o out phases:only for --format csv
		--format folded --measure age -o out phases:choose born
		--format csv -o absent/out phases:cannot write absent/out
		--format csv -o . phases:is a folder
		--format html -o /dev/full phases:No space left
	E
	equal "$(cat out)" precious
	ln -s out 'my línk'
	gclife export --format csv -o 'my línk' phases
	contains "$(cat out)" 'struct late'
}

@test "the manual's examples" {
	contains "$(commands_in_manual gclife-export.1 EXAMPLES | run_commands)" '"phases.c:22",3000'
}
