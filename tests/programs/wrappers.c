/*
 * Allocation through wrappers. A comment gives each site's count, and its type where it is rebuilt.
 * With -DLIBRARY it is the file that has the wrappers.
 */
#include <gc.h>
#include <stdlib.h>
#include <string.h>

void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t size);
char *xstrdup(const char *text);
void *take(size_t bytes);

#ifdef LIBRARY
void *xmalloc(size_t size)
{
	void *object = GC_MALLOC(size); /* the inner place */
	if (!object)
		abort();
	return object;
}

void *xcalloc(size_t count, size_t size)
{
	return memset(xmalloc(count * size), 0, count * size);
}

void *xrealloc(void *old, size_t size)
{
	return GC_REALLOC(old, size);
}

char *xstrdup(const char *text)
{
	const size_t size = strlen(text) + 1;
	return memcpy(xmalloc(size), text, size);
}

/* Only its declaration tells that it is a wrapper. */
void *take(size_t bytes)
{
	return xcalloc(1, bytes);
}
#else
struct node {
	struct node *next;
	char *name;
};

struct entry {
	struct node *node;
	long key[3];
};

struct entry *kept[100];
void *volatile last;

static inline void *nearby(size_t size)
{
	return xmalloc(size);
}

/* It knows what it makes, so it is no wrapper. */
static __attribute__((noinline)) struct node *node_alloc(void)
{
	struct node *node = xmalloc(sizeof *node); /* 3000 struct node */
	node->next = NULL;
	return node;
}

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 1000; i++) {
		struct entry *entry = take(sizeof *entry); /* 1000 struct entry */
		entry->node = node_alloc();
		entry->node->next = node_alloc();
		entry->node->name = xstrdup("name");        /* 1000 null */
		last = nearby(sizeof(struct node));         /* 1000 struct node */
		last = xcalloc(4, sizeof(struct entry));    /* 1000 struct entry */
		last = xrealloc(NULL, sizeof(struct node)); /* 1000 struct node */
		last = GC_NEW(struct entry);                /* 1000 struct entry */
		last = node_alloc();
		kept[i % 100] = entry;
	}
}
#endif
