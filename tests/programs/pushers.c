/* Objects that only the program's own callbacks keep, in memory that libgc does not scan. */
#include <gc.h>
#include <gc/gc_mark.h>
#include <stdlib.h>

enum { COUNT = 50 };

struct eager {
	long value[2];
};

struct lazy {
	long value[2];
};

struct marked {
	long value[2];
};

struct tables {
	void *eager[COUNT], *lazy[COUNT], *marked[COUNT];
} * tables;

void *owner;
static GC_push_other_roots_proc push_before;

static __attribute__((noinline)) void push_tables(void)
{
	GC_push_all_eager(tables->eager, tables->eager + COUNT);
	GC_push_all(tables->lazy, tables->lazy + COUNT);
	push_before();
	__asm__ volatile(""); /* no tail call */
}

static struct GC_ms_entry *mark_table(GC_word *object, struct GC_ms_entry *top,
                                      struct GC_ms_entry *limit, GC_word unused)
{
	for (int i = 0; i < COUNT && object == owner + unused; i++)
		top = GC_MARK_AND_PUSH(tables->marked[i], top, limit, &tables->marked[i]);
	return top;
}

int main(void)
{
	GC_INIT();
	tables = calloc(1, sizeof *tables);
	push_before = GC_get_push_other_roots();
	GC_set_push_other_roots(push_tables);
	owner = GC_generic_malloc(32,
	                          (int)GC_new_kind(GC_new_free_list(),
	                                           GC_MAKE_PROC(GC_new_proc(mark_table), 0), 0, 1));
	for (int i = 0; i < COUNT; i++) {
		tables->eager[i] = GC_NEW(struct eager);
		tables->lazy[i] = GC_NEW(struct lazy);
		tables->marked[i] = GC_NEW(struct marked);
	}
}
