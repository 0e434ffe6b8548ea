/* Locks its memory, within the usual limit. */
#include <gc.h>
#include <stdio.h>
#include <sys/mman.h>
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(32);
	if (mlockall(MCL_CURRENT | MCL_FUTURE)) {
		perror("mlockall");
		return 1;
	}
	puts("locked");
}
