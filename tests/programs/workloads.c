/* A server with the habits that its arguments name. Without any it is healthy. */
#include <gc.h>
#include <stdbool.h>
#include <string.h>

enum { REQUESTS = 40000, WINDOW = 2000, CACHE = 3000 };

struct request {
	char body[200];
};

struct session {
	struct session *next;
	char state[56];
};

struct entry {
	char value[96];
};

struct row {
	struct row *next;
	char cells[1016];
};

struct scratch {
	char room[2000];
};

struct request *recent[WINDOW];
struct session *remembered;
struct entry *cache[CACHE];
struct row **batch;
void *volatile last;
static char **habits;

static bool has(const char *habit)
{
	for (char **at = habits; *at; at++)
		if (strcmp(*at, habit) == 0)
			return true;
	return false;
}

static void remember(void)
{
	struct session *session = GC_NEW(struct session);
	session->next = remembered;
	remembered = session;
}

/* Keys come at random, so the cache fills ever more slowly. */
static void look_up(void)
{
	static unsigned long key = 1;
	key = key * 6364136223846793005 + 1442695040888963407;
	if (!cache[(key >> 33) % CACHE])
		cache[(key >> 33) % CACHE] = GC_NEW(struct entry);
}

static void load_batch(void)
{
	enum { ROWS = 10000 };
	batch = GC_MALLOC(ROWS * sizeof *batch);
	for (int i = 0; i < ROWS; i++)
		batch[i] = GC_NEW(struct row);
	GC_gcollect();
	memset(batch, 0, ROWS * sizeof *batch);
	batch = NULL;
}

static void serve(int id)
{
	recent[id % WINDOW] = GC_NEW(struct request);
	if (has("leak") && id % 10 == 0)
		remember();
	if (has("cache") && id % 2 == 0)
		look_up();
	if (has("churn"))
		last = GC_NEW_ATOMIC(struct scratch);
	if (has("peak") && id == REQUESTS / 2)
		load_batch();
	if (has("large") && id % 4000 == 0)
		last = GC_MALLOC_ATOMIC(500000);
}

int main(int count, char **arguments)
{
	habits = arguments + (count > 0);
	GC_INIT();
	for (int id = 0; id < REQUESTS; id++) {
		serve(id);
		if (id % 1000 == 0)
			GC_gcollect();
	}
}
