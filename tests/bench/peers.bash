# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# Other ways to see every object, on one workload. Each must have seen them all.

depth=14 # 1.6 million objects, which the slowest takes a minute or two for
few=$((rounds < 3 ? rounds : 3))
flags=(-O2 "$tests/cases/trees.c" -pthread)
cc "${flags[@]}" -o trees.plain -lgc
cc "${flags[@]}" -o trees.malloc -DUSE_MALLOC
cc "${flags[@]}" -o trees.naive -I"$tests/bench" "$tests/bench/naive.c" -Wl,--wrap=GC_malloc -lgc -llttng-ust
gclife cc --trace "${flags[@]}" -o trees -lgc
objects=$(./trees.plain $depth)

# peer NAME ROUNDS 'COMMAND' UNTRACED, where the command leaves its output in ./trace
peer() {
	remark "trees.c $depth, $1" "$(ratio "$2" "rm -rf trace; $3 $depth" "elapsed $4 $depth")" x
	remark "trees.c $depth, $1, output for each object" "$(jq -n "$(du -sb trace | cut -f 1) / $objects")" B
}

with_heaptrack() {
	mkdir trace
	# --raw leaves the naming of frames for later, as gclife does, and opens no viewer.
	elapsed heaptrack --raw -o trace/heaptrack "$@"
}

with_dhat() {
	mkdir trace
	elapsed valgrind -q --tool=dhat --dhat-out-file=trace/dhat.json "$@"
}

with_finalizers() {
	local session=gclife-bench-$BASHPID
	{
		lttng create "$session" --output "$PWD/trace"
		lttng enable-channel -s "$session" -u --blocking-timeout inf --subbuf-size 1M objects
		lttng enable-event -s "$session" -u -c objects 'naive:*'
		lttng start "$session"
	} >/dev/null
	LTTNG_UST_ALLOW_BLOCKING=1 elapsed "$@"
	lttng destroy "$session" >/dev/null
}

peer gclife "$rounds" 'traced "" ./trees' ./trees.plain
agree 'the objects that gclife saw' "$(fact .total.born)" "$objects"
peer 'gclife --stacks' $few 'traced --stacks ./trees' ./trees.plain
agree 'the objects that gclife saw' "$(fact .total.born)" "$objects"

peer heaptrack $few 'with_heaptrack ./trees.malloc' ./trees.malloc
agree 'the nodes that heaptrack saw' "$(zstd -dcf trace/* | gzip -dcf | grep -c '^+ 10 ')" "$objects"

peer DHAT 1 'with_dhat ./trees.malloc' ./trees.malloc
agree 'the nodes that DHAT saw' "$(jq '[.pps[] | select(.tb == 16 * .tbk).tbk] | add' trace/dhat.json)" "$objects"

peer 'ordered finalizers' $few 'with_finalizers ./trees.naive' ./trees.plain
babeltrace2 --no-delta --names none trace | grep -oE 'naive:(birth|death)' >events
agree 'the births that the tracepoint saw' "$(grep -c birth events)" "$objects"
remark "trees.c $depth, ordered finalizers, deaths seen" "$(jq -n "$(grep -c death events) / $objects * 100")" %
