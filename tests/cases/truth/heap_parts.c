/* Keeps one object in twenty, of 40 bytes. Those lie side by side, so they pin no free space. */
#include <gc/gc.h>

struct kept { struct kept *next; long value[4]; };
struct kept *remembered;

int main(void)
{
	GC_INIT();
	for (long i = 0; i < 2000000; i++) {
		struct kept *object = GC_MALLOC(i % 20 ? 100 : sizeof *object);
		if (i % 20 == 0) {
			object->next = remembered;
			remembered = object;
		}
	}
	return 0;
}
