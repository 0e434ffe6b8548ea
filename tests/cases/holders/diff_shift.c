/* With -DAFTER, one site of 9 MB is gone, and the other three have only moved. */
#include <gc.h>
void *volatile k;
int main(void) { GC_INIT();
  for (int i = 0; i < 1000; i++) {
#ifndef AFTER
    k = GC_MALLOC_ATOMIC(9000);
#else
#line 20
#endif
    k = GC_MALLOC_ATOMIC(100);
    k = GC_MALLOC_ATOMIC(200);
    k = GC_MALLOC_ATOMIC(300);
  } }
