/* In the shape of what V writes with -g, for a program that keeps one session in ten.
 * Without -g, V would write neither #line nor the lines that are marked as being for debugging. */
#include <gc.h>
#include <stdio.h>
#include <string.h>

#define HEAP(type, expr) ((type *)builtin__memdup((void *)&((type[]){expr}[0]), sizeof(type)))
typedef unsigned char u8;
typedef void *voidptr;
typedef struct string string;
typedef struct array array;
typedef struct main__Session main__Session;
typedef struct main__Box_T_int main__Box_T_int;
struct string { u8 *str; int len; };
struct array { voidptr data; int len; int cap; };
struct main__Session { int id; string user; };
struct main__Box_T_int { int value; };

u8 *builtin__malloc_noscan(int n);
u8 *builtin__vcalloc(int n);
voidptr builtin__memdup(voidptr src, int sz);
string builtin__string_clone(string a);
void builtin__array_push(array *a, voidptr val);
array builtin__new_map(int bytes, int (*hash_fn)(voidptr ), void (*free_fn)(voidptr , voidptr ), int sizes[2]);
static main__Session *main__new_session(int i);
static void main__main(void);
array main__kept;

#line 10 "/opt/v/vlib/builtin/allocation.c.v"
u8 *builtin__malloc_noscan(int n) { return GC_MALLOC_ATOMIC(n); }
#line 20 "/opt/v/vlib/builtin/allocation.c.v"
u8 *builtin__vcalloc(int n) { return n ? GC_MALLOC(n) : 0; }
#line 30 "/opt/v/vlib/builtin/allocation.c.v"
voidptr builtin__memdup(voidptr src, int sz) { return memcpy(builtin__vcalloc(sz), src, sz); }
#line 10 "/opt/v/vlib/builtin/string.v"
string builtin__string_clone(string a) {
	builtin__vcalloc(0);
	return (string){memcpy(builtin__malloc_noscan(a.len + 1), a.str, a.len + 1), a.len};
}
#line 10 "/opt/v/vlib/builtin/array.v"
void builtin__array_push(array *a, voidptr val) {
	if (a->len == a->cap) {
		a->cap = 2 * a->cap + 1;
		a->data = memcpy(builtin__vcalloc(a->cap * 8), a->data, a->len * 8);
	}
	((voidptr *)a->data)[a->len++] = *(voidptr *)val;
}
#line 10 "/opt/v/vlib/builtin/map.v"
array builtin__new_map(int bytes, int (*hash_fn)(voidptr ), void (*free_fn)(voidptr , voidptr ), int sizes[2]) {
	return (array){builtin__vcalloc(bytes), 0, 0};
}

#line 5 "/home/me/shop.v"
static main__Session *main__new_session(int i) {
#line 6 "/home/me/shop.v"
	string name = {(u8 *)"user", 4};
#line 7 "/home/me/shop.v"
	return ((main__Session *)builtin__memdup(&(main__Session){.id = i, .user = builtin__string_clone(name)}, sizeof(main__Session)));
}

#line 10 "/home/me/shop.v"
static void main__main(void) {
	for (int i = 0; i < 10000; i++) {
#line 12 "/home/me/shop.v"
		if (i % 10 == 0) builtin__array_push(&main__kept, (voidptr[]){main__new_session(i)});
#line 13 "/home/me/shop.v"
		else HEAP(main__Box_T_int, ((main__Box_T_int){main__new_session(i)->id}));
	}
#line 15 "/home/me/shop.v"
	{ /* DEBUG */
#line 16 "/home/me/shop.v"
		array _t1 = builtin__new_map(64, 0, 0, 0); /* DEBUG */
	} /* DEBUG */
#line 18 "/home/me/shop.v"
	array _t2 = builtin__new_map(64, 0, 0, 0);
#line 19 "/home/me/shop.v"
	printf("%d\n", main__kept.len);
}

int main(void) {
	GC_INIT();
	main__main();
	return 0;
}
