#include <gc.h>
#include <stdio.h>
#include "util.h"
struct token { int kind; char *text; struct token *next; };
struct entry { char *key; struct token *toks; struct entry *next; };
struct entry *table[64];
static struct token *lex(int i) {
  struct token *h = 0; char b[32];
  for (int k = 0; k < 4; k++) { struct token *t = NEW(struct token); sprintf(b, "t%d", i + k); t->text = xstrdup(b); t->next = h; h = t; }
  return h;
}
int main(void) {
  GC_INIT();
  for (int i = 0; i < 200000; i++) {
    struct entry *e = xmalloc(sizeof *e);
    e->toks = lex(i); e->key = xstrdup("k");
    if (i % 100 == 0) { e->next = table[i / 100 % 64]; table[i / 100 % 64] = e; }
  }
  puts("ok");
}
