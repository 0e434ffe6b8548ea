/* The only pointers are in a thread-local array and in malloc's memory.
 * Command: gclife cc --trace -g -O2 hidden_pointer.c -o p -lgc; gclife record --heap -o t -- ./p;
 *   gclife report t; gclife why t
 * Right: The 100 settings and 100 options are reclaimed while in use.
 */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

struct setting { long magic, value; };
struct option { long magic, value; };
struct filler { long a, b; };
static __thread struct setting *mine[100];
static struct option **table;

static __attribute__((noinline)) void fill(void)
{
    table = malloc(100 * sizeof *table);
    for (int i = 0; i < 100; i++) {
        (mine[i] = GC_NEW(struct setting))->magic = 77;
        (table[i] = GC_NEW(struct option))->magic = 77;
    }
}

int main(void)
{
    GC_INIT();
    fill();
    for (int i = 0; i < 1000000; i++) GC_NEW(struct filler)->a = -1;
    int settings = 0, options = 0;
    for (int i = 0; i < 100; i++) {
        settings += mine[i]->magic != 77;
        options += table[i]->magic != 77;
    }
    printf("overwritten: %d settings, %d options\n", settings, options);
}
