/* The program behind the stored traces: 1-plain has its stacks too. */
#include <gc.h>

struct leaf {
	long words[4];
};

struct scratch {
	long word;
};

void *kept[50], *buffer;

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 200; i++)
		kept[i % 50] = GC_NEW(struct leaf);
	GC_gcollect();
	for (int i = 0; i < 100; i++)
		GC_FREE(GC_NEW(struct scratch));
	buffer = GC_REALLOC(GC_MALLOC_ATOMIC(100 * sizeof(char)), 104);
}
