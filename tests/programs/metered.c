/*
 * Does what each line of input says, and answers, as server.c does. A line is a letter, a count
 * and perhaps a name.
 */
#include <gc.h>
#include <gclife-trace.h>
#include <gclife.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct session {
	struct session *next;
	char data[992];
};

struct entry {
	char data[1000];
};

struct request {
	char text[200];
};

enum { ENTRIES = 2000, NAMED_SIZE = 16, CHUNK = 1000 * 1000 };

struct session *sessions;
struct entry *cache[ENTRIES];
struct request *volatile request;
void **named;

static void keep_named(const char *name)
{
	gclife_type(name);
	void **object = GC_MALLOC(NAMED_SIZE);
	*object = named;
	named = object;
}

static void serve(char order, long number, const char *name)
{
	static unsigned next_entry;
	char *made;
	if (order == 'r') { /* garbage */
		request = GC_NEW_ATOMIC(struct request);
	} else if (order == 's') { /* kept for good */
		struct session *session = GC_NEW(struct session);
		session->next = sessions;
		sessions = session;
	} else if (order == 'e') { /* kept in a cache of a fixed size */
		cache[next_entry++ % ENTRIES] = GC_NEW_ATOMIC(struct entry);
	} else if (order == 'n') { /* kept, with the name as their type */
		keep_named(name);
	} else if (order == 'm' && (made = malloc(32))) { /* kept, each of a type of its own */
		(void)snprintf(made, 32, "many%ld", number);
		keep_named(made);
	} else if (order == 'M' && (made = malloc(CHUNK))) { /* a megabyte from malloc */
		explicit_bzero(made, CHUNK);
	} else if (order == 't') {
		gclife_put_tag(name, NULL);
	} else if (order == 'f') { /* a child that makes one request */
		if (fork() == 0) {
			request = GC_NEW_ATOMIC(struct request);
			_exit(0);
		}
		wait(NULL);
	} else if (order == 'c') {
		GC_gcollect();
	}
}

int main(void)
{
	GC_set_handle_fork(1);
	GC_INIT();
	char *line = NULL, *rest;
	for (size_t size; getline(&line, &size, stdin) > 0; line = NULL) {
		const long count = strtol(line + 1, &rest, 10);
		rest[strcspn(rest, "\n")] = '\0';
		for (char *bar; (bar = strchr(rest, '|'));) /* stands for a newline in a name */
			*bar = '\n';
		for (long i = count; i > 0; i--)
			serve(*line, i, rest + (*rest == ' '));
		if (printf("%lu\n", (unsigned long)GC_get_gc_no()) < 0 || fflush(stdout) != 0)
			return 1;
	}
}
