/* Prints how many SIGTERMs it got. */
#include <gc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static volatile int n;
static void h(int s)
{
	n++;
}
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(16);
	signal(SIGTERM, h);
	while (!n)
		pause();
	for (int i = 0; i < 20; i++)
		usleep(10000);
	printf("%d ", n);
}
