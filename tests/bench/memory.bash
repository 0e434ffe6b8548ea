# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The share of a core that sampling resident memory takes, for processes whose size keeps changing.

gclife cc --trace -O2 "$tests/programs/resident.c" -o resident -lgc -pthread

# Prints the nanoseconds for which the sampler's thread of a recorder has run.
sampler_time() { cut -d ' ' -f 1 "$(dirname "$(grep -lx memory "/proc/$1/task/"*/comm)")/schedstat"; }

# sampling_share WORK MEGABYTES, over the minute after the program has reached its size.
sampling_share() {
	local before recorder
	rm -rf trace
	coproc { exec gclife record --quiet -o trace -- ./resident "$@"; }
	recorder=$COPROC_PID
	read -r <&"${COPROC[0]}"
	before=$(sampler_time "$recorder")
	sleep 60
	jq -n "($(sampler_time "$recorder") - $before) / 60e9 * 100"
	kill "$recorder"
	wait "$recorder" || true
}

show 'sampling memory: a small process' "$(sampling_share large 1)" % 'at most' 1
show 'the same, with 40,000 mappings' "$(sampling_share mappings 1)" % 'at most' 1
show 'the same, with a heap of 4 GB' "$(sampling_share large 4096)" % 'at most' 1
