/*
 * usage: trifles HABIT
 * Programs with something that looks like a fault, but is too small or is there on purpose.
 */
#include <gc.h>
#include <string.h>

struct node {
	struct node *next;
	char text[120];
};

struct node *kept;
void *volatile scratch;

static void keep(void)
{
	struct node *node = GC_NEW(struct node);
	node->next = kept;
	kept = node;
}

/* It leaks 128 kB. */
static void drip(void)
{
	for (int i = 0; i < 20000; i++) {
		scratch = GC_MALLOC_ATOMIC(500);
		if (i % 20 == 0)
			keep();
		if (i % 1000 == 0)
			GC_gcollect();
	}
}

/* It builds a tree for four fifths of the run, and then writes it out. */
static void parse(void)
{
	for (int i = 0; i < 40000; i++) {
		scratch = GC_MALLOC_ATOMIC(800);
		keep();
	}
	for (const struct node *node = kept; node; node = node->next)
		scratch = GC_MALLOC_ATOMIC(220);
}

int main(int count, char **arguments)
{
	const char *habit = arguments[count - 1];
	GC_INIT();
	if (strcmp(habit, "drip") == 0)
		drip();
	if (strcmp(habit, "parse") == 0)
		parse();
	for (int i = 0; strcmp(habit, "blocks") == 0 && i < 120000; i++)
		scratch = i % 20000 ? GC_MALLOC_ATOMIC(2000) : GC_MALLOC_ATOMIC(100000);
}
