# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The cost of finding the user's line past allocator wrappers, and of the snapshots of --heap.

cat >wrappers.c <<'END'
#include <gc.h>
#include <stdlib.h>
void *xmalloc(size_t size) { void *object = GC_MALLOC(size); if (!object) abort(); return object; }
END
cat >outer.c <<'END'
#include <stddef.h>
void *xmalloc(size_t size);
long taken;
void *take(size_t size) { void *object = xmalloc(size); taken++; return object; }
END
sed 's/GC_MALLOC(/take(/; /include <gc.h>/a void *take(size_t size);' "$tests/cases/trees.c" >wrapped.c
for way in 'rebuilt:gclife cc --trace' 'as it is:cc -g'; do
	${way#*:} -O2 "$tests/cases/trees.c" -o direct -lgc -pthread
	${way#*:} -O2 wrapped.c outer.c wrappers.c -o wrapped -lgc -pthread
	show "trees.c 16 1 ${way%:*}, two wrappers against none" "$(ratio "$rounds" 'traced "" ./wrapped 16 1' 'traced "" ./direct 16 1')" x 'at most' 1.25
done
remark 'The same wrappers, untraced' "$(ratio "$rounds" 'elapsed ./wrapped 16 1' 'elapsed ./direct 16 1')" x
remark 'trees.c 16 1, --heap against none' "$(ratio "$rounds" 'traced --heap ./direct 16 1' 'traced "" ./direct 16 1')" x
