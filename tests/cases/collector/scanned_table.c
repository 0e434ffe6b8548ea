/* gclife cc --trace -O2 scanned_table.c -o big -lgc; gclife record --heap -o t -- ./big; gclife report t; gclife why t
   A table of hashes allocated with GC_MALLOC (not atomic) holds 1 MB frames by false pointers.
   Expected: SUSPECT on struct slot.hash; the marking cost blamed on struct slot. */
#include <gc.h>
#include <stdio.h>
#include <stdint.h>
#include <string.h>
struct slot { uint64_t hash; };
struct slot *idx;
__attribute__((noinline)) long frame(int i) { size_t n = (1 << 20) + i * 4096; char *f = GC_MALLOC(n); memset(f, 0, n); return f[i]; }
int main(void) {
  GC_INIT();
  enum { N = 2000000 };
  idx = GC_MALLOC(N * sizeof *idx);
  uint64_t x = 88172645463325252u, base = (uint64_t)idx;
  long s = 0;
  for (int i = 0; i < 200; i++) {
    s += frame(i);
    x ^= x << 13; x ^= x >> 7; x ^= x << 17;
    idx[i].hash = base - (x % (96u << 20));
  }
  printf("%ld heap %zu gcs %lu\n", s, GC_get_heap_size(), (unsigned long)GC_get_gc_no());
}
