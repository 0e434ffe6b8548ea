#!/bin/sh
# The linker of `gclife crystal --trace`. Crystal deletes the program that `run`, `spec` or `eval`
# has built as soon as it ends, but a report needs that file for its names. So the program is moved
# to a name of its own in Crystal's cache, and Crystal runs and deletes a symbolic link to it.
most_kept=20

gclife-cc "$@" || exit

output='' previous=''
for argument; do
	[ "$previous" != -o ] || output=$argument
	previous=$argument
done
case $output in
*/crystal-run-*.tmp) ;;
*) exit 0 ;;
esac

kept=$output.$(cksum <"$output" | cut -d ' ' -f 1)
mv -f -- "$output" "$kept" && ln -s -- "${kept##*/}" "$output" || exit
find "${output%/*}/" -maxdepth 1 -name 'crystal-run-*.tmp.[0-9]*' -printf '%T@ %p\0' |
	sort -znr | tail -z -n "+$((most_kept + 1))" | cut -z -d ' ' -f 2- | xargs -0 rm -f --
