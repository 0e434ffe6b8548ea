// Asks inspector.c about its own heap, and gives the answers that libgc and the compiler give.
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>

#include <cstdio>
#include <dlfcn.h>
#include <new>
#include <typeinfo>

namespace zoo
{
struct Base {
	virtual ~Base() = default;
};
template <int legs> struct Derived : Base {
	long weight = legs;
};
}

static void *kept[2000];
static size_t kept_count;

static size_t keep(void *object)
{
	return (size_t)(kept[kept_count++] = object);
}

static void ask_block(void *object, bool ignores_off_page)
{
	size_t size = 0;
	const int kind = GC_get_kind_and_size(object, &size);
	printf("block %zu %d %zu %d\n", keep(object), kind, size, ignores_off_page);
}

static void ask_type(zoo::Base *object)
{
	printf("type %zu C++ %s\n", keep(object), typeid(*object).name());
}

static void finalize(void *, void *)
{
}

int main()
{
	GC_INIT();
	ask_block(GC_malloc(24), false);
	ask_block(GC_malloc_atomic(1000), false);
	ask_block(GC_malloc_uncollectable(100), false);
	ask_block(GC_malloc(9 << 20), false);
	ask_block(GC_malloc_ignore_off_page(1 << 20), true);
	printf("block %zu none\nblock %zu none\n", (size_t)kept, (size_t)kept[3] + 8192);

	printf("debug %zu 1\n", keep(GC_base(GC_debug_malloc(40, GC_EXTRAS))));
	printf("debug %zu 0\n", keep(GC_malloc(80)));

	const GC_word bitmap = 5;
	printf("scanned %zu 101\n", keep(GC_malloc_explicitly_typed(24, GC_make_descriptor(&bitmap, 3))));
	printf("scanned %zu 111\n", keep(GC_malloc(40)));
	printf("scanned %zu 000\n", keep(GC_malloc_atomic(40)));

	for (int i = 0; i < 1500; i++)
		GC_register_finalizer((void *)keep(GC_malloc(16)), finalize, nullptr, nullptr, nullptr);
	printf("finalizers %zu 1500\n", (size_t)finalize);

	printf("constant %zu 1 0\n", (size_t)std::bad_alloc().what());
	printf("function %zu GC_get_heap_size\n", (size_t)dlsym(RTLD_DEFAULT, "GC_get_heap_size") + 1);

	ask_type(new (GC_malloc(sizeof(zoo::Base))) zoo::Base);
	ask_type(new (GC_malloc(sizeof(zoo::Derived<4>))) zoo::Derived<4>);
	printf("type %zu C++ none\n\n", keep(GC_malloc(16)));
	fflush(stdout);
	return getchar() != EOF;
}
