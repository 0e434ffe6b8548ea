# Compares a report with the tally of programs/stress.c, and prints what differs.
# $tally is the program's output, $seed names the run, and $by says how the report is grouped.

def sums: group_by(.key) | map({key: .[0].key, value: (map(.value) | add)}) | from_entries;
def is_noise: .name == "struct noise" or any(.types[]?; . == "struct noise");

# Each of the three threads that are busy at the end may have 256 words of vector registers, with
# stale addresses of its own objects, on its stack.
def check_counts($lines):
	($lines | map(map(tonumber)) | transpose | map(add)) as [$born, $freed, $bytes, $least, $most]
	| (.rows | map(select(is_noise).alive) | add // 0) as $noise
	| (.rows | map(select(is_noise | not) | [.born, .freed, .bytes, .alive]) | transpose | map(add)) as $got
	| select((.complete and $got[:3] == [$born, $freed, $bytes] and $got[3] >= $least and $got[3] <= $most and $noise < 3 * 256) | not)
	| "born, freed, bytes and alive are \($got), not \([$born, $freed, $bytes]) and \($least) to \($most); noise \($noise); \(.problems)";

def compare($what; $got; $expected):
	[($got + $expected | keys[]) | select($got[.] != $expected[.]) | "\(.): \($got[.] // 0), not \($expected[.] // 0)"]
	| select(length > 0) | "\(length) \($what) differ, such as \(.[:3] | join("; "))";

def check_sites($routes):
	compare("sites";
		[.rows[] | {key: (.name | match("(^|/)(site_[a-z_]+)[ :]").captures[1].string), value: .born}] | sums;
		$routes | map({key: .[3], value: (.[1] | tonumber)}) | sums);

# A finalizer may allocate below a site, so the site must be the first function that is no wrapper.
def route_of_row:
	[.frames[].function | select(. != "xmalloc" and . != "padded_alloc")] as $functions
	| select($functions[0] // "" | startswith("site_"))
	| [if .truncated then "cut" else "whole" end] + ($functions | map(select(startswith("site_") or startswith("hop_"))))
	| join(" ");

def check_stacks($routes):
	compare("stacks";
		[.rows[] | {key: route_of_row, value: .born}] | sums;
		$routes | map({key: (.[2:] | join(" ")), value: (.[1] | tonumber)}) | sums);

($tally | split("\n") | map(select(. != "") | split(" "))) as $lines
| ($lines | map(select(.[0] == "route"))) as $routes
| [check_counts($lines | map(select(.[0] != "route"))), if $by == "stack" then check_stacks($routes) else check_sites($routes) end]
| select(length > 0) | "\($seed): \(join(". "))"
