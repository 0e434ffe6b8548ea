/*
 * usage: replayed ROUNDS [killed]
 * Does a little of all that a reader's replay keeps: threads, tags, frees, resizes, large objects,
 * a leak, a finalizer cycle and a child. With `killed`, the child is killed with its objects alive.
 */
#define GC_THREADS
#include <gc.h>
#include <gclife-trace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct node {
	struct node *next;
	char text[24];
};

struct node *leaked, *recent[64];
void *volatile buffer;
static long rounds;

static void finalize(void *object, void *data)
{
}

static void make_cycle(void)
{
	struct node *first = GC_NEW(struct node);
	first->next = GC_NEW(struct node);
	first->next->next = first;
	GC_REGISTER_FINALIZER(first, finalize, NULL, NULL, NULL);
}

static void *work(void *tag)
{
	gclife_put_tag(tag, NULL);
	for (long i = 0; i < rounds; i++) {
		recent[i % 64] = GC_NEW(struct node);
		void *scrap = GC_MALLOC_ATOMIC(16 + random() % 200);
		if (random() % 3 == 0)
			GC_FREE(scrap);
		if (i % 50 == 0) {
			struct node *node = GC_NEW(struct node);
			node->next = leaked;
			leaked = node;
		}
		if (i % (rounds / 4) == 0) {
			GC_gcollect();
			buffer = GC_REALLOC(GC_MALLOC_ATOMIC(200000), 200100);
			make_cycle();
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	GC_set_handle_fork(1);
	GC_INIT();
	GC_set_warn_proc(GC_ignore_warn_proc);
	rounds = strtol(argv[1], NULL, 10);
	work("first");
	pthread_t thread;
	pthread_create(&thread, NULL, work, "second");
	pthread_join(thread, NULL);
	if (fork() == 0) {
		work("child");
		if (argc > 2)
			(void)raise(SIGKILL);
		return 0;
	}
	wait(NULL);
	work("");
	return 0;
}
