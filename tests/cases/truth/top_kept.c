/*
 * Each collection keeps one or two objects of 1 kB, of the 70 that were made since the last. The
 * program runs until the file "stop" exists.
 */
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
	for (int i = 0; access("stop", F_OK) != 0; i++) {
		p = GC_MALLOC(sizeof(struct junk));
		usleep(50);
		if (i % 70 == 0)
			GC_gcollect();
	}
}
