/*
 * A thread hands requests to a worker through a queue. Each request's tag and token travel with it,
 * so the trace knows which request the worker's objects were made for.
 *
 *     gclife cc --trace -O2 queue.c -o queue -lgc -pthread
 *     gclife record -o trace -- ./queue
 *     gclife report --by tag trace
 */
#define GC_THREADS
#include <gc.h>
#include <gclife-trace.h>
#include <pthread.h>
#include <stdio.h>

enum { REQUESTS = 3 };

struct request {
	struct gclife_envelope envelope;
	int rows;
};

struct row {
	struct row *next;
};

static struct request queue[REQUESTS];
static int length;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void put(struct request request)
{
	gclife_send(&request.envelope, "requests");
	pthread_mutex_lock(&lock);
	queue[length++] = request;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&lock);
}

static struct request take(int index)
{
	pthread_mutex_lock(&lock);
	while (length <= index)
		pthread_cond_wait(&changed, &lock);
	struct request request = queue[index];
	pthread_mutex_unlock(&lock);
	gclife_receive(&request.envelope, "requests");
	return request;
}

static void *work(void *unused)
{
	for (int i = 0; i < REQUESTS; i++) {
		const struct request request = take(i);
		struct row *rows = NULL;
		for (int made = 0; made < request.rows; made++) {
			struct row *row = GC_NEW(struct row);
			row->next = rows;
			rows = row;
		}
		gclife_probe(1, .integers = {request.rows}, .strings = {"answered"});
	}
	return unused;
}

int main(void)
{
	static const char *const paths[REQUESTS] = {"GET /", "GET /search", "GET /export"};
	pthread_t worker;
	GC_INIT();
	if (pthread_create(&worker, NULL, work, NULL) != 0)
		return 1;
	for (int i = 0, rows = 10; i < REQUESTS; i++, rows *= 10) {
		gclife_put_tag(paths[i], NULL);
		gclife_put_token((uint64_t)i + 1);
		put((struct request){.rows = rows});
	}
	pthread_join(worker, NULL);
	return puts("done") == EOF;
}
