/*
 * A program for `gclife check --baseline`. Each argument changes one thing about it:
 * `rows=N` loads more rows at once, `requests=N` allocates more, `leak=N` keeps sessions for good,
 * `open=N` ends with connections still open, `cache=N` sets the size of a cache, and `killed=1`
 * ends it with SIGKILL.
 */
#include <gc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct row {
	struct row *next;
	char cells[120];
};

struct session {
	struct session *next;
	long user;
};

struct request {
	char text[200];
};

struct connection {
	char buffer[32000];
};

struct entry {
	char value[100];
};

enum { ALL_ROWS = 20000, CONNECTIONS = 8, MOST_ENTRIES = 20000 };

struct row *rows[ALL_ROWS];
struct session *sessions;
struct connection *connections[CONNECTIONS];
struct entry *cache[MOST_ENTRIES];
struct request *volatile current;

static long setting(char **arguments, const char *name, long usual)
{
	for (; *arguments; arguments++)
		if (strncmp(*arguments, name, strlen(name)) == 0)
			return strtol(*arguments + strlen(name), NULL, 10);
	return usual;
}

/* The program never asks for a collection, so libgc decides when the peak is measured. */
static void load_rows(long at_once)
{
	for (long i = 0; i < ALL_ROWS; i++)
		rows[i % at_once] = GC_NEW(struct row);
	memset(rows, 0, sizeof rows);
}

static void serve(long requests, long leaks, long entries)
{
	for (long i = 0; i < requests; i++) {
		struct session *session = GC_NEW(struct session); /* SESSION */
		current = GC_NEW_ATOMIC(struct request);
		cache[i % entries] = GC_NEW_ATOMIC(struct entry);
		if (i < leaks) {
			session->next = sessions;
			sessions = session;
		}
	}
	memset(cache, 0, sizeof cache);
}

int main(int count, char **arguments)
{
	(void)count;
	GC_INIT();
	for (int i = 0; i < CONNECTIONS; i++)
		connections[i] = GC_NEW_ATOMIC(struct connection);
	load_rows(setting(arguments, "rows=", 100));
	serve(setting(arguments, "requests=", 40000), setting(arguments, "leak=", 0),
	      setting(arguments, "cache=", 4000));
	for (long i = setting(arguments, "open=", 0); i < CONNECTIONS; i++)
		connections[i] = NULL;
	current = NULL;
	if (setting(arguments, "killed=", 0))
		(void)raise(SIGKILL);
	return 0;
}
