/* Uses up its descriptors, and exits with output in its buffer. */
#include <gc.h>
#include <stdio.h>
#include <fcntl.h>
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(32);
	int n = 0;
	while (open("/dev/null", 0) >= 0)
		n++;
	printf("opened %d\n", n);
}
