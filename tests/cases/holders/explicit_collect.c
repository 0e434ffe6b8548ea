/* The list is built at the start and never grows. The program asks for 1,000 collections. */
#include <gc.h>
struct node { struct node *next; long pad[4]; } *kept;
void *volatile sink;
int main(void) {
  GC_INIT();
  for (int i = 0; i < 50000; i++) { struct node *n = GC_NEW(struct node); n->next = kept; kept = n; }
  for (int i = 0; i < 1000; i++) {
    sink = GC_MALLOC(32);
    GC_gcollect(); /* the cause of every collection */
  }
}
