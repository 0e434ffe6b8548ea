/* Known counts: 20,000 kept, 2,000,000 junk, 20,000 freed. */
#include <gc.h>
#include <stdio.h>

struct kept {
	struct kept *next;
	long value;
	char pad[24];
};
struct junk {
	char pad[100];
};
struct gone {
	char pad[60];
};
struct kept *head;
void *volatile sink;

int main(void)
{
	GC_INIT();
	for (long i = 0; i < 20000; i++) {
		struct kept *kept = GC_MALLOC(sizeof(struct kept));
		kept->next = head;
		kept->value = i;
		head = kept;
		for (int j = 0; j < 100; j++)
			sink = GC_MALLOC(sizeof(struct junk));
		GC_FREE(GC_MALLOC(sizeof(struct gone)));
	}
	sink = NULL;
	long intact = 0;
	for (struct kept *kept = head; kept; kept = kept->next)
		intact += kept->value == 19999 - intact;
	printf("intact %ld\n", intact);
	return 0;
}
