/* Its child waits to be handed to process 1. */
#include <gc.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(16);
	if (fork())
		return 0;
	int i = 0;
	for (; getppid() != 1 && i < 30; i++)
		usleep(100000);
	printf("ppid==1: %s\n", i < 30 ? "yes" : "never");
	return 0;
}
