/* usage: names COPIES NAME... Keeps ten objects of each type, whose copies have a number after it.
 */
#include <gc.h>
#include <gclife.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void **kept;

static void keep(const char *type)
{
	for (int i = 0; i < 10; i++) {
		gclife_type(type);
#line 1 "</script><!--;.c"
		void **object = GC_MALLOC(16);
		*object = kept;
		kept = object;
	}
}

int main(int count, char **arguments)
{
	GC_INIT();
	for (int i = 2; i < count; i++) {
		keep(arguments[i]);
		for (long copy = strtol(arguments[1], NULL, 10); copy > 0; copy--) {
			const size_t size = strlen(arguments[i]) + 24;
			char *name = malloc(size);
			(void)snprintf(name, size, "%s%ld", arguments[i], copy);
			keep(name);
		}
	}
}
