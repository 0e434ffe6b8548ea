/* Keeps 5,000 of 30,000 objects, which fill small blocks. */
#include <gc.h>
#include <stdio.h>

struct kept {
	struct kept *next;
	char pad[700];
};
struct junk {
	char pad[900];
};
struct kept *head;
void *volatile sink;

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 5000; i++) {
		for (int j = 0; j < 5; j++)
			sink = GC_MALLOC(sizeof(struct junk));
		struct kept *kept = GC_MALLOC(sizeof(struct kept));
		kept->next = head;
		head = kept;
	}
	int count = 0;
	for (struct kept *kept = head; kept; kept = kept->next)
		count++;
	printf("intact %d\n", count);
	return 0;
}
