/* Each collection keeps one or two objects of 1 kB, of the 700 that were made since the last. */
#include <gc.h>
#include <unistd.h>
struct junk {
	char c[1000];
};
int main(void)
{
	GC_INIT();
	GC_expand_hp(4 << 20);
	void *volatile p;
	for (int i = 0; i < 9000; i++) {
		p = GC_MALLOC(sizeof(struct junk));
		usleep(1000);
		if (i % 700 == 0)
			GC_gcollect();
	}
}
