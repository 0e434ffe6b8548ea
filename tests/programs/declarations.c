/* Holds items through fields that are declared in many ways. Each comment is a path of why's. */
#include <gc.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

struct item {
	long number;
};

typedef struct item *handle, *pair[2];
typedef uintptr_t word;

typedef struct {
	unsigned flags : 3, : 0;
	enum { ONE, TWO } sort;
	void (*callback)(int, char *), *(*callbacks[2])(void);
	jmp_buf landing;
	FILE *file;
	handle first, grid[2][3];
	pair two;
	union {
		struct {
			word bits;
			struct item *_Atomic inner;
		};
		long alone;
	};
	union {
		long integer;
		struct item *pointer;
	} either;
	__typeof__(word) code;
	__typeof__(handle) same;
} mixture;

struct __attribute__((packed)) vector {
	size_t length;
	struct item *elements[];
};

struct entry {
	word key;
	struct item *value;
};

struct shadowed {
	word first;
};

mixture *mixed;
struct vector *vector;
struct entry *entries;
struct item **array;
void *local;
struct {
	struct item *(*rows)[2];
	word stamp;
} nameless = {NULL, 0};

static struct item *item(void)
{
	return GC_NEW(struct item);
}

static void fill_mixture(void)
{
	mixed = GC_NEW(mixture);
	mixed->first = item();
	mixed->grid[1][2] = item();
	mixed->two[1] = item();
	mixed->inner = item();
	mixed->either.pointer = item();
	/* mixed mixture .either.pointer .first .grid[][] .inner .same .two[] item: 6 */
	mixed->same = item();
	mixed->bits = (word)item(); /* mixed mixture .bits|alone item: 1 suspect */
	mixed->code = (word)item(); /* mixed mixture .code item: 1 suspect */
}

static void fill_local(void)
{
	struct shadowed {
		struct item *first;
	} *own = GC_NEW(struct shadowed);
	own->first = item(); /* local shadowed item: 1 */
	local = own;
}

int main(void)
{
	GC_INIT();
	fill_mixture();
	fill_local();
	vector = GC_MALLOC(sizeof *vector + 100 * sizeof(struct item *));
	vector->elements[99] = item(); /* vector vector .elements[] item: 1 */
	entries = GC_MALLOC(3 * sizeof *entries);
	entries[2].value = item();     /* entries entry .[].value item: 1 */
	entries[1].key = (word)item(); /* entries entry .[].key item: 1 suspect */
	array = GC_MALLOC(50 * sizeof *array);
	array[49] = item();            /* array item * .[] item: 1 */
	nameless.stamp = (word)item(); /* nameless .stamp item: 1 suspect */
}
