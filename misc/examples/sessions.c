/* A server in miniature: requests come and go, and one session in fifty is never forgotten. */
#include <gc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct session {
	struct session *next;
	char *user;
	long requests;
};

struct request {
	struct session *session;
	char body[200];
};

struct session *remembered;

static void serve(struct session *session)
{
	struct request *request = GC_NEW(struct request);
	request->session = session;
	session->requests++;
}

int main(int argc, char **argv)
{
	GC_INIT();
	long served = 0;
	for (int id = 0; id < 200000; id++) {
		struct session *session = GC_MALLOC(sizeof *session);
		session->user = GC_STRDUP("somebody");
		for (int i = 0; i < 10; i++)
			serve(session);
		served += session->requests;
		if (id % 50 == 0) {
			session->next = remembered;
			remembered = session;
		}
	}
	printf("%ld requests served\n", served);
	(void)fflush(stdout);
	if (argc > 1 && strcmp(argv[1], "--stay") == 0)
		pause();
}
