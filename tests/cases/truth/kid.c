/* Makes as many objects as its argument says. */
#include <gc.h>
#include <stdlib.h>
int main(int c, char **v)
{
	GC_INIT();
	void *volatile p;
	long n = c > 1 ? atol(v[1]) : 1000;
	for (long i = 0; i < n; i++)
		p = GC_MALLOC(32);
	return 0;
}
