/* Prints 'hello' from a pointer-free GC_DEBUG object that has been moved. */
#define GC_DEBUG
#include <gc.h>
#include <stdio.h>
#include <string.h>
int main(void)
{
	GC_INIT();
	char *text = GC_MALLOC_ATOMIC(24);
	strcpy(text, "hello");
	GC_gcollect();
	text = GC_REALLOC(text, 2000);
	printf("'%s'\n", text);
	GC_FREE(text);
	return 0;
}
