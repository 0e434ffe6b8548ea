/* Each of libgc's allocators, with a type of its own. It works with and without -DGC_DEBUG. */
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <stdio.h>

/* clang-format off */
#define TYPE(name) struct name { void *words[5]; };
TYPE(plain) TYPE(atomic) TYPE(fixed) TYPE(fixed_atomic) TYPE(off_page) TYPE(off_page_atomic)
TYPE(aligned) TYPE(posix) TYPE(kind) TYPE(generic) TYPE(special) TYPE(typed) TYPE(typed_array)
TYPE(gcj) TYPE(finalized) TYPE(batch) TYPE(small) TYPE(large)

void *kept[32];
/* clang-format on */

static void ignore(void *object, void *data)
{
	(void)object, (void)data;
}

static void make_each(GC_descr layout)
{
	static const struct GC_finalizer_closure closure = {ignore, NULL};
	static GC_word table[2] = {0, GC_DS_LENGTH};
	void **next = kept;
	*next++ = GC_NEW(struct plain);
	*next++ = GC_NEW_ATOMIC(struct atomic);
	*next++ = GC_MALLOC_IGNORE_OFF_PAGE(sizeof(struct off_page) * 1000);
	*next++ = GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(sizeof(struct off_page_atomic) * 1000);
	*next++ = GC_memalign(256, sizeof(struct aligned));
	GC_posix_memalign(next++, 64, sizeof(struct posix));
	*next++ = GC_malloc_kind(sizeof(struct kind), GC_I_NORMAL);
	*next++ = GC_generic_malloc(sizeof(struct generic), GC_I_NORMAL);
	*next++ = GC_GENERIC_OR_SPECIAL_MALLOC(sizeof(struct special), GC_I_PTRFREE);
	*next++ = GC_MALLOC_EXPLICITLY_TYPED(sizeof(struct typed), layout);
	*next++ = GC_CALLOC_EXPLICITLY_TYPED(3, sizeof(struct typed_array), layout);
	*next++ = GC_gcj_malloc(sizeof(struct gcj), table);
	*next++ = GC_finalized_malloc(sizeof(struct finalized), &closure);
	*next++ = GC_STRDUP("seven!");
	*next++ = GC_STRNDUP("four and more", 3);
	*next++ = GC_REALLOC(GC_NEW(struct small), sizeof(struct large) * 10);
	/* Neither is collected: one is freed, and the other stays though nothing points to it. */
	GC_FREE(GC_NEW_UNCOLLECTABLE(struct fixed));
	*(void **)GC_MALLOC_ATOMIC_UNCOLLECTABLE(sizeof(struct fixed_atomic)) = NULL;
}

int main(void)
{
	GC_INIT();
	GC_init_gcj_malloc(0, NULL);
	GC_init_finalized_malloc();
	GC_word pointers = 1;
	GC_descr layout = GC_make_descriptor(&pointers, 1);
	for (int i = 0; i < 500; i++)
		make_each(layout);
	long batched = 0;
	for (void *object = GC_malloc_many(sizeof(struct batch)); object; object = GC_NEXT(object))
		batched++;
	printf("%ld\n", batched);
}
