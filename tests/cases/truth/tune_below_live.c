/*
 * Keeps 34,000 objects of 288 bytes, many of them born after the last collection. With LOCAL, only
 * a variable of main holds them, so they are gone by the exit.
 */
#include <gc.h>

struct node {
	struct node *next;
	char pad[270];
};

#ifndef LOCAL
static struct node *volatile head;
#endif

int main(void)
{
#ifdef LOCAL
	struct node *volatile head = 0;
#endif
	GC_INIT();
	for (int i = 0; i < 34000; i++) {
		struct node *node = GC_NEW(struct node);
		node->next = head;
		head = node;
	}
#ifdef LOCAL
	head = 0;
#endif
}
