#include <gc.h>

struct theirs {
	long words[2];
};

struct ours {
	long words[2];
};

static inline struct ours *make_ours(void)
{
	return GC_MALLOC(sizeof(struct ours));
}

void *library_make(void);
void library_free(void *object);
