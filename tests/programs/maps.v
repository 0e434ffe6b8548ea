// Each map belongs to the line that makes it, and the code for debugging is not compiled.
fn main() {
	mut sum := 0
	for i in 0 .. 1000 {
		$if debug {
			empty := map[string]int{}
			sum += empty.len + 1
		}
		empty := map[string]int{}
		sum += empty.len
		filled := {
			'a': i
		}
		sum += filled.len
	}
	println(sum)
}
