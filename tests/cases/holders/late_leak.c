/* From 70% of the run on, `retries` gains 10,000 requests (5,120,000 bytes), up to the exit. */
#include <gc.h>
#include <stdio.h>

struct request { struct request *next; char body[504]; };
static struct request *retries;

int main(void) {
  long kept = 0;
  GC_INIT();
  for (int i = 0; i < 1000000; i++) {
    struct request *request = GC_NEW(struct request);
    if (i >= 700000 && i % 30 == 0) /* the upstream is down from here on */
      request->next = retries, retries = request, kept++; /* CAUSE */
  }
  printf("%ld\n", kept);
}
