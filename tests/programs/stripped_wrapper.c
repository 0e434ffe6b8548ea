/*
 * Stripped, this program keeps only the symbol of xmalloc(), which lies between functions that call
 * libgc themselves. Each call makes a different number of objects.
 */
#include <gc.h>

#define OWN_FRAME __attribute__((noinline))
#define MAKE(count, allocation)                                                                    \
	for (int i = 0; i < (count); i++)                                                          \
	latest = (allocation)

void *xmalloc(size_t size);
static void *volatile latest;

static OWN_FRAME void before(void)
{
	MAKE(100, GC_MALLOC(16));
	MAKE(200, GC_MALLOC(16));
}

OWN_FRAME void *xmalloc(size_t size)
{
	return latest = GC_MALLOC(size);
}

static OWN_FRAME void after(void)
{
	MAKE(300, GC_MALLOC(16));
	MAKE(400, GC_MALLOC(16));
}

int main(void)
{
	GC_INIT();
	before();
	after();
	MAKE(500, xmalloc(16));
	MAKE(600, xmalloc(16));
	return 0;
}
