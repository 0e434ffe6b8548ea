/* Does what each line of input says, and answers. So a test decides when it allocates, and what. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

struct session {
	struct session *next;
};

struct visitor {
	long number;
};

struct request {
	long number;
	char text[];
};

enum { MOST_VISITORS = 1000 };

struct session *sessions;
struct visitor *visitors[MOST_VISITORS];

static void serve(char order, long number)
{
	if (order == 'r') { /* garbage, of sizes that pack neither into runs nor into copies */
		static unsigned seed = 1;
		struct request *request = GC_MALLOC_ATOMIC(sizeof(struct request) +
		                                           (size_t)(200 + rand_r(&seed) % 50));
		request->number = number;
	} else if (order == 's') { /* kept for good */
		struct session *session = GC_NEW(struct session);
		session->next = sessions;
		sessions = session;
	} else if (order == 'v') { /* kept until they are dropped */
		visitors[number % MOST_VISITORS] = GC_NEW(struct visitor);
	} else if (order == 'd') {
		visitors[number % MOST_VISITORS] = NULL;
	} else if (order == 'c') {
		GC_gcollect();
	}
}

int main(void)
{
	GC_INIT();
	for (char line[32]; fgets(line, sizeof line, stdin);) {
		for (long i = strtol(line + 1, NULL, 10); i > 0; i--)
			serve(*line, i);
		if (puts("done") < 0 || fflush(stdout) != 0)
			return 1;
	}
}
