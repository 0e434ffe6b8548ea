/* Objects with known lives: one dies at once, one after three collections and 300 ms. */
#include <gc.h>
#include <unistd.h>

struct brief {
	long number;
};

struct lasting {
	long number;
};

void *volatile kept[1000];

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 1000; i++)
		kept[i] = GC_NEW(struct lasting);
	for (int round = 0; round < 3; round++) {
		usleep(100 * 1000);
		GC_FREE(GC_NEW(struct brief));
		GC_gcollect();
	}
	for (int i = 0; i < 1000; i++)
		kept[i] = NULL;
	GC_gcollect();
}
