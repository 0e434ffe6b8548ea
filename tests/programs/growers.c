/* usage: growers SEED HABIT... A server whose heap takes the shapes that the habits name. */
#include <gc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 60000, SLOTS = 4000 };

struct session {
	char *name;
	long state[6];
};

struct cell {
	struct cell *next;
	struct session *session;
};

struct line {
	struct line *next;
	char text[72];
};

struct row {
	struct row *next;
	char cells[120];
};

struct server {
	struct cell *sessions;
	struct line *log;
} * server;

struct row *window[SLOTS], *warm, *phase, *late;
void *volatile last;

static char **habits;

static bool has(const char *habit)
{
	for (char **at = habits; *at; at++)
		if (strcmp(*at, habit) == 0)
			return true;
	return false;
}

static void push_row(struct row **list)
{
	struct row *row = GC_NEW(struct row);
	row->next = *list;
	*list = row;
}

/* One by one, so that a stale word keeps only one. */
static void drop_rows(struct row **list)
{
	for (struct row *row; (row = *list); row->next = NULL)
		*list = row->next;
}

static void remember(void)
{
	struct cell *cell = GC_NEW(struct cell);
	cell->session = GC_NEW(struct session); /* the leak */
	cell->session->name = GC_MALLOC_ATOMIC(100);
	cell->next = server->sessions;
	server->sessions = cell;
}

static void write_log(void)
{
	struct line *line = GC_NEW(struct line);
	line->next = server->log;
	server->log = line;
}

static void serve(int id, unsigned *seed)
{
	last = GC_MALLOC_ATOMIC(200 + (size_t)rand_r(seed) % 400);
	if (has("steady"))
		window[rand_r(seed) % SLOTS] = GC_NEW(struct row);
	if (has("warming") && id < REQUESTS * 6 / 10 && id % 8 == 0)
		push_row(&warm);
	if (has("phased") && id % (REQUESTS / 4) == 0)
		drop_rows(&phase);
	if (has("phased") && id % 4 == 0)
		push_row(&phase);
	if (has("late") && id > REQUESTS * 7 / 10 && id % 4 == 0)
		push_row(&late);
	for (int i = 0; has("jump") && id == REQUESTS * 9 / 10 && i < 8000; i++)
		push_row(&late);
	if (has("leak") && rand_r(seed) % 10 == 0)
		remember();
	if (has("log") && rand_r(seed) % 17 == 0)
		write_log();
}

int main(int count, char **arguments)
{
	unsigned seed = count > 1 ? (unsigned)strtoul(arguments[1], NULL, 10) : 0;
	habits = arguments + 1;
	GC_INIT();
	server = GC_NEW(struct server);
	for (int id = 0; id < REQUESTS; id++)
		serve(id, &seed);
}
