#include <stddef.h>

struct entry {
	struct entry *next;
	char *text;
};

void *store_alloc(size_t size);
void store_add(void);
